"""A scenario and its streams."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from navforge import _core
from navforge._arrays import Array, Channel, Records, array_of, read_only, records_of, shape_of
from navforge._device import output_of

Channels = str | Sequence[str]  # a list gives one more axis, in front


class RunOptions(TypedDict, total=False):
    """The flags of `navforge run`. None changes a sample or a record."""

    from_s: float
    to_s: float | None
    backend: str
    threads: int
    realtime: bool
    device: str  # where samples and Monte Carlo errors are put: "cpu", "cuda", "cuda:N" or "cuda:all"


class SensorErrors(NamedTuple):
    """One sensor's errors for many seeds."""

    t_ns: NDArray[np.int64]
    errors: Array  # [seed, record, 6]


def _options(
    from_s: float = 0,
    to_s: float | None = None,
    backend: str = "auto",
    threads: int = 0,
    realtime: bool = False,
    device: str = "cpu",
) -> _core.RunOptions:
    return _core.RunOptions(from_s, to_s, backend, threads, realtime, device)


def _names(channel: Channels) -> list[str]:
    return [channel] if isinstance(channel, str) else list(channel)


def _shape(size: int, channel: Channels, described: Mapping[str, Channel]) -> tuple[int, ...]:
    return shape_of(size, described[_names(channel)[0]], () if isinstance(channel, str) else (len(channel),))


def _samples(block: _core.Samples, channel: Channels, described: Mapping[str, Channel]) -> Array:
    return array_of(block, _shape(block.size(), channel, described), described[_names(channel)[0]].dtype)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise _core.InputError(f"a value of type {type(value).__name__} has no form in JSON")


def flags_of(settings: Mapping[str, object] | None) -> list[str]:
    """As --set and --tune take them."""
    return [f"{pointer}={json.dumps(value, default=_plain)}" for pointer, value in (settings or {}).items()]


class Scenario:
    """A scenario, checked, with its files read and its trajectory fitted.

    `source` is the keys, or the path of a JSON file. `settings` change keys: {"/sky/cn0_dbhz": 40}.
    """

    def __init__(
        self, source: Mapping[str, Any] | str | os.PathLike[str], settings: Mapping[str, object] | None = None
    ) -> None:
        if isinstance(source, Mapping):
            self._core = _core.Scenario.parse(json.dumps(source, default=_plain), flags_of(settings))
        else:
            self._core = _core.Scenario.load(os.fspath(source), flags_of(settings))

    @classmethod
    def _wrap(cls, core: _core.Scenario) -> "Scenario":
        scenario = cls.__new__(cls)
        scenario._core = core
        return scenario

    def to_dict(self) -> dict[str, Any]:
        """The keys, with every default filled in."""
        return dict(json.loads(self._core.json()))

    @property
    def duration_s(self) -> float:
        return self._core.duration_s()

    @property
    def channels(self) -> dict[str, Channel]:
        rows = (channel.values() for channel in self._core.channels())
        return {
            name: Channel(
                name=name, format=form, sample_rate_hz=rate, lo_hz=lo, bandwidth_hz=band, signals=(*signals,)
            )
            for name, form, rate, lo, band, signals in rows
        }

    @property
    def sensors(self) -> list[str]:
        """Named after their files, less ".csv"."""
        return self._core.sensors()

    def sample_shape(self, channel: Channels, **options: Unpack[RunOptions]) -> tuple[int, ...]:
        """The shape of the array that `samples` gives, or takes as `out`."""
        sizes = [self._core.sample_bytes(name, _options(**options)) for name in _names(channel)]
        if not sizes:
            raise _core.InputError("the list of channels is empty")
        return _shape(sizes[0] * len(sizes), channel, self.channels)

    def samples(self, channel: Channels, *, out: Any = None, **options: Unpack[RunOptions]) -> Array:
        """A channel's IF, or that of a list of channels, in one array. `out` may be on the host or a GPU."""
        names = _names(channel)
        if out is None:
            return _samples(self._core.samples(names, _options(**options)), channel, self.channels)
        output = output_of(out, self.sample_shape(channel, **options), self.channels[names[0]].dtype)
        device = options.setdefault("device", output.device)
        if (device == "cpu") != (output.device == "cpu"):
            raise _core.InputError(f"out is not on device {device}")
        self._core.samples_into(names, output.address, output.size, _options(**options))
        return out

    def sample_blocks(self, channel: Channels, **options: Unpack[RunOptions]) -> Iterator[Array]:
        """The same in consecutive blocks, each of which may be kept or changed."""
        blocks = self._core.sample_blocks(_names(channel), _options(**options))
        described = self.channels
        return (_samples(block, channel, described) for block in iter(blocks.next, None))

    def monte_carlo(self, seeds: int, **options: Unpack[RunOptions]) -> dict[str, SensorErrors]:
        """The errors of each IMU and of `gps` in `seeds` runs, whose seeds count up from the scenario's."""
        found = {}
        for one in self._core.monte_carlo(seeds, _options(**options)):
            t_ns = np.array(one.t_ns, np.int64)
            found[one.sensor] = SensorErrors(
                t_ns, array_of(one.values(), (seeds, len(t_ns), 6), np.dtype("f8"))
            )
        return found

    def records(self, sensor: str, **options: Unpack[RunOptions]) -> Records:
        """A sensor's records, in one structured array."""
        return records_of(self._core.records(sensor, _options(**options)))

    def record_blocks(self, sensor: str, **options: Unpack[RunOptions]) -> Iterator[Records]:
        """The same in consecutive blocks, each of which may be kept or changed."""
        blocks = self._core.record_blocks(sensor, _options(**options))
        return (records_of(block) for block in iter(blocks.next, None))

    def run(
        self, folder: str | os.PathLike[str], *, force: bool = False, **options: Unpack[RunOptions]
    ) -> None:
        """Writes what `navforge run` does."""
        self._core.run(os.fspath(folder), force, _options(**options))


class Simulation:
    """One run of a scenario into rings. Make its readers first, and then read them in any order.

    A stream that several readers share is computed once. They share its arrays too, so these are read-only.
    """

    def __init__(self, scenario: Scenario, **options: Unpack[RunOptions]) -> None:
        self._channels = scenario.channels
        self._core = _core.Simulation(scenario._core, _options(**options))

    def sample_blocks(self, channel: Channels) -> Iterator[Array]:
        """A reader of a channel's IF, or of that of a list of channels."""
        blocks = self._core.sample_blocks(_names(channel))
        return (read_only(_samples(block, channel, self._channels)) for block in iter(blocks.next, None))

    def record_blocks(self, sensor: str) -> Iterator[Records]:
        """A reader of a sensor's records."""
        blocks = self._core.record_blocks(sensor)
        return (read_only(records_of(block)) for block in iter(blocks.next, None))
