"""Reads the arguments of one call together, since each may change what the others mean."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import NUMPY, Backend, library_of
from .._dtypes import Array, Number
from . import frames, python_data, reading
from .cached import CachedArgument, call_once, data_of, read_once, split_once
from .composite import Columns
from .containers import is_astropy_table
from .logical_type import PLAIN, LogicalType, common_type, type_of_dtype
from .names import check_column_order
from .operand import (
    PARTS,
    Operand,
    check_batch_dims,
    check_same_shapes,
    checked_axis,
)
from .reading import ReadArgument, ReadingHints, read_typed, read_untyped
from .stored_text import TextRule
from .units import Unit, check_units

_INTEGERS = (int, np.integer)
# By kind, the dtypes to try for a library that has none of 64 bits.
_NARROWER = {"i": np.int32, "u": np.uint32, "f": np.float32, "c": np.complex64}
_ROW_AXES = (0, -2)  # the two names of the axis that the rows of a matrix lie along


class ArgumentReader:
    """Makes operands of a call's arguments, and keeps what it learns for the call's results."""

    __slots__ = (
        "_foreign",
        "_precision",
        "_result_backend",
        "layout",
        "masked",
        "readings",
        "units",
    )

    def __init__(
        self, result_backend: Backend, foreign: Container[str], precision: Number | None
    ) -> None:
        self._result_backend = result_backend
        self._foreign = foreign  # the names of the arrays that are not NumPy's
        self._precision = precision  # of Python's floats, if no operand has floats
        self.masked: set[str] = set()  # the names of the masked arrays
        self.units: list[Unit] = []
        self.readings: dict[str, Any] = {}  # what the reading of cached arguments depended on
        self.layout: frames.FrameLayout | None = None  # of the rows of frames; None gives tuples

    def operands(
        self, arguments: dict[str, Any], axis: int | None, batch_dims: int
    ) -> list[Operand]:
        """Return an operand for each argument, in order."""
        # Plain arrays say nothing about one another, so each is read by itself.
        operands = []
        for name, data in arguments.items():
            if name in self._foreign:
                operands.append(self._foreign_operand(name, data_of(data)))
            elif type(data) is np.ndarray and data.dtype.kind != "O":
                operands.append(
                    Operand.of(name, NUMPY, NUMPY.unwrap(data), type_of_dtype(data.dtype))
                )
            else:
                return self._read_containers(arguments, axis, batch_dims)
        if axis is None and batch_dims == 0:
            return operands
        return _arranged(operands, axis, batch_dims)

    def _read_containers(
        self, arguments: dict[str, Any], axis: int | None, batch_dims: int
    ) -> list[Operand]:
        """Read arguments of which some are no plain arrays."""
        by_column = _has_key_of_columns(arguments, axis, batch_dims)
        frames_are_rows = by_column or (axis in _ROW_AXES and batch_dims == 0)
        if frames_are_rows:
            _check_column_order(arguments, frames_are_rows=True)
        if by_column:
            return self._read_by_column(arguments, axis, batch_dims)
        operands = self._read_together(arguments, axis, batch_dims)
        # Only a MultiIndex is left to check, and asking this first spares small calls.
        if not frames_are_rows and operands[0].context.has_records:
            _check_column_order(arguments, frames_are_rows=False)
        return operands

    def _foreign_operand(self, name: str, array: Array) -> Operand:
        backend = self._result_backend
        return Operand.of(name, backend.worker, backend.unwrap(array))

    def _read_together(
        self, arguments: dict[str, Any], axis: int | None, batch_dims: int
    ) -> list[Operand]:
        """Read arguments of which none is split into columns."""
        depth = int(batch_dims) if has_batches(batch_dims) else 0
        found = self._read_typed_first(arguments, depth, rows=axis is not None)
        operands = []
        types = []
        units: list[Unit] = []
        for name, (operand, own_units, masked) in found.items():
            operands.append(operand)
            if operand.type is not PLAIN:
                types.append(operand.type)
            units += own_units
            if masked:
                self.masked.add(name)
        if units:
            self.units += units
            check_units(units)
        context = common_type(*types)
        if context.encoded or context.padded:
            operands = self._with_text_alike(arguments, operands)
            context = common_type(*(operand.type for operand in operands))
        # A cached list may be the example of a growing set, whose other keys are objects.
        if context is not PLAIN and (self.readings or _depends_on_context(operands, context)):
            return _arranged_in_context(operands, context, axis, batch_dims)
        return _arranged(operands, axis, batch_dims)

    def _with_text_alike(self, arguments: dict[str, Any], operands: list[Operand]) -> list[Operand]:
        """Decode and strip the text of all operands, as the containers of some of them ask."""
        rule = TextRule.of(operands)
        if rule.changes_nothing:
            return operands
        alike = []
        for (name, argument), operand in zip(arguments.items(), operands, strict=True):
            # A lookup of a plain array is not cached, but its indexes depend on the rule too.
            self.readings[f"text of {name}"] = (name, rule)
            if not isinstance(argument, CachedArgument):
                alike.append(rule.applied(operand))
                continue
            key = (rule, id(operand))  # the argument keeps the operand alive
            if key not in argument.results:
                argument.results[key] = rule.applied(operand)
            alike.append(argument.results[key])
        return alike

    def _read_typed_first(
        self, arguments: dict[str, Any], depth: int, *, rows: bool
    ) -> dict[str, ReadArgument]:
        """Read the arguments that have a dtype, then Python's own data with the hints they give."""
        typed: dict[str, ReadArgument] = {}
        for name, argument in arguments.items():
            data = data_of(argument)
            if type(data) is list:  # the commonest untyped argument is spared the tests below
                continue
            if self._foreign and library_of(data) not in (None, "numpy"):
                typed[name] = ReadArgument(self._foreign_operand(name, data))
            elif reading.is_typed(data):
                typed[name] = read_once(read_typed, name, argument, rows=rows, batch_dims=depth)
        if len(typed) == len(arguments):
            return typed

        sequences = any(
            call_once(reading.holds_sequences, name, arguments[name])
            for name, found in typed.items()
            if found.operand.dtype.kind == "O" and _may_list_sequences(arguments)
        )
        operands = [found.operand for found in typed.values()]
        hints = ReadingHints.of(operands, self._precision, sequences=sequences)
        every: dict[str, ReadArgument] = {}
        for name, argument in arguments.items():
            if name in typed:
                every[name] = typed[name]
            elif isinstance(argument, CachedArgument):
                self.readings[name] = hints
                every[name] = read_once(
                    read_untyped, name, argument, hints=hints, rows=rows, batch_dims=depth
                )
            else:
                every[name] = read_untyped(name, argument, hints, rows=rows, batch_dims=depth)
        return every

    def _read_by_column(
        self, arguments: dict[str, Any], axis: int | None, batch_dims: int
    ) -> list[Operand]:
        """Read the first columns of all arguments together, then the second, and so on."""
        given = [data_of(argument) for argument in arguments.values()]
        joined = [data for data in given if isinstance(data, Columns)]
        fields = _first_struct_fields(given)
        if joined:
            count = len(joined[0].arrays)
        else:
            count = len(fields) if fields else next(filter(frames.is_frame, given)).shape[1]
            self.layout = frames.FrameLayout.of(given)
        if len(joined) < len(given):
            if axis is not None and axis not in _ROW_AXES:
                raise ValueError(f"beside columns, rows lie along axis 0, got axis={axis}")
            axis = None  # splitting into columns has already made each row one key
        self.readings["fields"] = fields

        split = {name: split_once(name, data, count, fields) for name, data in arguments.items()}
        by_column = []
        for number in range(count):
            column = {part_name(name, number): parts[number] for name, parts in split.items()}
            by_column.append(self._read_column(column, axis, batch_dims))
        by_argument = zip(*by_column, strict=True)
        return list(map(self._joined_parts, arguments, by_argument))

    def _read_column(
        self, column: dict[str, Any], axis: int | None, batch_dims: int
    ) -> list[Operand]:
        """Read one column of every argument."""
        operands = self._read_together(column, axis, batch_dims)
        if self.layout is None:
            return operands
        return [_one_value_per_row(operand) for operand in operands]

    def _joined_parts(self, name: str, parts: tuple[Operand, ...]) -> Operand:
        """Make one operand of an argument's columns. A key is masked if any of its columns is."""
        check_same_shapes("column", {part.name: part.shape for part in parts})
        masks = [part.mask for part in parts if part.mask is not None]
        if any(part.name in self.masked for part in parts):
            self.masked.add(name)
        b = next((part.backend for part in parts if part.backend is not NUMPY), NUMPY)
        parts = tuple(_with_mask_in_cells(_moved_to(b, part)) for part in parts)
        if masks and b is not NUMPY:
            raise TypeError(f"{name} has masked entries beside {b.name} arrays; fill them first")
        return Operand(
            name=name,
            backend=b,
            array=None,
            dtype=PARTS,
            shape=parts[0].shape,
            mask=np.any(masks, axis=0) if masks else None,
            parts=parts,
            is_ragged=parts[0].is_ragged,
        )


