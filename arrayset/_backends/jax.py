"""JAX: concrete host arrays through a NumPy view, the rest with fixed shapes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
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
    """Tracers, and arrays on one accelerator, computed by JAX itself."""

    scatters = False  # its arrays are immutable
    flushes_subnormals = True
    skips_rounding = True  # on a GPU
    block = UNBOUNDED

    def __init__(self, device: Any, *, concrete: bool) -> None:
        super().__init__(jnp, device, "jax")
        self.concrete = concrete
        self.traced = not concrete
        self.index = Number.int64 if self.has(Number.int64) else Number.int32

    def as_one_program(self, step: Callable[..., Any], *arrays: Any, **options: Hashable) -> Any:
        """Return `step(backend, *arrays, **options)`, whose shapes must not depend on values.

        Eager JAX compiles and launches each operation by itself, and again for each new shape.
        """
        if self.traced or self.sharded:  # a tracer would not show every kind of sharding
            return step(self, *arrays, **options)
        return _compiled(step, tuple(options.items()), *arrays)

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

    def scalar(self, value: Any, like: Array) -> Array:
        if self.traced or self.sharded:
            return super().scalar(value, like)
        return jax.device_put(np.asarray(value, like.dtype), self.device)  # compiles nothing

    def run_starts(self, words: Array) -> Array:
        return self.as_one_program(Backend.run_starts, words)

    def reversed(self, x: Array) -> Array:
        return jnp.flip(x, 0)

    # What follows makes or takes positions and counts. JAX would let those of 32 bits wrap.

    def arange(self, stop: int) -> Array:
        self.check_index(stop - 1)
        return super().arange(stop)

    def count(self, mask: Array, axis: int | None = None) -> Array:
        self.check_index(mask.size if axis is None else mask.shape[axis])
        return self.as_one_program(Backend.count, mask, axis=axis)

    def running_count(self, mask: Array) -> Array:
        self.check_index(mask.size)
        return self.as_one_program(Backend.running_count, mask)

    def first_true(self, mask: Array) -> Array:
        self.check_index(mask.size - 1)
        return self.as_one_program(Backend.first_true, mask)

    def nonzero(self, mask: Array) -> Array:
        return self.as_one_program(_true_positions, mask, count=int(self.count(mask)))

    def argsort(self, words: Array) -> Array:
        self.check_index(words.shape[-1] - 1)
        return self.as_one_program(Backend.argsort, words)

    def take(self, x: Array, indices: Array, axis: int = 0) -> Array:
        self.check_index(x.shape[axis] - 1)
        return self.as_one_program(_take, x, indices, axis=axis)

    def take_or_last(self, x: Array, indices: Array) -> Array:
        return jnp.take(x, indices, mode="clip")

    def searchsorted(self, ordered: Array, words: Array) -> Array:
        if upper_bound(ordered.shape[0]) == UNBOUNDED:
            return self._search_symbolic_length(ordered, words)
        self.check_index(ordered.shape[0])
        return self.as_one_program(Backend.searchsorted, ordered, words)

    def _search_symbolic_length(self, ordered: Array, words: Array) -> Array:
        """Bisect in a loop of the graph. JAX's own search needs the length, to count its steps."""
        count = self.full((), ordered.shape[0], self.index)

        def is_unfinished(state: tuple[Array, Array]) -> Array:
            _, remaining = state
            return remaining > 0

        def halve(state: tuple[Array, Array]) -> tuple[Array, Array]:
            places, remaining = state
            half = (remaining + 1) // 2
            is_further = self.take_or_last(ordered, places + half - 1) < words
            places = jnp.where(is_further, jnp.minimum(places + half, count), places)
            return places, remaining - half

        zeros = self.full(words.shape, 0, self.index)
        places, _ = jax.lax.while_loop(is_unfinished, halve, (zeros, count))
        return places

    def unpermute(self, values: Array, order: Array) -> Array:
        return self.as_one_program(_unpermute, values, order)


# An unused array is kept, since it may be all that says on which device the result belongs.
@partial(jax.jit, static_argnums=(0, 1), keep_unused=True)
def _compiled(step: Callable[..., Any], options: tuple[tuple[str, Any], ...], *arrays: Any) -> Any:
    return step(JaxBackend(None, concrete=False), *arrays, **dict(options))


def _true_positions(b: Backend, mask: Array, count: int) -> Array:
    return jnp.nonzero(mask, size=count)[0]


def _take(b: Backend, x: Array, indices: Array, axis: int) -> Array:
    return x[(slice(None),) * axis + (indices,)]  # jnp.take checks each index, to fill


def _unpermute(b: Backend, values: Array, order: Array) -> Array:
    return jnp.empty_like(values).at[order].set(values, unique_indices=True)


