"""The names that the package gives out."""

from navforge._arrays import Channel as Channel
from navforge._core import InputError as InputError
from navforge._core import JobError as JobError
from navforge._core import version
from navforge._device import DeviceArray as DeviceArray
from navforge._drive import Command as Command
from navforge._drive import Drive as Drive
from navforge._drive import Pose as Pose
from navforge._navigation import Reception as Reception
from navforge._navigation import fuse as fuse
from navforge._navigation import receive as receive
from navforge._navigation import score as score
from navforge._scenario import Scenario as Scenario
from navforge._scenario import SensorErrors as SensorErrors
from navforge._scenario import Simulation as Simulation

__version__ = version()