def _with_mask_in_cells(column: Operand) -> Operand:
    """Return a column of a key with no mask of its own, but with the cells that are masked."""
    cell_mask = column.cell_mask
    if cell_mask is None and column.mask is not None and not column.is_ragged:
        cell_mask = column.mask.reshape(column.array.shape)
    return replace(column, mask=None, cell_mask=cell_mask)


def _check_column_order(arguments: dict[str, Any], *, frames_are_rows: bool) -> None:
    if len(arguments) > 1:
        given = {name: data_of(argument) for name, argument in arguments.items()}
        check_column_order(given, frames_are_rows=frames_are_rows)


def _may_list_sequences(arguments: dict[str, Any]) -> bool:
    """Whether some argument is a list that holds tuples, lists or arrays."""
    return any(call_once(_lists_sequences, name, data) for name, data in arguments.items())


def _lists_sequences(name: str, data: Any) -> bool:
    return isinstance(data, list) and python_data.has_sequences(data)


def part_name(name: str, number: int) -> str:
    """Return what messages call one column of an argument."""
    return f"column {number} of {name}"


def has_batches(batch_dims: Any) -> bool:
    """Whether `batch_dims`, which nothing has checked yet, is a positive integer."""
    return isinstance(batch_dims, _INTEGERS) and bool(batch_dims > 0)


