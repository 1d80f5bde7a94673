"""isin and index_of: a set that fits a worker is shared, a larger one is partitioned."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import dask
import dask.array as da
from array_api_compat import array_namespace
from dask.utils import parse_bytes

from .. import _ops
from .._core.membership import check_kind
from .._dtypes import Array
from .._engines import host_engine
from .._inputs import own_copy, require_order
from .._ops import FixedStore
from .._plan import Facts, Kind, Plan
from .._plan.dask import shares_set
from .._plan.membership import choose, expected_elements
from . import partition, pieces
from .batches import per_batch
from .graph import NUMBER, All, Stage, each
from .operands import Side, as_dask, check_library, dask_arrays, refuse_out, sides


def isin(
    element: Any,
    test_elements: Any,
    *,
    invert: bool = False,
    kind: Kind | None = None,
    equal_nan: bool = False,
    axis: int | None = None,
    batch_dims: int = 0,
    out: Any = None,
    assume_sorted: bool = False,
) -> da.Array:
    refuse_out(out)
    require_order(element=element)
    eager = partial(_ops.isin, invert=invert, kind=kind, equal_nan=equal_nan)
    operands = {"element": element, "test_elements": test_elements}
    if batch_dims != 0:
        return per_batch(eager, axis, batch_dims, **operands)
    return _match(eager, operands, axis)


def index_of(
    element: Any,
    members: Any,
    *,
    missing: int | str = -1,
    equal_nan: bool = False,
    axis: int | None = None,
    batch_dims: int = 0,
    assume_sorted: bool = False,
) -> da.Array:
    refuse_raise(missing)
    require_order(element=element, keys=members)
    eager = partial(_ops.index_of, missing=missing, equal_nan=equal_nan)
    operands = {"element": element, "keys": members}
    if batch_dims != 0:
        return per_batch(eager, axis, batch_dims, **operands)
    return _match(eager, operands, axis)


def explain(element: Any, test_elements: Any, *, kind: Kind | None, **options: Any) -> Plan:
    check_kind(kind)
    isin(element, test_elements, kind=kind, **options)  # for its checks
    axis, options["assume_sorted"] = options["axis"], False  # every worker builds its table
    elements, members = dask_arrays(axis, element=element, test_elements=test_elements)
    shared = as_dask(test_elements) is None or _fits_a_worker(members)
    strategy = f"the set is {'shared by all chunks' if shared else 'partitioned with the elements'}"
    if as_dask(test_elements) is None and not (kind or options["batch_dims"]):
        plan = _ops.explain(_stand_in(elements, members, axis), test_elements, kind=kind, **options)
        return replace(plan, reason=f"{strategy}: {plan.reason}")
    sizes = (2**20 if math.isnan(a.size) else a.size for a in (elements, members))
    bits = min(8 * members.itemsize, 64) if members.dtype.kind in "biuf" and axis is None else 64
    facts = Facts("host", next(sizes) // elements.npartitions, next(sizes), bits, positions=False)
    return Plan(
        kind or choose(facts, None, lambda: 2**64).kind,
        f"{strategy}; each task plans for its own values, which are not read here",
        host_engine().name,
    )


def _stand_in(elements: da.Array, members: da.Array, axis: int | None) -> Array:
    """As many elements as a prepared set plans for, in the memory of one."""
    xp, count = array_namespace(elements._meta), max(expected_elements("host"), members.size)
    shape = [count] if axis is None else list(members.shape)
    if axis is not None:
        shape[axis] = max(shape[axis], 1)
    return xp.broadcast_to(xp.zeros((), dtype=elements._meta.dtype), tuple(shape))


def refuse_raise(missing: Any) -> None:
    if isinstance(missing, str) and missing == "raise":
        raise ValueError(
            "missing='raise' would have to compute the Dask array; "
            "pass an integer such as -1 and test for it"
        )


def _fits_a_worker(members: da.Array) -> bool:
    chunk_bytes = parse_bytes(dask.config.get("array.chunk-size"))
    return members.npartitions == 1 or shares_set(members.nbytes, chunk_bytes)


class Shared(NamedTuple):
    """A set that every task gets whole."""

    stage: Stage  # of one task, which prepares it
    example: Any  # what stands for it while the graph is built
    axis: int | None  # of its rows


def share(
    operands: dict[str, Any], axis: int | None, in_order: bool = False
) -> tuple[Side, Shared]:
    (own_name, element), (name, data) = operands.items()
    if (lazy := as_dask(element)) is not None and as_dask(data) is None:
        check_library(name, data, lazy)
        stage = each(FixedStore, copy.deepcopy(_picklable(data, axis)), axis)
        return Side.of(own_name, lazy, axis, in_order=in_order), Shared(stage, data, axis)
    own, members = sides(axis, (in_order, name != "test_elements"), **operands)
    return own, Shared(each(_prepare, All(members.array), own.axis), members.empty, own.axis)


def ask(eager: Callable[..., Any], axis: int | None, chunk: Array, *others: Any) -> Any:
    """Call `eager` with a chunk's rows along the axis that those of a shared set lie along."""
    chunk = array_namespace(chunk).moveaxis(chunk, 0, axis) if axis else chunk
    return eager(chunk, *others, axis=axis)


def _match(eager: partial[Array], operands: dict[str, Any], axis: int | None) -> da.Array:
    _, (name, data) = operands.items()
    positions = name == "keys"
    if (lazy := as_dask(data)) is None or _fits_a_worker(lazy):
        own, shared = share(operands, axis)
        meta = ask(eager, shared.axis, own.empty, shared.example)
        return own.elementwise(each(ask, eager, shared.axis, own.array, shared.stage), meta)
    own, members = sides(axis, (False, positions), **operands)
    meta = eager(own.empty, members.empty, axis=own.axis)
    reduced, traces = partition.reduced(own, partition.Wanted(inverse=True))
    narrowed = each(partition.reduce_narrowed, members.array, own.empty, own.axis, positions)
    inboxes = partition.partition([reduced, narrowed], own.axis)
    offsets = members.offsets() if positions else None
    letters = each(
        _answer,
        inboxes,
        own.array.npartitions,
        own.empty,
        partial(eager, axis=own.axis),
        offsets,
        NUMBER,
    )
    return own.elementwise(partition.spread(own, letters, traces, meta), meta)


def _picklable(data: Any, axis: int | None) -> Any:
    """Dict views cannot be copied or sent to a worker."""
    return own_copy(data, axis) if hasattr(data, "mapping") else data


def _prepare(chunks: list[Array], axis: int | None) -> FixedStore:
    return FixedStore(pieces.concat([pieces.flatten(c, axis) for c in chunks]), axis)


def _answer(
    inbox: partition.Inbox,
    element_chunks: int,
    empty: Array,
    eager: partial[Array],
    offsets: list[int] | None,
    number: int,
) -> list[tuple[int, int, Array]]:
    asked, held = partition.split_inbox(inbox, element_chunks)
    if not asked:
        return []
    elements, members = partition.joined(asked, empty), partition.joined(held, empty)
    if offsets is None or not held:
        return partition.replies(asked, eager(elements, members), number)
    # Pieces come in the order of their chunks, so the first match here is the first of all.
    found = eager(elements, members, missing=members.shape[0])
    xp, places = array_namespace(found), partition.positions(held, offsets, empty)
    table = xp.concat([places, xp.full_like(places[:1], eager.keywords["missing"])])
    return partition.replies(asked, pieces.take(table, found), number)
