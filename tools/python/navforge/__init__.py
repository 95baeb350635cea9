"""Simulates what a ground vehicle senses: GNSS IF samples, IMU, odometry, lidar and camera."""

import importlib
from typing import TYPE_CHECKING

__all__ = [
    "Channel",
    "Command",
    "DeviceArray",
    "Drive",
    "InputError",
    "JobError",
    "Pose",
    "Reception",
    "Scenario",
    "SensorErrors",
    "Simulation",
    "__version__",
    "fuse",
    "receive",
    "score",
]

if TYPE_CHECKING:
    from navforge._public import (
        Channel,
        Command,
        DeviceArray,
        Drive,
        InputError,
        JobError,
        Pose,
        Reception,
        Scenario,
        SensorErrors,
        Simulation,
        __version__,
        fuse,
        receive,
        score,
    )
else:
    # The command and campaigns need neither NumPy nor the extension, so those load on first use.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'navforge' has no attribute {name!r}")
        return getattr(importlib.import_module("navforge._public"), name)

    def __dir__():
        return __all__
