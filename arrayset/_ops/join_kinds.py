"""Refuses a join whose keys can never be equal, since its empty result would hide a mistake."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace
from typing import Any

from .._inputs import Columns, Operand, type_in
from .._inputs.containers import is_pandas
from .._inputs.held import HeldColumn, HeldFrame
from .._inputs.masked_parts import without_flags
from .._keys.kinds import holds_only_nulls, kind_of
from .rows_and_columns import as_parts


def check_kinds(
    left: Operand, right: Operand, left_data: Any, right_data: Any, untyped: Container[int] = ()
) -> None:
    """Raise if two operands, or a pair of their columns, hold two of the six kinds of value.

    The data are the arguments that the operands were read from. `untyped` has the numbers of the
    columns that were given as objects, where the data no longer shows it.
    """
    left = without_flags(left)
    right = without_flags(right)
    for number, (first, second) in enumerate(_column_pairs(left, right)):
        first_kind = kind_of(first, first_only=True)
        second_kind = kind_of(second, first_only=True)
        if first_kind == second_kind or first_kind is None or second_kind is None:
            continue
        if number in untyped or has_no_type(left_data, number) or has_no_type(right_data, number):
            continue
        if _is_of_one_kind(first, left) and _is_of_one_kind(second, right):
            raise TypeError(
                f"{first.name} holds {first_kind} and {second.name} holds {second_kind}, which "
                "can never be equal; convert one to the type of the other"
            )


def _column_pairs(left: Operand, right: Operand) -> list[tuple[Operand, Operand]]:
    if left.parts:
        return list(zip(left.parts, right.parts, strict=True))
    left_fields = _fields(left)
    right_fields = _fields(right)
    if not left_fields:
        return [(left, right)]
    return [
        (field, right_fields[name]) for name, field in left_fields.items() if name in right_fields
    ]


def _fields(operand: Operand) -> dict[str, Operand]:
    """Return by name the fields of records that hold one value each."""
    if operand.dtype.kind != "V" or operand.row_shape is not None or not operand.dtype.names:
        return {}
    return {
        name: replace(field, name=f"field {name!r} of {operand.name}")
        for name, field in zip(operand.dtype.names, as_parts(operand).parts, strict=True)
        if field.array.shape == operand.shape
    }


def has_no_type(data: Any, column: int) -> bool:
    """Whether a column of an argument was given the dtype `object`, which promises no kind."""
    if isinstance(data, Columns):
        data = data.arrays[column]
    if isinstance(data, HeldFrame):
        data = data.columns[column]
    if isinstance(data, HeldColumn):
        return data.is_object[0 if data.level_names is None else column]
    if is_pandas(data, "MultiIndex"):
        data = data.levels[column]
    is_frame = is_pandas(data, "DataFrame")
    dtype = data.dtypes.iloc[column] if is_frame else getattr(data, "dtype", None)
    stands_for_column = type_in(data).nullable  # as a chunk of a Dask frame does
    return str(dtype) == "object" and not stands_for_column


def _is_of_one_kind(column: Operand, whole: Operand) -> bool:
    """Whether a column has values, and they are all of one kind."""
    return kind_of(column) is not None and not holds_only_nulls(replace(column, mask=whole.mask))
