"""NumPy, which also computes on the host memory of other libraries."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from .._dtypes import Array, DType, Number
from .._threads import parallel_map
from .base import Backend, R, ScatterBackend, T

# NumPy has no bfloat16. This dtype carries its bits, which is all that the key layer reads.
BFLOAT16 = np.dtype([("bfloat16", np.int16)])
_NATIVE = {n: BFLOAT16 if n is Number.bfloat16 else np.dtype(n.name) for n in Number}
# Reversed, so that float64 wins on platforms where longdouble is the same type.
_NUMBERS = {native: number for number, native in reversed(_NATIVE.items())}
_SUBNORMAL = 5e-324


class NumpyBackend(ScatterBackend):
    """Array methods replace functions here: their call overhead is a third."""

    reads_are_free = True
    # Smaller blocks spend their time passing the GIL around; larger ones leave the cache.
    block = 1 << 17

    @property
    def flushes_subnormals(self) -> bool:  # type: ignore[override]
        """A mode of the processor, which torch.set_flush_denormal or a fast-math library sets."""
        return _SUBNORMAL == 0.0

    def unwrap(self, array: Array) -> Array:
        if array.dtype.kind == "V" and array.dtype.name == "bfloat16":  # from ml_dtypes
            return array.view(BFLOAT16)
        return array

    def wrap(self, array: Array) -> Array:
        if array.dtype.kind == "V" and array.dtype == BFLOAT16:
            return array.view("bfloat16")
        return np.asarray(array)

    def native_dtype(self, dtype: DType) -> Any:
        return _NATIVE[dtype] if isinstance(dtype, Number) else dtype

    def has(self, dtype: DType) -> bool:
        return True

    def dtype_of(self, array: Array) -> DType:
        dtype = array.dtype if array.dtype.isnative else array.dtype.newbyteorder("=")
        if dtype.kind in "biufcV" and dtype in _NUMBERS:
            return _NUMBERS[dtype]
        if dtype.isbuiltin == 2:  # defined by another package, as float8 is
            raise TypeError(f"dtype {dtype} is not supported; cast it to a standard dtype")
        return dtype

    def cast(self, x: Array, dtype: DType) -> Array:
        return x.astype(self.native_dtype(dtype), copy=False)

    def in_native_order(self, x: Array, dtype: DType) -> Array:
        return self.cast(x, dtype)

    def each(self, function: Callable[[T], R], blocks: Sequence[T]) -> list[R]:
        return parallel_map(function, blocks)

    def full(self, shape: Any, value: Any, dtype: DType) -> Array:
        native = self.native_dtype(dtype)
        # Zeroed pages come from the system untouched.
        return np.full(shape, value, native) if value else np.zeros(shape, native)

    def reshape(self, x: Array, shape: tuple[int, ...]) -> Array:
        return x.reshape(shape)

    def copy(self, x: Array) -> Array:
        return x.copy()

    def take(self, x: Array, indices: Array, axis: int = 0) -> Array:
        if axis == 0 and not x.flags.c_contiguous:  # `take` would copy all of it first
            return x[indices]
        # Indices are in range. Wrapping skips their check, which pays for all but single bytes.
        return x.take(indices, axis, mode="wrap" if x.itemsize > 1 else "raise")

    def take_over(self, x: Array, indices: Array) -> Array:
        if x.dtype != indices.dtype:
            return self.take(x, indices)
        return x.take(indices, out=indices, mode="wrap")

    def take_or_last(self, x: Array, indices: Array) -> Array:
        return x.take(indices, mode="clip")

    def take_or_any(self, x: Array, indices: Array) -> Array:
        return x.take(indices, 0, mode="clip")  # wrapping would mispredict

    def repeat(self, x: Array, counts: Array) -> Array:
        """Each entry of the first axis so many times. NumPy refuses counts wider than `intp`."""
        return x.repeat(counts.astype(np.intp, copy=False), axis=0)

    def run_starts(self, words: Array) -> Array:
        starts = np.empty(len(words), bool)
        starts[0] = True
        np.not_equal(words[1:], words[:-1], out=starts[1:])
        return starts

    def reversed(self, x: Array) -> Array:
        return x[::-1]

    def compress(self, x: Array, mask: Array) -> Array:
        """Indexing by a mask costs less to call, but mispredicts."""
        return x[mask] if len(mask) < 256 else self.take(x, mask.nonzero()[0])

    def nonzero(self, mask: Array) -> Array:
        return mask.nonzero()[0]

    def any(self, mask: Array, axis: int | None = None) -> Array:
        if axis == 1 and mask.ndim == 2 and 0 < mask.shape[1] <= 16 < len(mask):
            mask, axis = self.transposed(mask), 0  # a reduction pays for every short row
        return np.logical_or.reduce(mask, axis)

    def first_true(self, mask: Array) -> Array:
        return mask.argmax(keepdims=True)

    def bounds(self, words: Array) -> tuple[int, int]:
        return int(np.minimum.reduce(words, None)), int(np.maximum.reduce(words, None))

    def where(self, mask: Array, x: Array, otherwise: Any) -> Array:
        return np.where(mask, x, x.dtype.type(otherwise))

    def replace(self, x: Array, mask: Array, value: Any) -> Array:
        return np.where(mask, x.dtype.type(value), x) if np.count_nonzero(mask) else x

    def sort(self, words: Array) -> Array:
        return self.sort_in_place(words.copy())

    def sort_in_place(self, words: Array) -> Array:
        words.sort(stable=words.itemsize <= 2)  # a radix sort for those
        return words

    def argsort(self, words: Array) -> Array:
        return words.argsort(stable=True).astype(np.int64, copy=False)

    def searchsorted(self, ordered: Array, words: Array) -> Array:
        return ordered.searchsorted(words)

    def is_fortran(self, x: Array) -> bool:
        return x.ndim > 1 and x.shape[0] > 1 and 0 < abs(x.strides[0]) < abs(x.strides[-1])

    def widen_rows(self, words: Array) -> Array:
        count, width = words.shape
        per_word = 8 // words.itemsize
        if width % per_word:
            padded = np.zeros((count, width + -width % per_word), words.dtype)
            padded[:, :width] = words
            words = padded
        return np.ascontiguousarray(words).view(np.int64)

    def scatter_min(self, target: Array, indices: Array, values: Array) -> None:
        np.minimum.at(target, indices, values)

    def top_bits(self, hashes: Array, count: int) -> Array:
        unsigned = hashes.view(np.uint64)
        unsigned >>= 64 - count
        return hashes

    def clamp(self, offsets: Array, limit: int) -> Array:
        unsigned = offsets.view(np.uint64)
        np.minimum(unsigned, limit, out=unsigned)
        return offsets

    def transposed(self, x: Array) -> Array:
        return np.ascontiguousarray(x.T)


class Numpy32Backend(NumpyBackend):
    """NumPy where `intp` has 32 bits, as in Pyodide. The algorithms still compute in int64.

    NumPy 2.0 refuses to `take` by indices wider than `intp`. Every version raises `ValueError`,
    not `MemoryError`, for an array whose bytes `intp` cannot count.
    """

    def take(self, x: Array, indices: Array, axis: int = 0) -> Array:
        return super().take(x, _as_int32(indices), axis)

    def take_over(self, x: Array, indices: Array) -> Array:
        return super().take_over(x, _as_int32(indices))

    def take_or_last(self, x: Array, indices: Array) -> Array:
        return super().take_or_last(x, _as_int32(indices))

    def take_or_any(self, x: Array, indices: Array) -> Array:
        return super().take_or_any(x, _as_int32(indices))

    def arange(self, stop: int) -> Array:
        self._check_addressable(stop, self.index)
        return super().arange(stop)

    def empty(self, shape: Any, dtype: DType) -> Array:
        self._check_addressable(math.prod(shape) if isinstance(shape, tuple) else shape, dtype)
        return super().empty(shape, dtype)

    def _check_addressable(self, count: int, dtype: DType) -> None:
        if int(count) * self.native_dtype(dtype).itemsize > Number.int32.max:
            raise MemoryError(f"{count:,} elements of {dtype} are more than an array can hold")


def _as_int32(indices: Array) -> Array:
    return indices.astype(np.int32, copy=False)


# NumPy 2.0 lacks part of the standard. Later ones are used bare, which makes calls cheaper.
_XP = np if hasattr(np, "cumulative_sum") else import_module("array_api_compat.numpy")
_BACKEND = Numpy32Backend if np.dtype(np.intp).itemsize == 4 else NumpyBackend
NUMPY = _BACKEND(_XP, "cpu", "numpy")
NUMPY.cast(np.empty(0), Number.int8)  # its first cast imports a module, which fails at exit


class HostViewBackend(Backend):
    """A library whose arrays lie in host memory, where NumPy computes on them."""

    @property
    def worker(self) -> Backend:
        return NUMPY

    def unwrap(self, array: Array) -> Array:
        return np.from_dlpack(array) if hasattr(array, "__dlpack__") else np.asarray(array)

    def wrap(self, array: Array) -> Array:
        return self.xp.asarray(np.asarray(array))

    def has(self, dtype: DType) -> bool:
        return dtype is not Number.bfloat16
