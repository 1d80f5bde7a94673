"""Keys of several columns, and how any other argument is split into columns to match them."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._backends import library_of
from . import containers, frames, python_data
from .containers import has_dtype, is_pandas
from .held import HeldColumn
from .nested import fields_of
from .typed import read_container


class Columns(NamedTuple):
    """Arrays of one shape, as one key per position. As a named tuple it passes through tracers."""

    arrays: tuple[Any, ...]

    def __repr__(self) -> str:
        return f"columns({', '.join(map(repr, self.arrays))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return columns, self.arrays


def columns(*arrays: Any) -> object:  # to a type checker, `Columns` would be a plain sequence
    """Join arrays of one shape, each with its own dtype, into one key per position.

    The result is accepted wherever an operand is, and nothing is copied. Two keys are equal if
    each pair of columns is, and they sort by the first column, then by the second. Functions
    return the values of such keys as a tuple of arrays.

    Args:
        arrays: Arrays, columns or lists. They are of one library, or plain data. A data frame
            stands for its columns, without their names.

    Examples:
        >>> visits = aset.columns([7, 7, 8, 7], ["b", "a", "a", "b"])
        >>> aset.isin(visits, [(7, "b"), (8, "b")])
        array([ True, False, False,  True])
        >>> aset.unique(visits)
        (array([7, 7, 8]), array(['a', 'b', 'a'], dtype='<U1'))

    See also:
        `axis=`, for rows of one dtype and for data frames.
    """
    parts: list[Any] = []
    for number, array in enumerate(arrays):
        if isinstance(array, (Columns, set, frozenset)):
            raise TypeError(
                f"column {number} must be an array or a list, got {type(array).__name__}; "
                "pass each column by itself, with its values in order"
            )
        if frames.is_any_frame(array):
            parts.extend(frames.columns_of(array))
        else:
            parts.append(array)
    if not parts:
        raise ValueError("columns needs at least one array")
    return Columns(tuple(parts))


columns.__module__ = "arrayset"  # pickles name it, and must not depend on a private module


def arrays_in(arguments: Sequence[Any]) -> Sequence[Any]:
    """Return the arguments, with each `Columns` replaced by its arrays."""
    if Columns not in map(type, arguments):
        return arguments
    arrays: list[Any] = []
    for data in arguments:
        if type(data) is Columns:
            arrays.extend(data.arrays)
        else:
            arrays.append(data)
    return arrays


def split_columns(name: str, data: Any, count: int, fields: tuple[str, ...] | None) -> list[Any]:
    """Split an argument into `count` columns. Named ones come in the order of `fields`."""
    if isinstance(data, Columns):
        parts = list(data.arrays)
    elif isinstance(data, HeldColumn) and (data.level_names or frames.struct_fields(data)):
        own_fields = frames.struct_fields(data)
        order = None if own_fields is None else _field_order(name, own_fields, fields)
        parts = [HeldColumn(field, data.by_polars) for field in fields_of(data.values, order)]
    elif (own_fields := frames.struct_fields(data)) is not None:
        parts = [data.struct.field(field) for field in _field_order(name, own_fields, fields)]
    elif frames.is_any_frame(data):
        parts = frames.columns_of(data)
    elif is_pandas(data, "MultiIndex"):
        from_codes = sys.modules["pandas"].Categorical.from_codes
        parts = list(map(from_codes, data.codes, data.levels))
    elif _has_fields(data):
        parts = [data[field] for field in _field_order(name, data.dtype.names, fields)]
    elif library_of(data) is not None and data.ndim > 1:
        _check_count(name, data.shape[-1], count)
        parts = [data[..., number] for number in range(count)]
    elif has_dtype(data):
        operand, _ = read_container(name, containers.unlabelled(data))
        values = np.asarray(operand.array)
        if operand.mask is not None:
            mask = operand.mask if operand.cell_mask is None else operand.cell_mask
            values = np.ma.MaskedArray(values, mask)
        rows = values if values.ndim > 1 or values.dtype.names else list(values.flat)
        parts = split_columns(name, rows, count, fields)
    else:
        parts = _columns_of_rows(name, data, count, fields)
    _check_count(name, len(parts), count)
    return parts


def _has_fields(data: Any) -> bool:
    """Whether the data is an array of records, or a whole table of astropy."""
    is_table = containers.is_astropy_table(data) and hasattr(type(data), "as_array")
    return is_table or (library_of(data) is not None and bool(getattr(data.dtype, "names", None)))


def _columns_of_rows(name: str, data: Any, count: int, fields: tuple[str, ...] | None) -> list[Any]:
    """Split a Python collection of rows into columns. A flat sequence is a single key."""
    python_data.check_collection(name, data)
    if isinstance(data, tuple) and data and all(getattr(part, "ndim", 0) for part in data):
        raise TypeError(
            f"{name} is a tuple of arrays, which may be rows or columns; "
            f"pass columns(*{name}), or list({name}) for rows"
        )
    rows = [row.as_py() if hasattr(row, "as_py") else row for row in data]  # Arrow's scalars
    is_single_key = rows and not python_data.is_unordered(data) and not any(map(_is_row, rows))
    if is_single_key:
        return rows
    are_full_tuples = set(map(type, rows)) == {tuple} and set(map(len, rows)) == {count}
    if not are_full_tuples:
        rows = [_cells_of(name, row, count, fields) for row in rows]
    return [[row[number] for row in rows] for number in range(count)]


def _cells_of(name: str, row: Any, count: int, fields: tuple[str, ...] | None) -> Any:
    """Return one row as a sequence of its values. None is a row of nulls."""
    if isinstance(row, Mapping):
        return [row[field] for field in _field_order(name, tuple(row), fields)]
    if row is None:
        return [None] * count
    if not _is_row(row):
        raise ValueError(
            f"{name} must hold rows of {count} values, as the other operand has {count} "
            f"columns, but it holds {row!r}; pass tuples, or columns(...)"
        )
    _check_count(name, len(row), count)
    return row


def _is_row(item: Any) -> bool:
    return isinstance(item, (tuple, list, Mapping, np.void)) or getattr(item, "ndim", 0) > 0


def _field_order(
    name: str, own: tuple[str, ...], wanted: tuple[str, ...] | None
) -> tuple[str, ...]:
    """Return an argument's fields in the wanted order. Raise if they are not the wanted ones."""
    if wanted is not None and set(own) != set(wanted):
        raise TypeError(
            f"{name} has the fields {own}, which cannot be compared with the fields {wanted}; "
            "select or rename fields so that they agree"
        )
    return wanted or own


def _check_count(name: str, found: int, count: int) -> None:
    if found != count:
        raise ValueError(
            f"row shapes differ: {name} has {found} columns and the other operand has {count}; "
            "pass the same number of each"
        )
