"""CuPy, on the operands' device and that device's current stream."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import array_api_compat.cupy as xp
import cupy
import numpy as np

from .._dtypes import Array, DType, Number
from .base import Backend, ScatterBackend
from .numpy import NUMPY


class CupyBackend(ScatterBackend):
    flushes_subnormals = True  # kernels are compiled with -ftz=true

    def from_host(self, array: np.ndarray) -> Array:
        return cupy.asarray(NUMPY.wrap(array))

    def native_dtype(self, dtype: DType) -> Any:
        return np.dtype(dtype.name)

    def has(self, dtype: DType) -> bool:
        return isinstance(dtype, Number) and dtype.part is not Number.longdouble

    def dtype_of(self, array: Array) -> DType:
        return Number[array.dtype.name]

    def scatter_min(self, target: Array, indices: Array, values: Array) -> None:
        unsigned = f"u{target.itemsize}"  # there is no atomic minimum for int64
        cupy.minimum.at(target.view(unsigned), indices, values.view(unsigned))


def device_of(array: Array) -> Any:
    return array.device


def backend_for(arrays: Sequence[Array], device: Any) -> Backend:
    return CupyBackend(xp, device, "cupy")
