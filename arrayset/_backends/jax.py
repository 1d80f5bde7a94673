"""JAX: concrete host arrays through a NumPy view, the rest with fixed shapes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import NamedSharding, PartitionSpec

from .._dtypes import Array, DType, Number
from .base import Backend, ScatterBackend
from .lengths import UNBOUNDED, upper_bound
from .numpy import NUMPY, HostViewBackend


class JaxBackend(ScatterBackend):
    scatters = False  # its arrays are immutable
    flushes_subnormals = True
    block = UNBOUNDED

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

    def searchsorted(self, ordered: Array, words: Array) -> Array:
        if upper_bound(ordered.shape[0]) != UNBOUNDED:
            return super().searchsorted(ordered, words)
        # JAX's own must know the length, to count its steps.
        count = self.full((), ordered.shape[0], self.index)

        def advance(state: tuple[Array, Array]) -> tuple[Array, Array]:
            places, left = state
            half = (left + 1) // 2
            below = self.take_or_last(ordered, places + half - 1) < words
            return jnp.where(below, jnp.minimum(places + half, count), places), left - half

        start = self.full(words.shape, 0, self.index), count
        return jax.lax.while_loop(lambda state: state[1] > 0, advance, start)[0]

    def unpermute(self, values: Array, order: Array) -> Array:
        return jnp.empty_like(values).at[order].set(values, unique_indices=True)


class ShardedJaxBackend(JaxBackend):
    """Matches run where each shard lies. What must sort all elements gathers them first."""

    sharded = True

    def __init__(self, mesh: Any, *, concrete: bool) -> None:
        super().__init__(None, concrete=concrete)
        self.whole = NamedSharding(mesh, PartitionSpec())

    def unwrap(self, array: Array) -> Array:
        array = super().unwrap(array)
        on_one = self.concrete and _splitting(array) is None
        return jax.device_put(array, self.whole) if on_one else array

    def is_split(self, x: Array) -> bool:
        return _splitting(x) is not None

    def gathered(self, x: Array) -> Array:
        split = _splitting(x)
        return x if split is None else self._placed(x, split.update(spec=PartitionSpec()))

    def take(self, x: Array, indices: Array, axis: int = 0) -> Array:
        if indices.shape == (0,):  # JAX makes an empty gather on one device, and then rejects it
            return jnp.zeros((*x.shape[:axis], 0, *x.shape[axis + 1 :]), x.dtype)
        return super().take(x, indices, axis)

    def reshape(self, x: Array, shape: tuple[int, ...]) -> Array:
        split = _splitting(x)
        kept = split is None or all(
            name is None or x.shape[: axis + 1] == shape[: axis + 1]
            for axis, name in enumerate(split.spec)
        )
        return jnp.reshape(x if kept else self.gathered(x), shape)

    def by_shard(
        self, function: Callable[..., Array], dims: int, own: Any, shared: int, others: Any
    ) -> Array:
        split = _splitting(own[0])
        specs = PartitionSpec(*split.spec[:dims]), PartitionSpec(*split.spec[:shared])
        pairs = zip((own, others), specs, strict=True)
        placed = [self._placed(arrays, split.update(spec=spec)) for arrays, spec in pairs]
        options = {"mesh": split.mesh, "in_specs": specs, "out_specs": specs[0], "check_vma": False}
        return jax.shard_map(function, **options)(*placed)

    def _placed(self, arrays: Any, sharding: Any) -> Any:
        return (jax.device_put if self.concrete else jax.sharding.reshard)(arrays, sharding)


def _splitting(array: Array) -> Any:
    """The sharding, if it divides the array. A tracer shows only that of explicit axes."""
    if not hasattr(jax.sharding, "reshard"):  # before JAX 0.7
        return None
    sharding = (jax.typeof(array) if isinstance(array, jax.core.Tracer) else array).sharding
    return sharding if isinstance(sharding, NamedSharding) and any(sharding.spec) else None


def _is_inside_jit() -> bool:
    """There, what JAX computes from a captured array is a tracer."""
    return isinstance(jnp.zeros(()) + 1, jax.core.Tracer)


class HostJaxBackend(JaxBackend, HostViewBackend):
    """Eager JAX compiles each operation for each new shape; NumPy starts at once."""

    def unwrap(self, array: Array) -> Array:
        return NUMPY.unwrap(np.asarray(array))

    def wrap(self, array: Array) -> Array:
        return self.from_host(np.asarray(array))


def unsplit(array: Array) -> Array:
    on_host = not isinstance(array, jax.core.Tracer) and all(
        device.platform == "cpu" for device in array.devices()
    )
    if not on_host or _splitting(array) is None or _is_inside_jit():
        return array
    return jax.device_put(np.asarray(array))


def device_of(array: Array) -> Any:
    """None where JAX decides: for tracers, and for uncommitted or sharded arrays."""
    if isinstance(array, jax.core.Tracer) or not array.committed or len(array.devices()) > 1:
        return None
    return array.device


def backend_for(arrays: Sequence[Array], device: Any) -> Backend:
    traced = any(isinstance(array, jax.core.Tracer) for array in arrays)
    split = next(filter(None, map(_splitting, arrays)), None)
    on_host = not traced and all(d.platform == "cpu" for array in arrays for d in array.devices())
    if on_host and (split is None or split.mesh.size == 1 or _is_inside_jit()):
        return HostJaxBackend(device, concrete=True)
    concrete = not (traced or _is_inside_jit())
    if split is not None:
        return ShardedJaxBackend(split.mesh, concrete=concrete)
    return JaxBackend(None if traced else device, concrete=concrete)
