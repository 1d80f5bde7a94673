"""unique, duplicated and nunique: reduced per chunk, then by partition."""

from __future__ import annotations

import operator
from functools import partial
from typing import Any

import dask.array as da
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import Array
from . import partition, pieces
from .batches import per_batch
from .graph import NUMBER, All, as_array, each, field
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


def duplicated(
    x: Any, *, keep: Any, equal_nan: bool, axis: int | None, batch_dims: int = 0
) -> da.Array:
    """An element repeats one in its own chunk, or its value does one in another chunk."""
    if batch_dims != 0:
        eager = partial(_ops.duplicated, keep=keep, equal_nan=equal_nan)
        return per_batch(eager, axis, batch_dims, x=x)
    side = Side.of("x", as_dask(x), axis, in_order=keep is not False)
    eager = partial(_ops.duplicated, keep=keep, equal_nan=equal_nan, axis=side.axis)
    meta = eager(side.empty)
    reduced, traces = partition.reduced(side, Wanted(inverse=True, equal_nan=equal_nan))
    letters = each(_repeats, partition.partition([reduced], side.axis), eager, NUMBER)
    elsewhere = partition.spread(side, letters, traces, meta)
    return side.elementwise(each(operator.or_, each(eager, side.array), elsewhere), meta)


def _repeats(inbox: Inbox, eager: partial[Array], number: int) -> list[tuple[int, int, Array]]:
    return partition.replies(inbox, eager(partition.joined(inbox, None)), number) if inbox else []


def nunique(x: Any, *, equal_nan: bool, axis: int | None, batch_dims: int = 0) -> da.Array:
    if batch_dims != 0:
        return per_batch(partial(_ops.nunique, equal_nan=equal_nan), axis, batch_dims, False, x=x)
    side = Side.of("x", as_dask(x), axis)
    eager = partial(_ops.nunique, equal_nan=equal_nan, axis=side.axis)
    reduced, _ = partition.reduced(side, Wanted(equal_nan=equal_nan))
    values = each(partition.joined, partition.partition([reduced], side.axis), side.empty)
    return as_array(each(_total, All(each(eager, values))), (), eager(side.empty))


def _total(counts: list[Array]) -> Array:
    xp = array_namespace(*counts)
    return xp.sum(xp.stack(counts))
