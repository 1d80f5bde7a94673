"""The operations on two sets: both are partitioned alike, and answered by partition."""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import dask.array as da
import numpy as np
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import Array
from .._inputs import Marked, marked_like, require_order
from .._ops import IsinRequest, SetRequest, UnionRequest, UniqueRequest
from . import partition, pieces
from .graph import Stage, each, field
from .membership import isin
from .operands import Side, sides
from .partition import Inbox, Piece
from .results import gathered

Q = TypeVar("Q", bound=SetRequest)
Task = Callable[[Array, Array], Array]  # an operation on what one partition has of both sets


class _Intersection(NamedTuple):
    values: Array
    in_first: Array
    in_second: Array


def plain_request(request: Q, axis: int | None) -> Q:
    """Return the request for a step that gives sorted distinct values, and promises nothing."""
    return type(request)(axis=axis, equal_nan=request.equal_nan)


def intersect1d(request: SetRequest, ar1: Any, ar2: Any) -> tuple[da.Array, ...]:
    positions = request.return_indices
    if positions:
        require_order(ar1=ar1, ar2=ar2)
    _require_sorted(request)
    first, second = _sides(request, ar1, ar2, in_flat_order={"ar1", "ar2"} if positions else ())
    in_task = plain_request(request, first.axis)
    (empty,) = _ops.intersect1d(in_task, first.empty, second.empty)
    reductions = [
        partition.narrowed(first, like=empty, positions=positions, is_searched=False),
        partition.narrowed(second, like=empty, positions=positions, is_searched=True),
    ]
    inboxes = partition.partition(reductions, first.axis)
    first_chunks = first.array.npartitions
    if not positions:
        task = partial(_shared_values, in_task)
        return (_result(each(_apply, task, inboxes, first_chunks, empty), empty, request),)

    first_offsets = first.offsets()
    second_offsets = second.offsets()
    shared = each(_intersect, in_task, inboxes, first_chunks, empty, first_offsets, second_offsets)
    # Positions are padded with the operand's length, which is the last of its offsets.
    first_length = each(itemgetter(-1), first_offsets)
    second_length = each(itemgetter(-1), second_offsets)
    no_indices = pieces.no_indices(empty)
    return (
        _result(field(shared, "values"), empty, request),
        gathered(field(shared, "in_first"), no_indices, request.size, first_length),
        gathered(field(shared, "in_second"), no_indices, request.size, second_length),
    )


def _shared_values(request: SetRequest, ar1: Array, ar2: Array) -> Array:
    (values,) = _ops.intersect1d(request, ar1, ar2)
    return values


def _intersect(
    request: SetRequest,
    inbox: Inbox,
    first_chunks: int,
    empty: Array,
    first_offsets: list[int],
    second_offsets: list[int],
) -> _Intersection:
    """Intersect one partition, with positions in the whole operands."""
    first, second = partition.split_inbox(inbox, first_chunks)
    values, in_first, in_second = _ops.intersect1d(
        replace(request, return_indices=True),
        partition.joined(first, empty),
        partition.joined(second, empty),
    )
    return _Intersection(
        values,
        in_first=pieces.take(partition.positions(first, first_offsets, empty), in_first),
        in_second=pieces.take(partition.positions(second, second_offsets, empty), in_second),
    )


def setdiff1d(request: SetRequest, ar1: Any, ar2: Any) -> da.Array:
    keeps_order = request.assume_unique
    if not keeps_order:
        _require_sorted(request)
    first, second = _sides(request, ar1, ar2, in_flat_order={"ar1"} if keeps_order else ())
    task = partial(_ops.setdiff1d, plain_request(request, first.axis))
    empty = task(first.empty, second.empty)
    if keeps_order:
        return _result(_absent_elements(request, first, second, empty), empty, request)
    if pieces.finds_nulls(second.empty, first.empty):  # narrowing would lose the None
        survivors = _absent_elements(request, first, second, empty)
        reductions = [each(_first_promoted, survivors, empty, first.axis)]
    else:
        first_pieces, _ = partition.reduced(first, UniqueRequest(axis=first.axis))
        reductions = [first_pieces, partition.narrowed(second, like=empty, positions=False)]
    return _result(_by_partition(task, reductions, first, empty), empty, request)