class ShardedJaxBackend(JaxBackend):
    """Arrays that are split over a mesh of devices.

    Matches run where each shard lies. What must sort all elements gathers them first.
    """

    sharded = True

    def __init__(self, mesh: Any, *, concrete: bool) -> None:
        super().__init__(None, concrete=concrete)
        self._replicated = NamedSharding(mesh, PartitionSpec())

    def unwrap(self, array: Array) -> Array:
        array = super().unwrap(array)
        if self.concrete and _splitting(array) is None:
            return jax.device_put(array, self._replicated)
        return array

    def is_split(self, x: Array) -> bool:
        return _splitting(x) is not None

    def gathered(self, x: Array) -> Array:
        split = _splitting(x)
        if split is None:
            return x
        return self._placed(x, split.update(spec=PartitionSpec()))

    def take(self, x: Array, indices: Array, axis: int = 0) -> Array:
        if indices.shape == (0,):  # JAX makes an empty gather on one device, and then rejects it
            return jnp.zeros((*x.shape[:axis], 0, *x.shape[axis + 1 :]), x.dtype)
        return super().take(x, indices, axis)

    def reshape(self, x: Array, shape: tuple[int, ...]) -> Array:
        if _moves_a_split_axis(x, shape):
            x = self.gathered(x)
        return jnp.reshape(x, shape)

    def by_shard(
        self, function: Callable[..., Array], dims: int, own: Any, shared: int, others: Any
    ) -> Array:
        split = _splitting(own[0])
        own_spec = PartitionSpec(*split.spec[:dims])
        others_spec = PartitionSpec(*split.spec[:shared])
        own = self._placed(own, split.update(spec=own_spec))
        others = self._placed(others, split.update(spec=others_spec))
        on_each_shard = jax.shard_map(
            function,
            mesh=split.mesh,
            in_specs=(own_spec, others_spec),
            out_specs=own_spec,
            check_vma=False,
        )
        return on_each_shard(own, others)

    def _placed(self, arrays: Any, sharding: Any) -> Any:
        if self.concrete:
            return jax.device_put(arrays, sharding)
        return jax.sharding.reshard(arrays, sharding)


def _splitting(array: Array) -> Any:
    """Return the sharding if it divides the array. A tracer shows only that of explicit axes."""
    if not hasattr(jax.sharding, "reshard"):  # before JAX 0.7
        return None
    sharding = jax.typeof(array).sharding if _is_tracer(array) else array.sharding
    if isinstance(sharding, NamedSharding) and any(sharding.spec):
        return sharding
    return None


def _moves_a_split_axis(x: Array, shape: tuple[int, ...]) -> bool:
    """Return whether reshaping `x` changes an axis that is split, or one before it."""
    split = _splitting(x)
    if split is None:
        return False
    split_axes = [axis for axis, mesh_axis in enumerate(split.spec) if mesh_axis is not None]
    return any(x.shape[: axis + 1] != shape[: axis + 1] for axis in split_axes)


def _is_tracer(array: Array) -> bool:
    return isinstance(array, jax.core.Tracer)


def _is_on_host(array: Array) -> bool:
    return not _is_tracer(array) and all(device.platform == "cpu" for device in array.devices())


def _is_inside_jit() -> bool:
    """Return whether jit is tracing, where even what comes of a captured array is a tracer."""
    return _is_tracer(jax.device_put(np.empty(0, bool)))  # arithmetic would be compiled


class HostJaxBackend(JaxBackend, HostViewBackend):
    """CPU arrays, viewed by NumPy. Eager JAX would compile each operation for each new shape."""

    def unwrap(self, array: Array) -> Array:
        return NUMPY.unwrap(np.asarray(array))

    def wrap(self, array: Array) -> Array:
        return self.from_host(np.asarray(array))


def unsplit(array: Array) -> Array:
    """Return an array that is split over CPU devices in one piece, and any other as it is."""
    if not _is_on_host(array) or _splitting(array) is None or _is_inside_jit():
        return array
    return jax.device_put(np.asarray(array))


def device_of(array: Array) -> Any:
    """Return the device, or None where JAX decides: for tracers, uncommitted or sharded arrays."""
    if _is_tracer(array) or not array.committed or len(array.devices()) > 1:
        return None
    return array.device


def backend_for(arrays: Sequence[Array], device: Any) -> Backend:
    traced = any(map(_is_tracer, arrays))
    on_host = all(map(_is_on_host, arrays))
    splits = (split for split in map(_splitting, arrays) if split is not None)
    split = next(splits, None)
    if on_host and (split is None or split.mesh.size == 1 or _is_inside_jit()):
        return HostJaxBackend(device, concrete=True)
    concrete = not (traced or _is_inside_jit())
    if split is not None:
        return ShardedJaxBackend(split.mesh, concrete=concrete)
    return JaxBackend(None if traced else device, concrete=concrete)
