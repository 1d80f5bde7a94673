"""One set per batch, of any lengths: padded to the longest, with the padding masked."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from .._dtypes import object_array
from .containers import has_dtype
from .limits import check_fits_memory
from .operand import Operand
from .python_data import MAX_DEPTH, length_of

_COLLECTIONS = (Set, list, tuple, range)


class Batches(NamedTuple):
    """The set of each batch, in a flat list, and the shape of the batch axes."""

    sets: list[Any]
    shape: tuple[int, ...]


def batches_of(data: Any, batch_dims: int) -> Batches | None:
    """Return the sets at a depth of Python data.

    Return None if the data is a regular array, or if it has no set for each batch.
    """
    if has_dtype(data):
        return None
    items = [data]
    shape = []
    for _ in range(min(batch_dims, MAX_DEPTH)):
        if not all(_has_members(item) and not isinstance(item, Set) for item in items):
            return None
        lengths = set(map(length_of, items))
        if len(lengths) != 1:
            return None
        (length,) = lengths
        check_fits_memory("a list of batches", len(items) * length)
        items = list(chain.from_iterable(items))
        shape.append(length)
    if not all(map(_has_members, items)):
        return None
    lengths_differ = len(set(map(length_of, items))) > 1
    if lengths_differ or any(isinstance(item, Set) for item in items):
        return Batches(items, tuple(shape))
    return None


def sets_in_operand(operand: Operand, batch_dims: int) -> list[Any] | None:
    """Return the sets of a list column, or of an object array with one in each batch, or None."""
    if operand.dtype.kind != "O" or len(operand.shape) != batch_dims:
        return None
    items = np.asarray(operand.array).ravel().tolist()
    if operand.type.has_lists:  # a null is an empty set
        return [item if _has_members(item) else () for item in items]
    are_sets = all(_has_members(item) and not isinstance(item, tuple) for item in items)
    return items if items and are_sets else None


def _has_members(item: Any) -> bool:
    """Whether the item is a collection, or an array that has an axis."""
    return isinstance(item, _COLLECTIONS) or (has_dtype(item) and np.ndim(item) > 0)


def members_of(name: str, sets: list[Any], *, rows: bool) -> Any:
    """Return the members of all sets end to end, as one list or array."""
    check_fits_memory(name, sum(map(length_of, sets)))
    filled = [members for members in sets if len(members)]
    are_arrays = set(map(type, filled)) == {np.ndarray}
    if are_arrays and len({array.dtype for array in filled}) == 1:
        return np.concatenate(filled)
    members = list(chain.from_iterable(filled))
    # As in any set, a tuple is one member unless rows were asked for.
    if not rows and any(issubclass(kind, tuple) for kind in set(map(type, members))):
        return object_array(members)
    return members


def padded(members: Operand, sets: list[Any], batch_shape: tuple[int, ...]) -> Operand:
    """Deal the members, which lie end to end, back to their batches, and mask the padding."""
    lengths = np.fromiter(map(len, sets), np.intp, len(sets))
    starts = lengths.cumsum() - lengths
    slots = np.arange(lengths.max(initial=0))
    # The padding is whatever follows a set's members.
    array = np.asarray(members.array).take(starts[:, None] + slots, axis=0, mode="clip")
    array = array.reshape(*batch_shape, *array.shape[1:])

    is_padding = slots >= lengths[:, None]
    row_axes = (1,) * (len(members.shape) - 1)
    is_padding = is_padding.reshape(*batch_shape, len(slots), *row_axes)
    return replace(
        members,
        array=array,
        shape=array.shape,
        mask=np.broadcast_to(is_padding, array.shape) if is_padding.any() else None,
        is_ragged=True,
    )
