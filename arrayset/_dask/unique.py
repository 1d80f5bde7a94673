"""unique: each chunk is reduced to its distinct elements, and each partition merges those."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import dask.array as da

from .. import _ops
from .._dtypes import Array
from .._ops import UniqueRequest
from . import partition, pieces
from .graph import NUMBER, Message, each, field
from .operands import Side, as_dask, running_total
from .partition import Inbox
from .results import gathered


class _Merged(NamedTuple):
    """What one partition gives. Fields that were not asked for are None."""

    values: Array
    first: Array
    counts: Array
    replies: list[Message] | None  # for each chunk, the places of its elements among `values`


def unique(request: UniqueRequest, ar: Any) -> tuple[da.Array, ...]:
    if not request.sorted:
        raise ValueError(
            "sorted=False is not available for Dask arrays, whose partitions are ranges of "
            "values; pass return_index=True and order the computed result by that index"
        )
    numbers_each_nan = request.return_inverse and not request.equal_nan
    in_flat_order = request.return_index or numbers_each_nan
    side = Side.of("ar", as_dask(ar), request.axis, in_flat_order=in_flat_order)
    (empty,) = _ops.unique(UniqueRequest(axis=side.axis), side.empty)
    no_indices = pieces.no_indices(empty)
    in_task = replace(request, axis=side.axis, size=None, fill_value=None)
    reduced, traces = partition.reduced(side, in_task)
    inboxes = partition.partition([reduced], side.axis)
    offsets = side.offsets() if request.return_index else None
    merged = each(_merge, in_task, inboxes, empty, offsets, NUMBER)

    size = request.size
    values = field(merged, "values")
    results = [gathered(values, empty, size, request.fill_value, request.axis)]
    if request.return_index:
        results.append(gathered(field(merged, "first"), no_indices, size, _first_entry))
    if request.return_inverse:
        starts = running_total(each(_length, values))
        replies = field(merged, "replies")
        codes = partition.spread(side, replies, traces, no_indices, offsets=starts, remask=False)
        results.append(side.elementwise(codes, no_indices))
    if request.return_counts:
        results.append(gathered(field(merged, "counts"), no_indices, size, fill_value=0))
    return tuple(results)


def _merge(
    request: UniqueRequest, inbox: Inbox, empty: Array, offsets: list[int], number: int
) -> _Merged:
    # The chunks' counts are added up by the inverse.
    with_inverse = replace(request, return_inverse=request.return_inverse or request.return_counts)
    distinct = _ops.find_distinct(with_inverse, partition.joined(inbox, empty))
    first = counts = replies = None
    if request.return_index:
        first = pieces.take(partition.positions(inbox, offsets, empty), distinct.first)
    if request.return_counts:
        weights = pieces.concat([piece.counts for _, piece in inbox], distinct.counts)
        counts = pieces.sum_by_group(weights, distinct.inverse, distinct.counts)
    if request.return_inverse:
        replies = partition.replies(inbox, distinct.inverse, number)
    return _Merged(distinct.values, first, counts, replies)


def _length(values: Array) -> int:
    return int(values.shape[0])


def _first_entry(indices: Array) -> int:
    return int(indices[0]) if indices.shape[0] else 0
