"""MLX: through a NumPy view of its unified memory, or with fixed shapes inside a transformation."""

from __future__ import annotations

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

import mlx.core as mx
import numpy as np

from .._dtypes import Array, DType, Number
from .base import Backend, Recipe, ScatterBackend
from .lengths import UNBOUNDED
from .numpy import BFLOAT16, NUMPY, HostViewBackend


class MlxBackend(ScatterBackend):
    """What MLX's backends share.

    MLX's functions take no `device`, `copy` or `stable`, and its positions are unsigned.
    """

    flushes_subnormals = True
    scatters = False
    block = UNBOUNDED

    def __init__(self) -> None:
        super().__init__(mx, None, mx.__name__)

    def storable(self, array: Array) -> Any:
        if array.dtype == mx.float64:  # it would come back as float32
            dtype = Recipe(resolve_name, "mlx.core:float64")
            return Recipe(mx.array, np.array(array), dtype)
        return array

    def native_dtype(self, dtype: DType) -> Any:
        return mx.bool_ if dtype is Number.bool else getattr(mx, dtype.name)

    def has(self, dtype: DType) -> bool:
        return dtype is Number.bool or (isinstance(dtype, Number) and hasattr(mx, dtype.name))

    def dtype_of(self, array: Array) -> DType:
        return Number[str(array.dtype).removeprefix("mlx.core.")]

    def from_host(self, array: np.ndarray) -> Array:
        if array.dtype == BFLOAT16:
            return self.from_host(array.view(np.int16)).view(mx.bfloat16)
        return mx.array(array, dtype=self.native_dtype(NUMPY.dtype_of(array)))

    def cast(self, x: Array, dtype: DType) -> Array:
        return x.astype(self.native_dtype(dtype))

    def make_complex(self, real: Array, imag: Array, dtype: Number) -> Array:
        return mx.stack([real, imag], axis=-1).view(mx.complex64)[..., 0]

    def scalar(self, value: Any, like: Array) -> Array:
        return mx.array(value, dtype=like.dtype)

    def sort(self, words: Array) -> Array:
        return mx.sort(words)

    def argsort(self, words: Array) -> Array:
        return self.cast(mx.argsort(words), self.index)  # always stable


class TracedMlxBackend(MlxBackend):
    """Arrays inside mx.compile or mx.vmap.

    mx.vmap gets bitwise operations wrong unless both sides are mapped. So every array is made to
    depend on all the operands, by a choice between itself and itself.
    """

    traced = True
    concrete = False

    def __init__(self, arrays: Sequence[Array]) -> None:
        super().__init__()
        firsts: list[Array] = [self.cast(x.flatten()[:1], Number.bool) for x in arrays]
        self._depends_on_operands = mx.any(mx.concat(firsts))

    def unwrap(self, array: Array) -> Array:
        return self._mapped(array)

    def _mapped(self, array: Array) -> Array:
        return mx.where(self._depends_on_operands, array, array)

    def from_host(self, array: np.ndarray) -> Array:
        return self._mapped(super().from_host(array))

    def full(self, shape: Any, value: Any, dtype: DType) -> Array:
        return self._mapped(mx.full(shape, value, dtype=self.native_dtype(dtype)))

    def arange(self, stop: int) -> Array:
        return self._mapped(mx.arange(stop, dtype=mx.int64))

    def searchsorted(self, ordered: Array, words: Array) -> Array:
        return self.cast(_search(ordered, words), self.index)


@mx.custom_function
def _search(ordered: Array, words: Array) -> Array:
    return mx.searchsorted(ordered, words)


@_search.vmap
def _search_each(arrays: tuple[Array, Array], axes: tuple[int, int]) -> tuple[Array, int]:
    """Search batch by batch, because MLX has no rule for a mapped haystack."""
    ordered, words = (mx.moveaxis(x, axis, 0) for x, axis in zip(arrays, axes, strict=True))
    found: list[Array] = [_search(*batch) for batch in zip(ordered, words, strict=True)]
    return mx.stack(found), 0


class HostMlxBackend(MlxBackend, HostViewBackend):
    """Arrays that have values, viewed by NumPy."""

    def unwrap(self, array: Array) -> Array:
        if array.dtype == mx.bfloat16:
            return np.asarray(array.view(mx.int16)).view(BFLOAT16)
        return np.asarray(array)

    def wrap(self, array: Array) -> Array:
        return self.from_host(np.asarray(array))


def device_of(array: Array) -> Any:
    return None  # its memory is unified


def backend_for(arrays: Sequence[Array], device: Any) -> Backend:
    try:
        mx.eval(*arrays)
    except ValueError:  # the only sign of mx.compile and mx.vmap
        return TracedMlxBackend(arrays)
    return HostMlxBackend()
