"""Operations on sets: both sides are partitioned alike, and answered per partition."""

from __future__ import annotations

from functools import partial
from operator import itemgetter
from typing import Any

import dask.array as da
import numpy as np
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import Array
from .._inputs import Marked, require_order
from .._ops import SetRequest
from . import partition, pieces
from .graph import Stage, each, field
from .membership import isin
from .operands import Side, sides
from .partition import Inbox, Piece, Wanted


def intersect1d(
    ar1: Any, ar2: Any, *, layout: SetRequest, equal_nan: bool, indices: bool = False
) -> tuple[da.Array, ...]:
    if indices:
        require_order(ar1=ar1, ar2=ar2)
    first, second = _sides(layout, (indices, indices), ar1=ar1, ar2=ar2)
    eager = partial(_ops.intersect1d, layout=SetRequest(first.axis), equal_nan=equal_nan)
    (empty,) = eager(first.empty, second.empty)
    narrowed = [
        each(partition.reduce_narrowed, side.array, empty, side.axis, indices, side is second)
        for side in (first, second)
    ]
    offsets = [first.offsets(), second.offsets()] if indices else []
    inboxes = partition.partition(narrowed, first.axis)
    shared = each(_intersect, inboxes, first.array.npartitions, empty, eager, *offsets)
    positions = (
        partition.gathered(
            field(shared, i), pieces.no_indices(empty), layout.size, each(itemgetter(-1), starts)
        )
        for i, starts in enumerate(offsets, 1)
    )
    return _result(field(shared, 0), empty, layout), *positions


def _intersect(
    inbox: Inbox, first_chunks: int, empty: Array, eager: partial[Any], *offsets: list[int]
) -> tuple[Array, ...]:
    both = partition.split_inbox(inbox, first_chunks)
    values, *found = eager(*(partition.joined(own, empty) for own in both), indices=bool(offsets))
    places = zip(both, offsets, found, strict=False)
    return values, *(
        pieces.take(partition.positions(own, starts, empty), at) for own, starts, at in places
    )


def setdiff1d(
    ar1: Any, ar2: Any, *, layout: SetRequest, equal_nan: bool, assume_unique: bool = False
) -> da.Array:
    first, second = _sides(
        layout._replace(sorted=layout.sorted or assume_unique),
        (assume_unique, False),
        ar1=ar1,
        ar2=ar2,
    )
    eager = partial(_ops.setdiff1d, layout=SetRequest(first.axis), equal_nan=equal_nan)
    empty = eager(first.empty, second.empty)
    if assume_unique or pieces.finds_nulls(second.empty, first.empty):
        absent = isin(first.array, second.array, invert=True, equal_nan=equal_nan, axis=first.axis)
        kept = each(_compress, first.array, absent, empty, first.axis)
        if assume_unique:
            return _result(kept, empty, layout)
        distinct = each(_union_piece, kept, empty, 0, first.axis)
        return _by_partition(eager, [distinct], first, empty, layout)
    narrowed = each(partition.reduce_narrowed, second.array, empty, second.axis, False)
    reductions = [partition.reduced(first, Wanted())[0], narrowed]
    return _by_partition(eager, reductions, first, empty, layout)


def _compress(chunk: Array, keep: Array, empty: Array, axis: int | None) -> Array:
    keep = keep.filled(True) if hasattr(keep, "filled") else keep  # masked elements survive
    positions = array_namespace(keep).nonzero(pieces.flatten(keep, None))[0]
    kept = pieces.take(pieces.flatten(chunk, axis), positions)
    kept = np.asarray(kept) if isinstance(kept, Marked) else kept
    return array_namespace(kept).astype(kept, empty.dtype, copy=False)  # to native byte order


def setxor1d(ar1: Any, ar2: Any, *, layout: SetRequest, equal_nan: bool) -> da.Array:
    return _promoted(partial(_ops.setxor1d, equal_nan=equal_nan), ar1, ar2, layout)


def union1d(ar1: Any, ar2: Any, *, layout: SetRequest) -> da.Array:
    return _promoted(partial(_ops.union1d), ar1, ar2, layout)


def _promoted(eager: partial[Array], ar1: Any, ar2: Any, layout: SetRequest) -> da.Array:
    first, second = _sides(layout, (False, False), ar1=ar1, ar2=ar2)
    eager = partial(eager, layout=SetRequest(first.axis))
    reductions = [
        each(_union_piece, first.array, second.empty, 0, first.axis),
        each(_union_piece, first.empty, second.array, 1, first.axis),
    ]
    return _by_partition(eager, reductions, first, eager(first.empty, second.empty), layout)


def _union_piece(ar1: Array, ar2: Array, own: int, axis: int | None) -> Piece:
    """With the other side empty: the `own` side's distinct elements, in the result's dtype."""
    return Piece(pieces.alike(_ops.union1d(ar1, ar2, layout=SetRequest(axis)), (ar1, ar2)[own]))


def _by_partition(
    eager: partial[Array], reductions: list[Stage], first: Side, empty: Array, layout: SetRequest
) -> da.Array:
    inboxes = partition.partition(reductions, first.axis)
    return _result(each(_apply, inboxes, first.array.npartitions, empty, eager), empty, layout)


def _apply(inbox: Inbox, first_chunks: int, empty: Array, eager: partial[Array]) -> Array:
    return eager(
        *(partition.joined(own, empty) for own in partition.split_inbox(inbox, first_chunks))
    )


def _sides(layout: SetRequest, in_order: tuple[bool, bool], **arguments: Any) -> list[Side]:
    if not layout.sorted:
        raise ValueError(
            "sorted=False is not available for Dask arrays, whose partitions are ranges of "
            "values; filter the operands with isin and duplicated instead"
        )
    return sides(layout.axis, in_order, **arguments)


def _result(parts: Stage, empty: Array, layout: SetRequest) -> da.Array:
    return partition.gathered(parts, empty, layout.size, layout.fill_value, layout.axis)
