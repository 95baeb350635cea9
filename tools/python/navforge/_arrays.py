"""NumPy views of the library's memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from navforge import _core
from navforge._device import DeviceArray

Records = NDArray[np.void]
Samples = NDArray[Any]
Array = Any  # from NumPy, or a DeviceArray if the call named a device

# Packed formats stay bytes.
VALUE_TYPES = {"ci8": "i1", "ri8": "i1", "ci16": "i2", "ri16": "i2", "cf32": "c8", "rf32": "f4"}


@dataclass(frozen=True, kw_only=True)
class Channel:
    """What a stream of IF samples holds. The fields are the scenario's keys of the same names."""

    name: str = "samples"
    format: str
    sample_rate_hz: float
    lo_hz: float
    bandwidth_hz: float = 0  # unknown
    signals: Sequence[str] = ("gps_l1ca",)

    @property
    def dtype(self) -> np.dtype[Any]:
        """Of an array of these samples."""
        return np.dtype(VALUE_TYPES.get(self.format, "u1"))


def shape_of(size: int, channel: Channel, rows: tuple[int, ...]) -> tuple[int, ...]:
    """Of `size` bytes of samples. `rows` is empty for one channel, and holds their number for several."""
    parts = (2,) if channel.format in ("ci8", "ci16") else ()
    return (*rows, size // channel.dtype.itemsize // math.prod(rows + parts), *parts)


def array_of(block: _core.Samples, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    return DeviceArray(block, shape, dtype) if block.gpu >= 0 else block.bytes().view(dtype).reshape(shape)


def records_of(table: _core.Table) -> Records:
    return np.frombuffer(table.bytes().data, np.dtype(table.dtype()))


def read_only(array: Array) -> Array:
    if isinstance(array, np.ndarray):
        array.flags.writeable = False
    return array
