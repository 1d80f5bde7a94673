"""JAX: concrete host arrays through a NumPy view, the rest with fixed shapes."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .._dtypes import Array, DType, Number
from .base import Backend, ScatterBackend
from .numpy import NUMPY


class JaxBackend(ScatterBackend):
    scatters = False  # its arrays are immutable
    flushes_subnormals = True
    block = sys.maxsize

    def __init__(self, device: Any, *, concrete: bool) -> None:
        super().__init__(jnp, device, "jax")
        self.concrete, self.traced = concrete, not concrete
        self.index = Number.int64 if self.has(Number.int64) else Number.int32

    def unwrap(self, array: Array) -> Array:
        return jnp.asarray(array, dtype=array.dtype)  # a weak type would compare inexactly

    def from_host(self, array: np.ndarray) -> Array:
        return jax.device_put(NUMPY.wrap(array), self.device)

    def write(self, out: Array, values: Array) -> None:
        raise TypeError("out is a JAX array, which is immutable; use the returned array instead")

    def has(self, dtype: DType) -> bool:
        if not isinstance(dtype, Number) or not hasattr(jnp, dtype.name):
            return False
        return bool(jax.dtypes.canonicalize_dtype(dtype.name) == dtype.name)

    def make_complex(self, real: Array, imag: Array, dtype: Number) -> Array:
        return jax.lax.complex(real, imag)

    def take(self, x: Array, indices: Array, axis: int = 0) -> Array:
        return x[(slice(None),) * axis + (indices,)]  # jnp.take checks each index, to fill

    def take_or_last(self, x: Array, indices: Array) -> Array:
        return jnp.take(x, indices, mode="clip")

    def unpermute(self, values: Array, order: Array) -> Array:
        return jnp.empty_like(values).at[order].set(values, unique_indices=True)


class HostJaxBackend(JaxBackend):
    """Eager JAX compiles each operation for each new shape; NumPy starts at once."""

    @property
    def worker(self) -> Backend:
        return NUMPY

    def unwrap(self, array: Array) -> Array:
        return NUMPY.unwrap(np.asarray(array))

    def wrap(self, array: Array) -> Array:
        return self.from_host(np.asarray(array))


def device_of(array: Array) -> Any:
    """None where JAX decides: for tracers, and for uncommitted or sharded arrays."""
    if isinstance(array, jax.core.Tracer) or not array.committed or len(array.devices()) > 1:
        return None
    return array.device


def backend_for(arrays: Sequence[Array], device: Any) -> Backend:
    if any(isinstance(array, jax.core.Tracer) for array in arrays):
        return JaxBackend(None, concrete=False)
    if all(place.platform == "cpu" for array in arrays for place in array.devices()):
        return HostJaxBackend(device, concrete=True)
    # Inside jit, what is computed from a captured array is a tracer.
    return JaxBackend(device, concrete=not isinstance(jnp.zeros(()) + 1, jax.core.Tracer))
