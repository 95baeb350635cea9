"""Arrays in a GPU's memory, ours and the user's."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from navforge import _core

DLPACK_CUDA = 2
DLPACK_CUDA_MANAGED = 13


class DeviceArray:
    """An array in a GPU's memory, for `torch.from_dlpack`, `cupy.asarray` and the like, which make no copy.

    It is complete, so any stream may read it. Its memory is used again only after the GPU has finished all
    that was launched before the last view of it went.
    """

    def __init__(self, block: _core.Samples, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self._block = block
        self.shape = shape
        self.dtype = dtype
        self.device = f"cuda:{block.gpu}"

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self.device!r})"

    def __array__(self, *_: object, **__: object) -> np.ndarray[Any, Any]:
        raise TypeError(f"this array is on {self.device}, which NumPy cannot read; ask for device='cpu'")

    def __dlpack__(self, **request: Any) -> Any:
        return self._block.tensor(self.shape, self.dtype.kind, self.dtype.itemsize).__dlpack__(**request)

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, self._block.gpu

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        address = self._block.address() if math.prod(self.shape) else 0
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (address, False),
            "strides": None,
            "stream": None,
        }


@dataclass(frozen=True)
class Output:
    """The user's array, checked."""

    address: int
    size: int
    device: str  # "cuda" if the array does not say which GPU
    view: object  # keeps the memory


def _interface_of(out: Any) -> tuple[dict[str, Any], str, object]:
    if isinstance(out, np.ndarray):
        return out.__array_interface__, "cpu", out
    if not hasattr(out, "__dlpack__") and hasattr(out, "__cuda_array_interface__"):
        return out.__cuda_array_interface__, "cuda", out
    try:
        tensor = _core.ForeignTensor(out)
        kind, number = out.__dlpack_device__()
        return (
            tensor.interface(),
            f"cuda:{number}" if kind in (DLPACK_CUDA, DLPACK_CUDA_MANAGED) else "cpu",
            tensor,
        )
    except (TypeError, AttributeError) as error:
        raise _core.InputError(
            "out must be a contiguous array that can be written, with DLPack or __cuda_array_interface__"
        ) from error


def output_of(out: object, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Output:
    described, device, view = _interface_of(out)
    found = tuple(described["shape"])
    if found != shape or described["typestr"].replace("|", "<") != dtype.str.replace("|", "<"):
        raise _core.InputError(
            f"out must have the shape {shape} and the type {dtype} ({dtype.str}), "
            f"not {found} and {described['typestr']}"
        )
    packed = tuple(dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    strides = described.get("strides") or packed
    address, is_read_only = described["data"]
    if is_read_only or any(n > 1 and a != b for n, a, b in zip(shape, strides, packed, strict=True)):
        raise _core.InputError("out must be a contiguous array that can be written")
    if address % dtype.alignment:
        raise _core.InputError(f"out must be aligned to {dtype.alignment} bytes")
    return Output(address, math.prod(shape) * dtype.itemsize, device, view)
