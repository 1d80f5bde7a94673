"""join: every chunk of the left side meets the whole of the right."""

from __future__ import annotations

from functools import partial
from typing import Any

import dask.array as da

from .. import _ops
from .._core import How
from .._dtypes import Array
from .._inputs import require_order
from .._ops import FixedStore
from . import partition, pieces
from .graph import NUMBER, All, Stage, chained, each, field
from .membership import ask, share


def join(
    left: Any,
    right: Any,
    *,
    how: How = "inner",
    equal_nan: bool = False,
    axis: int | None = None,
    size: int | None = None,
) -> tuple[da.Array, ...]:
    require_order(left=left, right=right)
    own, shared = share({"left": left, "right": right}, axis, in_order=True)

    def joining(how: How) -> partial[Any]:
        return partial(ask, partial(_ops.join, how=how, equal_nan=equal_nan), shared.axis)

    meta, _ = joining(how)(own.empty, shared.example)
    per_chunk = joining("inner" if how == "inner" else "left")
    parts: Stage = each(_join, per_chunk, own.array, shared.stage, own.offsets(), NUMBER)
    if how == "outer":
        partners = All(each(_partners, parts))
        parts = chained(parts, each(_unmatched, joining(how), own.empty, shared.stage, partners))
    return tuple(partition.gathered(field(parts, side), meta[:0], size, -1) for side in (0, 1))


def _join(
    eager: partial[Any],
    chunk: Array,
    members: FixedStore,
    offsets: list[int],
    number: int,
) -> tuple[Array, Array]:
    left, right = eager(chunk, members)
    return left + offsets[number], right


def _partners(pairs: tuple[Array, Array]) -> Array:
    return _ops.unique(pairs[1])[0]


def _unmatched(
    eager: partial[Any], empty: Array, members: FixedStore, partners: list[Array]
) -> tuple[Array, Array]:
    left, right = eager(empty, members)
    right = _ops.setdiff1d(
        right, pieces.concat(partners), layout=_ops.SetRequest(), equal_nan=False
    )
    return left[: right.shape[0]], right
