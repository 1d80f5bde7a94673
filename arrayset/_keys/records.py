"""Structs and a MultiIndex as their fields, so that their rows need not become objects."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._backends import NUMPY
from .._dtypes import Array, object_array
from .._inputs import NULLABLE, Column, Operand, type_of_column
from .._inputs.nested import fields_of
from .columns import is_cheaper_to_pack, is_packed
from .frozen import container_of

# Inside a record, None is a null and a date is its midnight.
_INSIDE = replace(NULLABLE, has_times=True, has_records=True)


class RecordLayout(NamedTuple):
    """The fields of records, in the order in which they are compared."""

    names: tuple[str, ...] | None  # None for tuples
    width: int


def layout_of(x: Any) -> RecordLayout | None:
    """Return the layout of a column of records. None for anything else, or if names repeat."""
    if not isinstance(x, Column) or x.type.kind != "record":
        return None
    names = x.type.names
    if names is None:
        return RecordLayout(None, len(x.values.columns))
    return RecordLayout(tuple(sorted(names)), len(names)) if len(set(names)) == len(names) else None


def common_layout(preferred: Operand, other: Operand) -> RecordLayout | None:
    """Return the layout by which two operands are to meet, or None if they meet as objects."""
    if preferred.untyped or is_cheaper_to_pack(preferred, other):
        preferred, other = other, preferred
    layout = layout_of(preferred.array)
    if layout is None or preferred.context.has_maps:  # where a list of pairs may be a dict
        return None
    are_objects = other.dtype.kind == "O" and not is_packed(other) and other.row_shape is None
    return layout if are_objects or layout_of(other.array) == layout else None


class Split(NamedTuple):
    """Records as one operand for each field. In a null record, every field is null."""

    fields: list[Operand]
    fits: Array  # False for objects that are no such record; None if all fit


def split(operand: Operand, layout: RecordLayout) -> Split:
    x = operand.array
    fits = None
    if isinstance(x, Column):
        columns = fields_of(x, layout.names)
    else:
        columns, fits = _columns_of_objects(x, layout)
    context = replace(_INSIDE, has_maps=True) if operand.context.has_maps else _INSIDE
    fields = [Operand.of(operand.name, NUMPY, column, type_of_column(column)) for column in columns]
    for field in fields:
        field.context = context
    return Split(fields, fits)


def _columns_of_objects(x: np.ndarray, layout: RecordLayout) -> tuple[list[np.ndarray], np.ndarray]:
    rows = [_cells_of(value, layout) for value in x.ravel().tolist()]
    fits = np.fromiter((row is not None for row in rows), bool, len(rows))
    columns = [
        object_array(None if row is None else row[number] for row in rows).reshape(x.shape)
        for number in range(layout.width)
    ]
    return columns, fits.reshape(x.shape)


def _cells_of(value: Any, layout: RecordLayout) -> Any:
    """Return the fields of a tuple or a dict, or None unless it has just those of the layout."""
    cls: Any = type(value)
    wanted = "tuple" if layout.names is None else "dict"
    if container_of(cls) != wanted or len(value) != layout.width:
        return None
    if layout.names is None:
        return value
    return [value[name] for name in layout.names] if set(value) == set(layout.names) else None
