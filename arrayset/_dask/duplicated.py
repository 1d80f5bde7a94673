"""duplicated and nunique: each chunk is reduced to its distinct elements, which then meet."""

from __future__ import annotations

import operator
from dataclasses import replace
from functools import partial
from typing import Any

import dask.array as da
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import Array
from .._inputs import refuse_cells
from .._ops import CountRequest, DuplicatedRequest, UniqueRequest
from . import partition
from .batches import by_batch
from .graph import NUMBER, All, Message, as_array, each
from .operands import Side, as_dask
from .partition import Inbox


def duplicated(request: DuplicatedRequest, x: Any) -> da.Array:
    """Flag the elements that repeat one in their own chunk, or whose value does in another."""
    if request.batch_dims != 0:
        task = partial(_ops.duplicated, request)
        return by_batch(task, {"x": x}, axis=request.axis, batch_dims=request.batch_dims)
    if request.axis is None:
        refuse_cells("duplicated", x=x)
    side = Side.of("x", as_dask(x), request.axis, in_flat_order=request.keep is not False)
    request = replace(request, axis=side.axis)
    meta = _ops.duplicated(request, side.empty)
    within_chunk = each(_ops.duplicated, request, side.array)

    reduction = UniqueRequest(axis=side.axis, equal_nan=request.equal_nan, return_inverse=True)
    reduced, traces = partition.reduced(side, reduction)
    replies = each(_repeats, request, partition.partition([reduced], side.axis), NUMBER)
    across_chunks = partition.spread(side, replies, traces, meta)
    return side.elementwise(each(operator.or_, within_chunk, across_chunks), meta)


def _repeats(request: DuplicatedRequest, inbox: Inbox, number: int) -> list[Message]:
    if not inbox:
        return []
    flags = _ops.duplicated(request, partition.joined(inbox, empty=None))
    return partition.replies(inbox, flags, number)


def nunique(request: CountRequest, x: Any) -> da.Array:
    if request.batch_dims != 0:
        task = partial(_ops.nunique, request)
        return by_batch(
            task, {"x": x}, axis=request.axis, batch_dims=request.batch_dims, elementwise=False
        )
    side = Side.of("x", as_dask(x), request.axis)
    request = replace(request, axis=side.axis)
    reduced, _ = partition.reduced(side, UniqueRequest(axis=side.axis, equal_nan=request.equal_nan))
    values = each(partition.joined, partition.partition([reduced], side.axis), side.empty)
    counts = each(_ops.nunique, request, values)
    return as_array(each(_total, All(counts)), (), _ops.nunique(request, side.empty))


def _total(counts: list[Array]) -> Array:
    xp = array_namespace(*counts)
    return xp.sum(xp.stack(counts))
