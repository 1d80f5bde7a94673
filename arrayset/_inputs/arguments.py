"""The arguments of one call, read together: each may change how the others are understood."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import NUMPY, Backend, library_of
from .._dtypes import Number
from . import composite, frames, reading
from .composite import Columns
from .containers import traits_of
from .operand import NO_TRAITS, PARTS, Operand, check_batch_dims, check_same, checked_axis
from .reading import CachedArgument, ReadArgument, ReadingHints, given, once
from .units import Unit, check_units

_INTEGERS = (int, np.integer)
_NARROWER = {"i": np.int32, "u": np.uint32, "f": np.float32, "c": np.complex64}


class ArgumentReader:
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
        self._result_backend, self._foreign, self._precision = result_backend, foreign, precision
        self.masked: set[str] = set()
        self.units: list[Unit] = []
        self.readings: dict[str, Any] = {}  # how reusable arguments were read
        self.layout: frames.FrameLayout | None = None  # of the rows of frames; None gives tuples

    def operands(
        self, arguments: dict[str, Any], axis: int | None, batch_dims: int
    ) -> list[Operand]:
        operands, result_backend = [], self._result_backend
        for name, data in arguments.items():  # plain arrays say nothing about one another
            if name in self._foreign:
                operands.append(
                    Operand.of(name, result_backend.worker, result_backend.unwrap(given(data)))
                )
            elif type(data) is np.ndarray and data.dtype.kind != "O":
                operands.append(Operand.of(name, NUMPY, NUMPY.unwrap(data), traits_of(data.dtype)))
            else:
                break
        else:
            plain = axis is None and batch_dims == 0
            return operands if plain else _arranged(operands, axis, batch_dims)
        for name, data in arguments.items():
            if isinstance(given(data), Columns) or (
                axis in (0, -2) and batch_dims == 0 and once(_is_mixed_frame, name, data)
            ):
                return self._by_column(arguments, axis, batch_dims)
        return self._whole(arguments, axis, batch_dims)

    def _whole(self, arguments: dict[str, Any], axis: int | None, batch_dims: int) -> list[Operand]:
        rows, depth = axis is not None, int(batch_dims) if has_batches(batch_dims) else 0
        readings: dict[str, ReadArgument] = {}
        for name, data in arguments.items():
            if type(array := given(data)) is list:
                continue
            if self._foreign and library_of(array) not in (None, "numpy"):
                result_backend = self._result_backend
                readings[name] = ReadArgument(
                    Operand.of(name, result_backend.worker, result_backend.unwrap(array))
                )
            elif reading.is_typed(array):
                readings[name] = once(reading.typed, name, data, rows, depth)
        if len(readings) < len(arguments):
            hints = ReadingHints.of([found.operand for found in readings.values()], self._precision)
            for name, data in arguments.items():
                if isinstance(data, CachedArgument) and name not in readings:
                    self.readings[name] = hints
            readings = {
                name: readings.get(name) or once(reading.untyped, name, data, hints, rows, depth)
                for name, data in arguments.items()
            }
        units: list[Unit] = []
        operands, context = [], NO_TRAITS
        for name, (operand, masked, own_units) in readings.items():
            operands.append(operand)
            context |= operand.traits
            units += own_units
            if masked:
                self.masked.add(name)
        if units:
            self.units += units
            check_units(units)
        # Only nulls and objects are read differently for what is beside them.
        if not context or not ("nulls" in context or any(o.dtype.kind == "O" for o in operands)):
            return _arranged(operands, axis, batch_dims)
        operands = [replace(operand, context=context) for operand in operands]
        if not depth and (nested := next(filter(reading.is_nested, operands), None)):
            operands = [
                reading.rows_as_items(o, axis, nested.name) if _is_matrix(o) else o
                for o in operands
            ]
        if rows and "nulls" in context and not depth and all(len(o.shape) == 1 for o in operands):
            checked_axis(operands[0].name, axis, 1)  # type: ignore[arg-type]
            return operands  # a column's rows are its values
        return _arranged(operands, axis, batch_dims)

    def _by_column(
        self, arguments: dict[str, Any], axis: int | None, batch_dims: int
    ) -> list[Operand]:
        """The first columns of all arguments meet, then the second, and so on."""
        held = list(map(given, arguments.values()))
        joined = [data for data in held if isinstance(data, Columns)]
        fields = next(filter(None, map(frames.struct_fields, held)), None)
        if joined:
            count = len(joined[0].arrays)
        else:
            count = len(fields) if fields else next(filter(frames.is_frame, held)).shape[1]
            self.layout = frames.FrameLayout.of(held)
        if len(joined) < len(held):
            if axis not in (None, 0, -2):
                raise ValueError(f"beside columns, rows lie along axis 0, got axis={axis}")
            axis = None
        self.readings["fields"] = fields
        parts = {n: once(composite.split, n, data, count, fields) for n, data in arguments.items()}
        met = [
            self._column({part_name(n, i): parts[n][i] for n in parts}, axis, batch_dims)
            for i in range(count)
        ]
        return list(map(self._composite, arguments, zip(*met, strict=True)))

    def _column(self, parts: dict[str, Any], axis: int | None, batch_dims: int) -> list[Operand]:
        operands = self._whole(parts, axis, batch_dims)
        if self.layout is None:
            return operands
        # Each row of a frame is one key, also in a column that NumPy sees as a matrix.
        return [
            reading.rows_as_items(replace(o, context=o.context | {"lists"}), 0, o.name)
            if len(o.shape) > 1
            else o
            for o in operands
        ]

    def _composite(self, name: str, parts: tuple[Operand, ...]) -> Operand:
        check_same("column", {part.name: part.shape for part in parts})
        masks = [part.mask for part in parts if part.mask is not None]
        if any(part.name in self.masked for part in parts):
            self.masked.add(name)
        b = next((part.backend for part in parts if part.backend is not NUMPY), NUMPY)
        parts = tuple(replace(_held_by(b, part), mask=None) for part in parts)
        if masks and b is not NUMPY:
            raise TypeError(f"{name} has masked entries beside {b.name} arrays; fill them first")
        return Operand(
            name,
            b,
            None,
            PARTS,
            parts[0].shape,
            np.any(masks, axis=0) if masks else None,
            parts=parts,
            traits=parts[0].traits & {"ragged"},
        )


def part_name(name: str, number: int) -> str:
    return f"column {number} of {name}"


def has_batches(batch_dims: Any) -> bool:
    return isinstance(batch_dims, _INTEGERS) and bool(batch_dims > 0)


def _is_mixed_frame(name: str, data: Any) -> bool:
    if frames.is_frame(data):
        return not frames.is_uniform(name, data)
    return frames.struct_fields(data) is not None


def _is_matrix(operand: Operand) -> bool:
    return len(operand.shape) > 1 and operand.dtype.kind not in "OV"


def _held_by(b: Backend, part: Operand) -> Operand:
    """A plain column on the device of the others, in a dtype there that holds it."""
    if part.backend is b:
        return part
    values = np.asarray(part.array)
    with np.errstate(all="ignore"):
        for array in (values, values.astype(_NARROWER.get(values.dtype.kind, values.dtype))):
            if b.has(dtype := NUMPY.dtype_of(array)) and np.array_equal(array, values, True):
                array = b.from_host(NUMPY.cast(array, dtype))
                return replace(part, backend=b, array=array, dtype=dtype)
    raise TypeError(
        f"{part.name} has dtype {part.dtype}, whose values {b.name} cannot hold beside the other "
        "columns; cast it, or number its values with unique(return_inverse=True)"
    )


def _arranged(operands: list[Operand], axis: int | None, batch_dims: int) -> list[Operand]:
    if batch_dims != 0:
        check_batch_dims(batch_dims, **{o.name: o.shape for o in operands})
    return operands if axis is None else _as_rows(operands, axis, batch_dims)


def _as_rows(operands: list[Operand], axis: int, batch_dims: int) -> list[Operand]:
    # An empty list is no rows of whatever shape the other operand's have.
    blank = [o.untyped and len(o.shape) == batch_dims + 1 for o in operands]
    rows = [
        o.as_rows(batch_dims if empty and not all(blank) else axis, batch_dims)
        for o, empty in zip(operands, blank, strict=True)
    ]
    if any(blank) and not all(blank):
        empty, model = rows[blank.index(True)], rows[blank.index(False)]
        array = np.empty((*empty.shape, model.array.shape[-1]))
        rows[blank.index(True)] = replace(empty, array=array, row_shape=model.row_shape)
    check_same("row", {o.name: o.row_shape or () for o in rows})
    return rows
