"""One set per batch, of any lengths: padded to the longest, with the padding masked."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from .containers import has_dtype
from .operand import Operand
from .packed import objects
from .python_data import length_of, reserve

_SETS = (Set, list, tuple, range)


def batches_of(data: Any, batch_dims: int) -> tuple[list[Any], tuple[int, ...]] | None:
    """The sets at a depth of Python data and their shape, unless they form a regular array."""
    if has_dtype(data):
        return None
    items, shape = [data], []
    for _ in range(min(batch_dims, 64)):
        if not all(_is_set(item) and not isinstance(item, Set) for item in items):
            return None
        if len(lengths := set(map(length_of, items))) != 1:
            return None
        reserve("a list of batches", len(items) * max(lengths))
        items = list(chain.from_iterable(items))
        shape.append(lengths.pop())
    if not all(map(_is_set, items)):
        return None
    regular = len(set(map(length_of, items))) <= 1 and not any(isinstance(i, Set) for i in items)
    return None if regular else (items, tuple(shape))


def batches_in(operand: Operand, batch_dims: int) -> list[Any] | None:
    """The sets of a list column, or of an object array with one in each batch."""
    if operand.dtype.kind != "O" or len(operand.shape) != batch_dims:
        return None
    items = np.asarray(operand.array).ravel().tolist()
    if "lists" in operand.traits:  # a null is an empty set
        return [item if _is_set(item) else () for item in items]
    are_sets = all(_is_set(item) and not isinstance(item, tuple) for item in items)
    return items if items and are_sets else None


def _is_set(item: Any) -> bool:
    return isinstance(item, _SETS) or (has_dtype(item) and np.ndim(item) > 0)


def members_of(name: str, sets: list[Any], rows: bool) -> Any:
    """The members of all sets, as one list or array."""
    reserve(name, sum(map(length_of, sets)))
    filled = [members for members in sets if len(members)]
    if set(map(type, filled)) == {np.ndarray} and len({m.dtype for m in filled}) == 1:
        return np.concatenate(filled)
    members = list(chain.from_iterable(filled))
    # As in any set, a tuple is one member unless rows were asked for.
    is_key = not rows and any(issubclass(kind, tuple) for kind in set(map(type, members)))
    return objects(members) if is_key else members


def padded(members: Operand, sets: list[Any], shape: tuple[int, ...]) -> Operand:
    lengths = np.fromiter(map(len, sets), np.int64, len(sets))
    places = np.arange(lengths.max(initial=0))
    padding = places >= lengths[:, None]
    array = np.asarray(members.array).take(
        (lengths.cumsum() - lengths)[:, None] + places, axis=0, mode="clip"
    )
    array = array.reshape(*shape, *array.shape[1:])
    padding = padding.reshape(*shape, len(places), *[1] * (len(members.shape) - 1))
    return replace(
        members,
        array=array,
        shape=array.shape,
        mask=np.broadcast_to(padding, array.shape) if padding.any() else None,
        traits=members.traits | {"ragged"},
    )
