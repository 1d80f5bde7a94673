"""Lookups as nodes of JAX's trees, so that they can be arguments and results of its transforms."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._backends import library_of, models
from .._core.sorted_keys import SortedKeys
from .._dtypes import Array
from .._ops.sorted_index import sort_members
from .._ops.sorted_store import SortedStore
from .._threads import ForkSafeLock

if TYPE_CHECKING:
    from .base_lookup import BaseLookup

_registered: set[type] = set()
_registering = ForkSafeLock()


class Leaves(NamedTuple):
    """The arrays of a lookup. All are integers, so a cast of a model's floats passes them over."""

    key_bits: Array
    sorted_words: Array
    order: Array


class Layout(NamedTuple):
    """The rest of a lookup that has leaves. JAX compiles once for all lookups with an equal one."""

    dtype: np.dtype[Any]
    equal_nan: bool
    axis: int | None


def register_once(cls: type, flatten: Callable[..., Any], unflatten: Callable[..., Any]) -> None:
    """Make a class known to JAX, if that is in use. It is called whenever a lookup is made."""
    if cls in _registered or not models.has_trees():
        return
    with _registering:
        if cls not in _registered:
            models.register_tree(cls, flatten, unflatten)
            _registered.add(cls)


def leaves_of(store: SortedStore) -> Leaves:
    """Return the leaves of keys that are a JAX array. Those of a tracer are made in its graph."""
    keys = store.sorted_keys()
    if keys is None:
        return Leaves(models.as_integers(store.members), *sort_members(store.members, store.axis))
    with models.outside_trace([store.members]):
        return Leaves(models.as_integers(store.members), *keys)


def store_of(leaves: Leaves, layout: Layout) -> SortedStore | None:
    """Return the store of some leaves, or None if they are what JAX's tools put in their place."""
    if not all(_is_array_of_integers(leaf) for leaf in leaves):
        return None
    bits = leaves.key_bits
    if layout.dtype.kind == "c" and bits.shape[-1:] != (2,):
        return None
    if bits.dtype.itemsize * (2 if layout.dtype.kind == "c" else 1) != layout.dtype.itemsize:
        return None
    with models.outside_trace([bits]):
        members = models.from_integers(bits, layout.dtype)
    return SortedStore(members, layout.axis, SortedKeys(leaves.sorted_words, leaves.order))


def _is_array_of_integers(leaf: Any) -> bool:
    return library_of(leaf) in ("jax", "numpy") and leaf.dtype.kind in "iu"


def flatten_whole(lookup: BaseLookup[Any]) -> tuple[dict[str, Array], BaseLookup[Any]]:
    """Give a lookup no leaves. JAX then compiles once for each such lookup."""
    return {}, lookup


def unflatten_whole(lookup: BaseLookup[Any], no_leaves: Any) -> BaseLookup[Any]:
    return lookup
