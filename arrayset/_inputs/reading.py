"""Reads one argument on the host as an operand, given what the other arguments say about it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._backends import NUMPY
from .._dtypes import OBJECT, Number, object_array
from . import containers, frames, python_data, ragged
from .coded import Coded
from .containers import has_dtype
from .logical_type import NULLABLE, type_of_dtype
from .marked import ListWithNulls
from .operand import Operand
from .series import read_series
from .typed import read_container
from .units import Unit, units_of, units_of_series


class ReadArgument(NamedTuple):
    """An argument's operand, with what the call as a whole must know about the argument."""

    operand: Operand
    units: tuple[Unit, ...] = ()
    masked: bool = False  # results that follow its elements are masked arrays


class ReadingHints(NamedTuple):
    """What Python's own data, which has no dtype, takes from the operands that have one."""

    precision: Number | None = None  # floats are rounded to it
    records: bool = False  # in a sequence of tuples, each is one value
    nested: bool = False  # each item is one value, whatever it holds
    sequences: bool = False  # as `nested`, but only for a list, and only if no rows are compared
    decimal_scale: int | None = None  # a float that this cannot hold is the decimal it prints as

    @classmethod
    def of(cls, typed: list[Operand], precision: Number | None, *, sequences: bool) -> ReadingHints:
        """Collect the hints of operands. The first that holds floats overrides `precision`."""
        records = nested = False
        decimal_scale = None
        for operand in reversed(typed):
            kind = operand.dtype.kind
            if kind in "fc":
                precision = operand.dtype.part
            records |= kind == "V"
            nested |= operand.type.is_nested
            if operand.type.kind == "decimal":
                decimal_scale = None if operand.type.is_integer else operand.type.scale
        return cls(precision, records, nested, sequences, decimal_scale)


def holds_sequences(name: str, data: Any) -> bool:
    """Whether the data is a flat array or column of objects, some tuples, lists or arrays."""
    x = read_typed(name, data, rows=False).operand.array
    if x.ndim != 1:
        return False
    x = x.categories if isinstance(x, Coded) else x
    return isinstance(x, np.ndarray) and python_data.has_sequences(x.tolist())


def is_typed(data: Any) -> bool:
    """Whether `read_typed` is the way to read this data."""
    return has_dtype(data) or isinstance(data, bytearray)


def read_typed(name: str, data: Any, *, rows: bool, batch_dims: int = 0) -> ReadArgument:
    """Read a container that has a dtype. With `batch_dims`, it may hold a set for each batch.

    `rows` says that the call compares rows, so that a tuple in such a set is a row.
    """
    if type(data) is np.ndarray and not batch_dims:  # it has nothing but its dtype to ask about
        return ReadArgument(Operand.of(name, NUMPY, NUMPY.unwrap(data), type_of_dtype(data.dtype)))
    if containers.is_plain_series(data) and not batch_dims:
        return ReadArgument(read_series(name, data), units_of_series(name, data))
    data = containers.unlabelled(data)
    if frames.is_frame(data):
        return ReadArgument(frames.read_as_matrix(name, data), units_of(name, data))
    operand, masked = read_container(name, data)
    sets = ragged.sets_in_operand(operand, batch_dims) if batch_dims else None
    if sets is not None:
        members = _read_members(name, sets, ReadingHints(), rows=rows).operand
        members.type = replace(members.type, nullable=operand.type.nullable)
        operand = ragged.padded(members, sets, operand.shape)
    return ReadArgument(operand, units_of(name, data), masked=masked)


def read_untyped(
    name: str, data: Any, hints: ReadingHints, *, rows: bool, batch_dims: int = 0
) -> ReadArgument:
    """Read a Python scalar or collection. With `batch_dims`, it may hold a set for each batch.

    `rows` says that the call compares rows, so that a tuple in a set is a row.
    """
    batches = ragged.batches_of(data, batch_dims) if batch_dims else None
    if batches is not None:
        members = _read_members(name, batches.sets, hints, rows=rows)
        return members._replace(operand=ragged.padded(members.operand, batches.sets, batches.shape))
    if hints.records and isinstance(data, list) and data and containers.is_fits_row(data[0]):
        data = list(map(tuple, data))
    units: list[Unit] = []
    has_nulls = isinstance(data, ListWithNulls)
    if hints.decimal_scale is not None:
        data = python_data.with_decimals(data, hints.decimal_scale)
    is_list_of_keys = hints.sequences and isinstance(data, list) and not rows
    if (hints.nested or is_list_of_keys) and not batch_dims:
        array = python_data.as_items(name, data, units)
    elif hints.records and _is_sequence_of_tuples(data):
        array = object_array(data)
    else:
        array = python_data.as_array(name, data, hints.precision, units, rows=rows)
    operand = Operand.of(name, NUMPY, NUMPY.unwrap(array))
    operand.untyped = not array.size
    if array.dtype.kind in "Mm":  # the data held NumPy's scalars, which are typed times
        operand.type = type_of_dtype(array.dtype)
    if has_nulls:
        operand.type = operand.type.beside(NULLABLE)
    return ReadArgument(operand, tuple(units))


def _is_sequence_of_tuples(data: Any) -> bool:
    if not isinstance(data, (list, tuple)) or not data:
        return False
    return all(isinstance(item, tuple) for item in data)


def _read_members(name: str, sets: list[Any], hints: ReadingHints, *, rows: bool) -> ReadArgument:
    """Read the members of all sets, end to end."""
    members = ragged.members_of(name, sets, rows=rows)
    if has_dtype(members):
        return read_typed(name, members, rows=rows)
    return read_untyped(name, members, hints, rows=rows)


def rows_as_items(operand: Operand, axis: int | None, other_name: str) -> Operand:
    """Make each row of a matrix one object, to compare it with a column of lists or records."""
    if axis is None:
        raise TypeError(
            f"each value of {other_name} is a list or a record, and {operand.name} has shape "
            f"{operand.shape}, so its values are single cells; pass axis=0 to compare its rows"
        )
    rows = operand.as_rows(axis)
    row_shape = rows.row_shape or ()
    items = object_array(rows.array.reshape(*rows.shape, *row_shape))
    if not operand.context.has_lists:  # the rows of a MultiIndex equal only tuples
        items = object_array(map(tuple, items))
    return replace(rows, array=items, dtype=OBJECT, row_shape=None, cell_mask=None)
