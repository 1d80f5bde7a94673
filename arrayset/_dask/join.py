"""join: every chunk of the left side meets the whole of the right."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from .. import _ops
from .._dtypes import Array
from .._inputs import Call, refuse_cells, require_order
from .._ops import FixedStore, JoinRequest, SetRequest, UniqueRequest
from .._ops.join_kinds import check_kinds, has_no_type
from . import pieces
from .graph import NUMBER, All, chained, each, field
from .operands import as_dask
from .results import gathered
from .sharing import ask, share


class _Pairs(NamedTuple):
    left: Array
    right: Array


def join(request: JoinRequest, left: Any, right: Any) -> tuple[da.Array, da.Array]:
    require_order(left=left, right=right)
    if request.axis is None:
        refuse_cells("join", left=left, right=right)
    arguments = {"left": left, "right": right}
    if any(has_no_type(data, 0) for data in arguments.values()):
        request = replace(request, untyped_columns=(0,))
    elements, shared = share(arguments, request.axis, in_flat_order={"left", "right"})
    unsized = replace(request, axis=shared.axis, size=None)
    meta, _ = ask(_ops.join, unsized, elements.empty, shared.example)
    _check_kinds(arguments, request.axis)

    # No one chunk can tell which right positions are unmatched, so a last task adds those.
    is_outer = request.how == "outer"
    by_chunk = replace(unsized, how="left") if is_outer else unsized
    pairs = each(_join, by_chunk, elements.array, shared.stage, elements.offsets(), NUMBER)
    if is_outer:
        matched = All(each(_matched_right, pairs))
        pairs = chained(pairs, each(_unmatched, unsized, elements.empty, shared.stage, matched))
    return (
        gathered(field(pairs, "left"), meta[:0], request.size, fill_value=-1),
        gathered(field(pairs, "right"), meta[:0], request.size, fill_value=-1),
    )


def _check_kinds(arguments: dict[str, Any], axis: int | None) -> None:
    """Refuse kinds that can never be equal, where dtypes prove it. Else the tasks will."""
    examples = {name: _surely_held(data, axis) for name, data in arguments.items()}
    if not any(example is None for example in examples.values()):
        left, right = Call(examples, axis).operands
        check_kinds(left, right, *examples.values())


def _surely_held(data: Any, axis: int | None) -> Any:
    """Return data in memory, or one element that is null wherever all of a lazy array's may be.

    The result is None for an array that may be empty or masked.
    """
    array = as_dask(data)
    if array is None:
        return data
    if not array.size > 0 or type(array._meta) is not np.ndarray:  # NaN is an unknown size
        return None
    shape = [1] if axis is None else list(array.shape)
    shape[axis or 0] = 1
    example = np.zeros(shape, array.dtype)
    fields = array.dtype.names
    columns = [example[name] for name in fields] if fields else [example]
    for column in columns:
        if column.dtype.kind in "fcO":
            column[...] = np.nan
        elif column.dtype.kind in "Mm":
            column[...] = "NaT"
        elif hasattr(column.dtype, "na_object"):
            column[...] = column.dtype.na_object
    return example


def _join(
    request: JoinRequest, chunk: Array, members: FixedStore, offsets: list[int], number: int
) -> _Pairs:
    left, right = ask(_ops.join, request, chunk, members)
    return _Pairs(left + offsets[number], right)


def _matched_right(pairs: _Pairs) -> Array:
    (positions,) = _ops.unique(UniqueRequest(), pairs.right)
    return positions


def _unmatched(
    request: JoinRequest, empty: Array, members: FixedStore, matched: list[Array]
) -> _Pairs:
    """Join nothing with all right positions, and drop those that some chunk has matched."""
    left, right = ask(_ops.join, request, empty, members)
    right = _ops.setdiff1d(SetRequest(), right, pieces.concat(matched))
    return _Pairs(left[: right.shape[0]], right)
