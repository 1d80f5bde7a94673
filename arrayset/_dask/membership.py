"""isin and index_of: a set that fits a worker is shared, and a larger one is partitioned."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import dask.array as da
from array_api_compat import array_namespace

from .. import _ops
from .._core.membership import check_kind
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import Call, require_order
from .._ops import IndexOfRequest, IsinRequest, PairRequest, UniqueRequest
from .._plan import Facts, Plan
from .._plan.membership import choose, expected_elements
from . import partition, pieces
from .batches import by_batch
from .graph import NUMBER, Message, Stage, each
from .operands import Side, as_dask, dask_arrays, refuse_out, refuse_raise, sides
from .partition import Inbox
from .sharing import SharedSet, ask, can_share, share

Q = TypeVar("Q", bound=PairRequest)

_GUESSED_SIZE = 2**20  # of an array whose size is unknown


def isin(request: IsinRequest, element: Any, test_elements: Any) -> da.Array:
    refuse_out(request.out)
    require_order(element=element)
    request = replace(request, assume_sorted=False)  # every worker builds its table
    arguments = {"element": element, "test_elements": test_elements}
    if request.batch_dims != 0:
        task = partial(_ops.isin, request)
        return by_batch(task, arguments, axis=request.axis, batch_dims=request.batch_dims)
    if can_share(test_elements):
        return _ask_shared(_ops.isin, request, *share(arguments, request.axis, in_flat_order=()))

    elements, members = sides(arguments, request.axis, in_flat_order=())
    request = replace(request, axis=elements.axis)
    meta = _ops.isin(request, elements.empty, members.empty)
    inboxes, traces = _partition_both(request, elements, members, positions=False)
    request = _for_narrowed(request, elements, members)
    replies = each(_flags, request, inboxes, elements.array.npartitions, elements.empty, NUMBER)
    return elements.elementwise(partition.spread(elements, replies, traces, meta), meta)


def index_of(request: IndexOfRequest, element: Any, keys: Any) -> da.Array:
    refuse_raise(request.missing)
    require_order(element=element, keys=keys)
    request = replace(request, assume_sorted=False)  # every worker builds its table
    arguments = {"element": element, "keys": keys}
    if request.batch_dims != 0:
        task = partial(_ops.index_of, request)
        return by_batch(task, arguments, axis=request.axis, batch_dims=request.batch_dims)
    if can_share(keys):
        elements, shared = share(arguments, request.axis, in_flat_order={"keys"})
        return _ask_shared(_ops.index_of, request, elements, shared)

    elements, members = sides(arguments, request.axis, in_flat_order={"keys"})
    request = replace(request, axis=elements.axis)
    meta = _ops.index_of(request, elements.empty, members.empty)
    inboxes, traces = _partition_both(request, elements, members, positions=True)
    request = _for_narrowed(request, elements, members)
    element_chunks = elements.array.npartitions
    replies = each(
        _positions, request, inboxes, element_chunks, elements.empty, members.offsets(), NUMBER
    )
    return elements.elementwise(partition.spread(elements, replies, traces, meta), meta)


def _ask_shared(
    operation: Callable[..., Array], request: PairRequest, elements: Side, shared: SharedSet
) -> da.Array:
    request = replace(request, axis=shared.axis)
    meta = ask(operation, request, elements.empty, shared.example)
    return elements.elementwise(each(ask, operation, request, elements.array, shared.stage), meta)


def _partition_both(
    request: PairRequest, elements: Side, members: Side, *, positions: bool
) -> tuple[Stage, Stage]:
    """Return the inbox of each partition, and the trace of each chunk of elements."""
    reduction = UniqueRequest(axis=elements.axis, return_inverse=True)
    element_pieces, traces = partition.reduced(elements, reduction)
    member_pieces = partition.narrowed(
        members, like=elements.empty, positions=positions, equal_nan=bool(request.equal_nan)
    )
    return partition.partition([element_pieces, member_pieces], elements.axis), traces


def _for_narrowed(request: Q, elements: Side, members: Side) -> Q:
    """Return the request for the partitions, where a None among the members has become NaN."""
    if pieces.finds_nulls(members.empty, elements.empty):
        return replace(request, equal_nan=True)
    return request


def _flags(
    request: IsinRequest, inbox: Inbox, element_chunks: int, empty: Array, number: int
) -> list[Message]:
    """Answer `isin` for one partition."""
    asked, held = partition.split_inbox(inbox, element_chunks)
    if not asked:
        return []
    flags = _ops.isin(request, partition.joined(asked, empty), partition.joined(held, empty))
    return partition.replies(asked, flags, number)


def _positions(
    request: IndexOfRequest,
    inbox: Inbox,
    element_chunks: int,
    empty: Array,
    offsets: list[int],
    number: int,
) -> list[Message]:
    """Answer `index_of` for one partition, with positions in the whole of the keys."""
    asked, held = partition.split_inbox(inbox, element_chunks)
    if not asked:
        return []
    elements = partition.joined(asked, empty)
    members = partition.joined(held, empty)
    if not held:
        return partition.replies(asked, _ops.index_of(request, elements, members), number)
    # Pieces come in the order of their chunks, so the first match here is the first of all.
    in_partition = _ops.index_of(replace(request, missing=members.shape[0]), elements, members)
    in_partition = pieces.unmasked(in_partition)
    xp = array_namespace(in_partition)
    in_keys = partition.positions(held, offsets, empty)
    table = xp.concat([in_keys, xp.full_like(in_keys[:1], request.missing)])
    return partition.replies(asked, pieces.take(table, in_partition), number)


def explain(request: IsinRequest, element: Any, test_elements: Any) -> Plan:
    check_kind(request.kind)
    isin(request, element, test_elements)  # for its checks
    arguments = {"element": element, "test_elements": test_elements}
    elements, members = dask_arrays(arguments, request.axis).values()
    if can_share(test_elements):
        strategy = "the set is shared by all chunks"
    else:
        strategy = "the set is partitioned with the elements"
    if as_dask(test_elements) is None and not (request.kind or request.batch_dims):
        stand_in = _stand_in(elements, members, request.axis)
        plan = _ops.explain(replace(request, assume_sorted=False), stand_in, test_elements)
        return replace(plan, reason=f"{strategy}: {plan.reason}")

    is_number = members.dtype.kind in "biuf" and request.axis is None
    bits = min(8 * members.itemsize, 64) if is_number else 64
    chunk_size = _size_or_guess(elements) // elements.npartitions
    facts = Facts("host", chunk_size, _size_or_guess(members), bits, positions=False)
    plan = Plan(
        request.kind or choose(facts, None, lambda: 2**64).kind,
        f"{strategy}; each task plans for its own values, which are not read here",
    )
    chunk_backend = Call({"element": elements._meta, "test_elements": members._meta}).b
    return replace(plan, engine=engine_for(chunk_backend).name)


def _size_or_guess(array: da.Array) -> int:
    return _GUESSED_SIZE if math.isnan(array.size) else array.size


def _stand_in(elements: da.Array, members: da.Array, axis: int | None) -> Array:
    """Return as many elements as a prepared set plans for, in the memory of one."""
    if axis is None:
        shape = [max(expected_elements("host"), members.size)]
    else:
        shape = list(members.shape)
        shape[axis] = max(shape[axis], 1)
    xp = array_namespace(elements._meta)
    return xp.broadcast_to(xp.zeros((), dtype=elements._meta.dtype), tuple(shape))
