"""duplicated and nunique: reduced per chunk, then by partition."""

from __future__ import annotations

import operator
from functools import partial
from typing import Any

import dask.array as da
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import Array
from . import partition
from .batches import per_batch
from .graph import NUMBER, All, as_array, each
from .operands import Side, as_dask
from .partition import Inbox, Wanted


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
