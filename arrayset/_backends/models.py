"""What a lookup needs of the libraries whose models hold it: JAX's trees and traces, and devices.

Nothing here is the first to import one of them.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import array_api_compat as compat
import numpy as np

from .._dtypes import Array
from . import library_of

_TORCH_DTYPES = "?bBhHiIlLqQefdFD"  # NumPy's codes of its numbers, but for the long doubles


def are_tensors(arrays: Sequence[Any]) -> bool:
    return all(map(compat.is_torch_array, arrays))


def can_be_tensor(data: Any) -> bool:
    """Whether the data is a NumPy array whose memory a tensor can share."""
    return type(data) is np.ndarray and data.dtype.isnative and data.dtype.char in _TORCH_DTYPES


def shared_tensor(array: np.ndarray) -> Array:
    """Return a tensor of the same memory, which looks alike to a graph in whatever mode."""
    torch = sys.modules["torch"]
    with torch.inference_mode(False):
        return torch.from_numpy(array.view(array.dtype.name))  # it knows one spelling of uint64


def are_tensors_on_cpu(arrays: Sequence[Any]) -> bool:
    """Whether no tensor among the arrays is on another device."""
    tensor_type = sys.modules["torch"].Tensor
    return all(array.is_cpu for array in arrays if isinstance(array, tensor_type))


def is_tree_leaf(data: Any) -> bool:
    """Whether the data is an array of JAX, or a tracer that stands for one."""
    return library_of(data) == "jax"


def can_leave_trace(arrays: Sequence[Any]) -> bool:
    """Whether the arrays have values, and `outside_trace` lets those be computed on at any time."""
    jax = sys.modules.get("jax")
    return jax is not None and all(
        isinstance(array, jax.Array) and not isinstance(array, jax.core.Tracer) for array in arrays
    )


def outside_trace(arrays: Sequence[Any]) -> AbstractContextManager[Any]:
    """Return the context in which JAX computes on arrays at once, if they are no tracers."""
    if not can_leave_trace(arrays):
        return nullcontext()
    return sys.modules["jax"].ensure_compile_time_eval()


def has_trees() -> bool:
    """Whether JAX has been imported, so that `register_tree` may be called."""
    return sys.modules.get("jax") is not None


def register_tree(cls: type, flatten: Callable[..., Any], unflatten: Callable[..., Any]) -> None:
    """Make a class a node of JAX's trees.

    `flatten` returns the leaves by name, and the rest, which `unflatten` gets back before them.
    """
    from jax import tree_util

    def flatten_with_paths(node: Any) -> tuple[list[tuple[Any, Any]], Any]:
        leaves, rest = flatten(node)
        return [(tree_util.GetAttrKey(name), leaf) for name, leaf in leaves.items()], rest

    tree_util.register_pytree_with_keys(cls, flatten_with_paths, unflatten)


def as_integers(array: Array) -> Array:
    """Return the bits of a JAX array. A complex number gives two integers along one more axis."""
    if array.dtype.kind in "iu":
        return array
    if array.dtype.kind == "b":
        return array.astype(np.int8)
    if array.dtype.kind == "c":
        return as_integers(sys.modules["jax"].numpy.stack([array.real, array.imag], axis=-1))
    return array.view(f"int{8 * array.dtype.itemsize}")


def from_integers(bits: Array, dtype: np.dtype[Any]) -> Array:
    """Undo `as_integers`, for an array of JAX or NumPy."""
    if dtype.kind in "iu":
        return bits
    if dtype.kind == "b":
        return bits != 0
    if dtype.kind != "c":
        return bits.view(dtype)
    if isinstance(bits, np.ndarray):
        return np.ascontiguousarray(bits).view(dtype)[..., 0]
    parts = bits.view(f"float{4 * dtype.itemsize}")  # JAX's view as complex would flush subnormals
    return sys.modules["jax"].lax.complex(parts[..., 0], parts[..., 1])


def to_device(array: Array, device: Any) -> Array:
    """Return an array on another device of its library. Plain data beside such arrays stays."""
    library = library_of(array)
    if library in (None, "numpy"):
        return array
    if library == "torch":  # its `to` would also take a dtype, and round
        return array.to(sys.modules["torch"].device(device))
    if library == "jax":
        return sys.modules["jax"].device_put(array, device)
    if library == "paddle":
        return array.to(device=device)
    if library == "cupy":
        cupy = sys.modules["cupy"]
        with cupy.cuda.Device(device):
            return array.copy()
    if not hasattr(array, "to_device"):
        raise TypeError(f"the keys are a {library} array, which has no device to be moved to")
    return array.to_device(device)