def _absent_elements(request: SetRequest, first: Side, second: Side, empty: Array) -> Stage:
    """Return the elements of each chunk of `first` that are not in `second`."""
    is_absent = IsinRequest(invert=True, equal_nan=request.equal_nan, axis=first.axis)
    flags = isin(is_absent, first.array, second.array)
    return each(_compress, first.array, flags, empty, first.axis)


def _compress(chunk: Array, keep: Array, empty: Array, axis: int | None) -> Array:
    if pieces.has_parts(chunk, axis):
        keep = pieces.unmasked(keep)
    elif hasattr(keep, "filled"):  # masked elements survive
        keep = keep.filled(fill_value=True)
    (positions,) = array_namespace(keep).nonzero(pieces.flatten(keep, axis=None))
    survivors = pieces.take(pieces.flatten(chunk, axis), positions)
    if isinstance(survivors, Marked):
        survivors = np.asarray(survivors)
    xp = array_namespace(survivors)
    return xp.astype(survivors, empty.dtype, copy=False)  # to this machine's byte order


def setxor1d(request: SetRequest, ar1: Any, ar2: Any) -> da.Array:
    return _in_promoted_dtype(_ops.setxor1d, request, ar1, ar2)


def union1d(request: UnionRequest, ar1: Any, ar2: Any) -> da.Array:
    return _in_promoted_dtype(_ops.union1d, request, ar1, ar2)


def _in_promoted_dtype(
    operation: Callable[[Q, Any, Any], Array], request: Q, ar1: Any, ar2: Any
) -> da.Array:
    """Run an operation whose result may have values of both operands."""
    _require_sorted(request)
    first, second = _sides(request, ar1, ar2, in_flat_order=())
    task = partial(operation, plain_request(request, first.axis))
    empty = task(first.empty, second.empty)
    reductions = [
        each(_first_promoted, first.array, second.empty, first.axis),
        each(_second_promoted, first.empty, second.array, first.axis),
    ]
    return _result(_by_partition(task, reductions, first, empty), empty, request)


def _first_promoted(chunk: Array, empty: Array, axis: int | None) -> Piece:
    """Return the distinct elements of a chunk of `ar1`, in the dtype of its union with `empty`."""
    return Piece(marked_like(_ops.union1d(UnionRequest(axis=axis), chunk, empty), chunk))


def _second_promoted(empty: Array, chunk: Array, axis: int | None) -> Piece:
    """Do the same for a chunk of `ar2`, which messages must call by that name."""
    return Piece(marked_like(_ops.union1d(UnionRequest(axis=axis), empty, chunk), chunk))


def _by_partition(task: Task, reductions: list[Stage], first: Side, empty: Array) -> Stage:
    inboxes = partition.partition(reductions, first.axis)
    return each(_apply, task, inboxes, first.array.npartitions, empty)


def _apply(task: Task, inbox: Inbox, first_chunks: int, empty: Array) -> Array:
    first, second = partition.split_inbox(inbox, first_chunks)
    return task(partition.joined(first, empty), partition.joined(second, empty))


def _require_sorted(request: SetRequest) -> None:
    if not request.sorted:
        raise ValueError(
            "sorted=False is not available for Dask arrays, whose partitions are ranges of "
            "values; filter the operands with isin and duplicated instead"
        )


def _sides(request: SetRequest, ar1: Any, ar2: Any, *, in_flat_order: Container[str]) -> list[Side]:
    return sides({"ar1": ar1, "ar2": ar2}, request.axis, in_flat_order=in_flat_order)


def _result(parts: Stage, empty: Array, request: SetRequest) -> da.Array:
    return gathered(parts, empty, request.size, request.fill_value, request.axis)
