"""Any argument on the host as an operand, read in the light of those beside it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from .._backends import NUMPY
from .._dtypes import OBJECT, Number
from . import composite, containers, frames, python_data, ragged
from .containers import has_dtype
from .operand import Operand
from .packed import objects
from .units import Unit, units_of

R = TypeVar("R")


class ReadArgument(NamedTuple):
    operand: Operand
    masked: bool = False  # results that follow its elements are masked arrays
    units: tuple[Unit, ...] = ()


class ReadingHints(NamedTuple):
    """What Python's own data, which has no dtype, takes from the operands that have."""

    precision: Number | None = None  # floats are rounded to it
    records: bool = False  # in a sequence of tuples, each is one value
    nested: bool = False  # each item is one value, whatever it holds

    @classmethod
    def of(cls, typed: list[Operand], precision: Number | None) -> ReadingHints:
        records = nested = False
        for operand in reversed(typed):
            kind = operand.dtype.kind
            precision = operand.dtype.part if kind in "fc" else precision
            records |= kind == "V"
            nested |= is_nested(operand)
        return cls(precision, records, nested)


class CachedArgument:
    """An argument of many calls, which is read once for each way that it is needed."""

    def __init__(self, data: Any) -> None:
        self.data = data
        self.readings: dict[tuple[Any, ...], Any] = {}


def given(data: Any) -> Any:
    return data.data if isinstance(data, CachedArgument) else data


def once(function: Callable[..., R], name: str, data: Any, *options: Any) -> R:
    if not isinstance(data, CachedArgument):
        return function(name, data, *options)
    named, shared = (name, function, *options), (function, *options)
    if named not in data.readings:
        if shared not in data.readings:
            found: Any = function(name, data.data, *options)
            data.readings[shared] = (
                list(map(CachedArgument, found)) if function is composite.split else found
            )
        data.readings[named] = _renamed(data.readings[shared], name)
    return cast(R, data.readings[named])


def _renamed(found: Any, name: str) -> Any:
    if not isinstance(found, ReadArgument):
        return found
    units = tuple(unit._replace(name=name) for unit in found.units)
    return ReadArgument(replace(found.operand, name=name), found.masked, units)


def is_nested(operand: Operand) -> bool:
    return "lists" in operand.traits or "records" in operand.traits


def is_typed(data: Any) -> bool:
    return has_dtype(data) or isinstance(data, bytearray)


def typed(name: str, data: Any, rows: bool, batch_dims: int) -> ReadArgument:
    """A container that has a dtype. With `batch_dims`, it may hold a set for each batch."""
    if type(data) is np.ndarray and not batch_dims:  # it has nothing but its dtype to ask about
        return ReadArgument(
            Operand.of(name, NUMPY, NUMPY.unwrap(data), containers.traits_of(data.dtype))
        )
    data = containers.unlabelled(data)
    if frames.is_frame(data):
        return ReadArgument(frames.cells(name, data), False, units_of(name, data))
    operand, masked = containers.read(name, data)
    if batch_dims and (sets := ragged.batches_in(operand, batch_dims)) is not None:
        members = _members(name, sets, ReadingHints(), rows).operand
        members.traits |= operand.traits & {"nulls"}
        operand = ragged.padded(members, sets, operand.shape)
    return ReadArgument(operand, masked, units_of(name, data))


def untyped(name: str, data: Any, hints: ReadingHints, rows: bool, batch_dims: int) -> ReadArgument:
    """A Python scalar or collection. With `batch_dims`, it may hold a set for each batch."""
    if batch_dims and (batches := ragged.batches_of(data, batch_dims)) is not None:
        members = _members(name, batches[0], hints, rows)
        return members._replace(operand=ragged.padded(members.operand, *batches))
    units: list[Unit] = []
    if hints.nested and not batch_dims:
        array = python_data.to_items(name, data, units)
    elif hints.records and _holds_tuples(data):
        array = objects(data)
    else:
        array = python_data.to_numpy(name, data, hints.precision, rows, units)
    operand = Operand.of(name, NUMPY, NUMPY.unwrap(array))
    operand.untyped = not array.size
    if array.dtype.kind in "Mm":  # NumPy's scalars
        operand.traits = containers.traits_of(array.dtype)
    return ReadArgument(operand, False, tuple(units))


def _holds_tuples(data: Any) -> bool:
    return (
        isinstance(data, (list, tuple)) and bool(data) and all(isinstance(v, tuple) for v in data)
    )


def _members(name: str, sets: list[Any], hints: ReadingHints, rows: bool) -> ReadArgument:
    members = ragged.members_of(name, sets, rows)
    if has_dtype(members):
        return typed(name, members, rows, 0)
    return untyped(name, members, hints, rows, 0)


def rows_as_items(operand: Operand, axis: int | None, other: str) -> Operand:
    """A matrix beside a column of lists or tuples, with each of its rows as one object."""
    if axis is None:
        raise TypeError(
            f"each value of {other} is a list or a record, and {operand.name} has shape "
            f"{operand.shape}, so its values are single cells; pass axis=0 to compare its rows"
        )
    rows = operand.as_rows(axis)
    items = objects(rows.array.reshape(*rows.shape, *rows.row_shape or ()))
    return replace(rows, array=items, dtype=OBJECT, row_shape=None)
