"""Dask graphs whose tasks call `_ops`. Each lazy form has the signature of its operation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import dask.array as da

from .. import _ops
from .._inputs import Columns, frames
from .._inputs.names import check_column_order
from . import (
    consecutive,
    duplicated,
    factorize,
    join,
    many,
    membership,
    nearest,
    occurrence,
    predicates,
    remap,
    setops,
    subsets,
    take,
    unique,
)
from .python_data import Shape, read_together
from .records import by_records
from .units import check_same_unit


class _Form(NamedTuple):
    function: Callable[..., Any]
    compared_operands: int | None = None  # how many, from the first, hold keys; by default all
    shaped_operands: int = 1  # how many, from the first, give their shape to a result or a table


_FORMS: dict[Callable[..., Any], _Form] = {
    _ops.all_finite: _Form(predicates.all_finite),
    _ops.any_nan: _Form(predicates.any_nan),
    _ops.duplicated: _Form(duplicated.duplicated),
    _ops.explain: _Form(membership.explain),
    _ops.factorize: _Form(factorize.factorize),
    _ops.index_of: _Form(membership.index_of),
    _ops.intersect1d: _Form(setops.intersect1d, shaped_operands=0),
    _ops.intersect_many: _Form(many.intersect_many, shaped_operands=0),
    _ops.isdisjoint: _Form(subsets.isdisjoint, shaped_operands=0),
    _ops.isin: _Form(membership.isin),
    _ops.issubset: _Form(subsets.issubset, shaped_operands=0),
    _ops.join: _Form(join.join, shaped_operands=0),
    _ops.nearest: _Form(nearest.nearest, compared_operands=2),
    _ops.nunique: _Form(duplicated.nunique),
    _ops.occurrence: _Form(occurrence.occurrence),
    _ops.predicate: _Form(predicates.predicate),
    _ops.remap: _Form(remap.remap, compared_operands=2, shaped_operands=2),
    _ops.setdiff1d: _Form(setops.setdiff1d, shaped_operands=0),
    _ops.setxor1d: _Form(setops.setxor1d, shaped_operands=0),
    _ops.take: _Form(take.take, compared_operands=0),
    _ops.union1d: _Form(setops.union1d, shaped_operands=0),
    _ops.union_many: _Form(many.union_many, shaped_operands=0),
    _ops.unique: _Form(unique.unique),
    _ops.unique_consecutive: _Form(consecutive.unique_consecutive),
}


def lazy_form(operation: Callable[..., Any], operands: Sequence[Any]) -> Callable[..., Any]:
    """Return the function that builds the graph of an operation on these operands."""
    if da.array_expr_enabled():
        raise TypeError(
            "Dask's experimental setting 'array.query-planning' is on, and its arrays cannot take "
            "arrayset's tasks; turn it off before dask.array is imported, or compute() the operands"
        )
    return partial(_build, _FORMS[operation])


def _build(form: _Form, request: _ops.Request, *operands: Any) -> Any:
    compared = operands[: form.compared_operands]
    has_columns = Columns in map(type, compared)
    named = {f"operand_{number}": data for number, data in enumerate(compared, 1)}
    # Chunks have no names, so those are checked here.
    check_column_order(
        {name: frames.stand_in(data) for name, data in named.items()},
        frames_are_rows=has_columns or _compares_rows(request),
    )
    if has_columns:
        return by_records(
            form.function, request, *operands, compared_operands=form.compared_operands
        )
    check_same_unit(named | {"fill_value": getattr(request, "fill_value", None)})
    shapes: list[Shape] = [
        "known" if number < form.shaped_operands else "any" for number in range(len(named))
    ]
    has_batches = getattr(request, "batch_dims", 0) != 0
    read = read_together(named, shapes, rows=request.axis is not None, has_batches=has_batches)
    return form.function(request, *read, *operands[len(read) :])


def _compares_rows(request: _ops.Request) -> bool:
    return request.axis in (0, -2) and getattr(request, "batch_dims", 0) == 0