def _has_key_of_columns(arguments: dict[str, Any], axis: int | None, batch_dims: int) -> bool:
    """Whether the keys of some argument are several columns, each with its own dtype."""
    frames_are_rows = axis in _ROW_AXES and batch_dims == 0
    for name, argument in arguments.items():
        if isinstance(data_of(argument), Columns):
            return True
        if frames_are_rows and call_once(_is_mixed_frame, name, argument):
            return True
    if not frames_are_rows:
        return False
    given = list(map(data_of, arguments.values()))
    return any(map(frames.is_any_frame, given)) and any(map(_is_table_of_records, given))


def _is_table_of_records(data: Any) -> bool:
    is_array = isinstance(data, np.ndarray) and data.ndim == 1 and data.dtype.names is not None
    return is_array or is_astropy_table(data)


def _is_mixed_frame(name: str, data: Any) -> bool:
    """Whether the data is a Polars struct, or a frame that is no matrix of one dtype."""
    if frames.is_frame(data):
        return not frames.is_uniform(name, data)
    return frames.struct_fields(data) is not None


def _first_struct_fields(arguments: list[Any]) -> tuple[str, ...] | None:
    for data in arguments:
        if fields := frames.struct_fields(data):
            return fields
    return None


def _one_value_per_row(column: Operand) -> Operand:
    """Keep each row of a frame one key, also in a column that NumPy sees as a matrix."""
    if len(column.shape) <= 1:
        return column
    column = replace(column, context=replace(column.context, has_lists=True))
    return reading.rows_as_items(column, axis=0, other_name=column.name)


def _moved_to(b: Backend, part: Operand) -> Operand:
    """Move a plain column to the device of the others, in a dtype there that holds its values."""
    if part.backend is b:
        return part
    values = np.asarray(part.array)
    with np.errstate(all="ignore"):
        narrowed = values.astype(_NARROWER.get(values.dtype.kind, values.dtype))
        for candidate in (values, narrowed):
            dtype = NUMPY.dtype_of(candidate)
            if b.has(dtype) and np.array_equal(candidate, values, equal_nan=True):
                array = b.from_host(NUMPY.cast(candidate, dtype))
                return replace(part, backend=b, array=array, dtype=dtype)
    raise TypeError(
        f"{part.name} has dtype {part.dtype}, whose values {b.name} cannot hold beside the other "
        "columns; cast it, or number its values with unique(return_inverse=True)"
    )


def _depends_on_context(operands: list[Operand], context: LogicalType) -> bool:
    """Whether there are nulls or objects, which alone mean different things beside other data."""
    return context.nullable or any(operand.dtype.kind == "O" for operand in operands)


def _arranged_in_context(
    operands: list[Operand], context: LogicalType, axis: int | None, batch_dims: int
) -> list[Operand]:
    """Tell each operand the common type of all, and arrange them as `_arranged` does."""
    operands = [replace(operand, context=context) for operand in operands]
    if has_batches(batch_dims):
        return _arranged(operands, axis, batch_dims)
    if context.has_lists or context.has_records:
        nested = next(operand for operand in operands if operand.type.is_nested)
        operands = [
            reading.rows_as_items(operand, axis, nested.name) if _is_matrix(operand) else operand
            for operand in operands
        ]
    if axis is not None and context.nullable and all(len(o.shape) == 1 for o in operands):
        checked_axis(operands[0].name, axis, ndim=1)
        return operands  # a column's rows are its values
    return _arranged(operands, axis, batch_dims)


def _is_matrix(operand: Operand) -> bool:
    return len(operand.shape) > 1 and operand.dtype.kind not in "OV"


def _arranged(operands: list[Operand], axis: int | None, batch_dims: int) -> list[Operand]:
    """Check that the batches agree, and make each slice along `axis` one element."""
    if batch_dims != 0:
        check_batch_dims(batch_dims, **{operand.name: operand.shape for operand in operands})
    return operands if axis is None else _as_rows(operands, axis, batch_dims)


def _as_rows(operands: list[Operand], axis: int, batch_dims: int) -> list[Operand]:
    # An empty list stands for no rows, of whatever shape the other operand's rows have.
    is_empty_list = [o.untyped and len(o.shape) == batch_dims + 1 for o in operands]
    if any(is_empty_list) and not all(is_empty_list):
        rows = [
            operand.as_rows(batch_dims if is_empty else axis, batch_dims)
            for operand, is_empty in zip(operands, is_empty_list, strict=True)
        ]
        empty = is_empty_list.index(True)
        model = rows[is_empty_list.index(False)]
        array = np.empty((*rows[empty].shape, model.array.shape[-1]))
        rows[empty] = replace(rows[empty], array=array, row_shape=model.row_shape)
    else:
        rows = [operand.as_rows(axis, batch_dims) for operand in operands]
    check_same_shapes("row", {operand.name: operand.row_shape or () for operand in rows})
    return rows
