"""CuPy, on the operands' device and that device's current stream."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import array_api_compat.cupy as xp
import cupy
import numpy as np

from .._dtypes import Array, DType, Number
from . import cupy_memory
from .base import Backend, ScatterBackend
from .numpy import NUMPY
from .reachable import reachable_arrays

_CHUNKS_PER_LAUNCH = 16  # of eight bytes
_WRITE = "y = " + "".join(f"i == {n} ? chunk{n} : " for n in range(_CHUNKS_PER_LAUNCH)) + "0;"


def launch(name: str, code: str, x: Array, y: Array, preamble: str = "", **data: Any) -> Array:
    """Run CUDA `code` for each element of the input `x` and the output `y`; either may be None.

    The code sees `data` by name: integers as int64, and arrays whole. None is left out.
    CuPy walks any layout, and caches the binaries.
    """
    data = {key: value for key, value in data.items() if value is not None}
    inputs = [f"{x.dtype.name} x"] if x is not None else []
    inputs += [
        f"int64 {key}" if isinstance(value, int) else f"raw {value.dtype.name} {key}"
        for key, value in data.items()
    ]
    output = "" if y is None else f"{y.dtype.name} y"
    kernel = _kernel(f"arrayset_{name}", ", ".join(inputs), output, code, preamble)
    kernel(*(argument for argument in (x, *data.values(), y) if argument is not None))
    return y


@cache
def _kernel(name: str, inputs: str, outputs: str, code: str, preamble: str) -> Any:
    return cupy.ElementwiseKernel(inputs, outputs, code, name, preamble=preamble)


class CupyBackend(ScatterBackend):
    detects_overlap = True
    flushes_subnormals = True  # kernels are compiled with -ftz=true

    @property
    def capturing(self) -> bool:
        return cupy_memory.is_capturing()

    def synchronize(self) -> None:
        cupy.cuda.get_current_stream().synchronize()

    def borrow(self, kept: Any) -> None:
        cupy_memory.borrow(reachable_arrays(kept, cupy.ndarray))

    def from_host(self, array: np.ndarray) -> Array:
        """A graph cannot record an upload, but it does record the arguments of a kernel."""
        array = NUMPY.wrap(array)
        if not array.size or (array.nbytes > 8 * _CHUNKS_PER_LAUNCH and not self.capturing):
            return cupy.asarray(array)
        padding = bytes(-array.nbytes % (8 * _CHUNKS_PER_LAUNCH))
        rows = np.frombuffer(array.tobytes() + padding, np.int64).reshape(-1, _CHUNKS_PER_LAUNCH)
        memory = cupy.empty(rows.shape, np.int64)
        for target, row in zip(memory, rows.tolist(), strict=True):
            chunks: dict[str, Any] = {f"chunk{number}": chunk for number, chunk in enumerate(row)}
            launch("write", _WRITE, None, target, **chunks)
        return cupy.ndarray(array.shape, array.dtype, memory.data)

    def may_overlap(self, first: Array, second: Array) -> bool:
        return bool(cupy.may_share_memory(first, second))

    def native_dtype(self, dtype: DType) -> Any:
        return np.dtype(dtype.name)

    def has(self, dtype: DType) -> bool:
        return isinstance(dtype, Number) and dtype.part is not Number.longdouble

    def dtype_of(self, array: Array) -> DType:
        return Number[array.dtype.name]

    def compress(self, x: Array, mask: Array) -> Array:
        return x[mask]

    def running_count(self, mask: Array) -> Array:
        return cupy.cumsum(mask, dtype=np.int64)  # naming an axis would skip the fast scan

    def bounds(self, words: Array) -> tuple[int, int]:
        low, high = cupy.stack([words.min(), words.max()]).tolist()
        return low, high

    def sort_in_place(self, words: Array) -> Array:
        words.sort()
        return words

    def scatter(self, target: Array, indices: Array, values: Any) -> None:
        on_device = isinstance(values, cupy.ndarray)  # a scalar would be uploaded
        target[indices] = values if on_device else cupy.full((), values, target.dtype)

    def scatter_min(self, target: Array, indices: Array, values: Array) -> None:
        unsigned = f"u{target.itemsize}"  # there is no atomic minimum for int64
        cupy.minimum.at(target.view(unsigned), indices, values.view(unsigned))


@contextmanager
def scope(device: Any) -> Iterator[None]:
    with cupy.cuda.Device(device.id), cupy_memory.guarding_memory():
        yield


def device_of(array: Array) -> Any:
    return array.device


def backend_for(arrays: Sequence[Array], device: Any) -> Backend:
    return CupyBackend(xp, device, "cupy")
