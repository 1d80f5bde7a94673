"""unique: reduced per chunk, then by partition."""

from __future__ import annotations

from typing import Any

import dask.array as da

from .. import _ops
from .._dtypes import Array
from . import partition, pieces
from .graph import NUMBER, each, field
from .operands import Side, as_dask, running_total
from .partition import Inbox, Wanted


def unique(
    ar: Any,
    *,
    index: bool = False,
    inverse: bool = False,
    counts: bool = False,
    axis: int | None = None,
    equal_nan: bool = True,
    sorted: bool = True,
    size: int | None = None,
    fill_value: Any = None,
) -> tuple[da.Array, ...]:
    if not sorted:
        raise ValueError(
            "sorted=False is not available for Dask arrays, whose partitions are ranges of "
            "values; pass return_index=True and order the computed result by that index"
        )
    side = Side.of("ar", as_dask(ar), axis, in_order=index or (inverse and not equal_nan))
    empty = _ops.unique(side.empty, axis=side.axis)[0]
    indices = pieces.no_indices(empty)
    wanted = Wanted(index, counts, inverse, equal_nan)
    reduced, traces = partition.reduced(side, wanted)
    inboxes = partition.partition([reduced], side.axis)
    offsets = side.offsets() if index else None
    merged = each(_merge, inboxes, empty, side.axis, wanted, offsets, NUMBER)
    values = field(merged, 0)
    results = [partition.gathered(values, empty, size, fill_value, axis)]
    if index:
        results.append(partition.gathered(field(merged, 1), indices, size, _first_entry))
    if inverse:
        starts = running_total(each(_length, values))
        codes = partition.spread(side, field(merged, 3), traces, indices, starts, remask=False)
        results.append(side.elementwise(codes, indices))
    if counts:
        results.append(partition.gathered(field(merged, 2), indices, size, 0))
    return tuple(results)


def _merge(
    inbox: Inbox, empty: Array, axis: int | None, wanted: Wanted, offsets: list[int], number: int
) -> tuple[Array, Array, Array, Any]:
    """A partition's values, their first positions and counts, and replies with their codes."""
    summed = wanted._replace(inverse=wanted.inverse or wanted.counts)
    merged, trace = partition.reduce_chunk(partition.joined(inbox, empty), axis, summed)
    first = counts = None
    if wanted.first:
        first = pieces.take(partition.positions(inbox, offsets, empty), merged.first)
    if wanted.counts:
        weights = pieces.concat([piece.counts for _, piece in inbox], merged.counts)
        counts = pieces.sum_by_group(weights, trace.inverse, merged.counts)
    letters = partition.replies(inbox, trace.inverse, number) if wanted.inverse else None
    return merged.values, first, counts, letters


def _length(values: Array) -> int:
    return int(values.shape[0])


def _first_entry(indices: Array) -> int:
    return int(indices[0]) if indices.shape[0] else 0
