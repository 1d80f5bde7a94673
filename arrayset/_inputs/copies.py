"""Copies of arguments that are kept for later, which mean the same as the arguments did."""

from __future__ import annotations

import copy
from collections.abc import Set
from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import NUMPY, library_of
from .._dtypes import DType
from . import containers, frames, reading
from .call import Call
from .compaction import compacted
from .composite import Columns
from .containers import has_dtype
from .held import HeldColumn, HeldFrame
from .logical_type import type_of_dtype
from .marked import marked
from .operand import Operand
from .series import read_series
from .units import units_of, units_of_series


def own_copy(data: Any, axis: int | None) -> Any:
    """Return a copy of an argument that nothing else can change, and that is read as it is.

    The copy is an array where that loses no meaning; else it is what `held` gives, or nested lists.
    """
    if isinstance(data, Columns):
        return Columns(tuple(own_copy(array, axis=None) for array in data.arrays))
    data = containers.unlabelled(data)
    if frames.is_frame(data):
        return held(data)
    if containers.is_series(data):
        column = _held_column(data)
        is_plain = type(column.values) is np.ndarray and column.unit is None
        return column.values if is_plain and column.values.dtype.kind in "biu" else column
    call = Call({"keys": data})
    (operand,) = call.operands
    if not call.gives_numpy:
        return call.result(call.b.copy(operand.array))
    if not reading.is_typed(data):
        return _copy_python_data(call, data, axis)
    if containers.is_masked_array(data) or call.has_unit or needs_container(data, operand):
        return held(data)
    return np.array(_array_with_mask(operand), subok=True)


def held(data: Any) -> Any:
    """Return a copy of a column or a frame as it is read. Any other container keeps its class."""
    if not frames.is_frame(data):
        return _held_column(data) if containers.is_series(data) else copy.deepcopy(data)
    columns = list(map(_held_column, frames.columns_of(data)))
    is_uniform = frames.is_uniform("keys", data)
    layout = frames.FrameLayout.of([data])
    return HeldFrame(columns, frames.labels_of(data), tuple(data.shape), is_uniform, *layout)


def _held_column(data: Any) -> HeldColumn:
    values = compacted(read_series("keys", data).array)
    if isinstance(data, HeldColumn):
        return replace(data, values=values)
    has_levels = containers.is_pandas(data, "MultiIndex")
    typed = data.levels if has_levels else [data]
    return HeldColumn(
        values,
        by_polars=containers.is_polars(data),
        unit=next((found.unit for found in units_of_series("keys", data)), None),
        level_names=list(data.names) if has_levels else None,
        is_object=tuple(str(getattr(part, "dtype", None)) == "object" for part in typed),
    )


def needs_container(data: Any, operand: Operand) -> bool:
    """Whether a NumPy array of an operand's values would be read otherwise than its container."""
    # A column that is read as plain integers has no nulls.
    is_plain = operand.dtype.kind in "biu" or operand.type == type_of_dtype(operand.dtype)
    # astropy compares its columns by rules of its own, and masks each field of a record by itself.
    is_astropy = type(data).__module__.startswith("astropy.")
    return is_astropy or not is_plain


def _copy_python_data(call: Call, data: Any, axis: int | None) -> Any:
    (operand,) = call.operands
    # In a list, the tuples of a dict's view would be taken apart.
    if axis is None and isinstance(data, Set) and any(isinstance(key, tuple) for key in data):
        return operand.array
    # How floats, text and tuples are read depends on each query, so they must stay Python's.
    is_plain = operand.dtype.kind in "biuMmV" and not call.has_unit
    may_hold_tuples = len(operand.shape) > 1 and axis is None
    if is_plain and not may_hold_tuples:
        return call.result(operand.array)
    return _copy_nested_lists(data, depth=len(operand.shape))


def _copy_nested_lists(data: Any, depth: int) -> Any:
    """Copy the collections down to a depth. Tuples stay tuples, and others become lists."""
    if has_dtype(data) and not isinstance(data, np.generic):
        return _copy_item(data)
    if depth == 0:
        return data
    items = data if depth == 1 else (_copy_nested_lists(item, depth - 1) for item in data)
    return tuple(items) if isinstance(data, tuple) else list(items)


def _copy_item(item: Any) -> Any:
    """Copy an array or a column that stands in a list, where only its values and unit count."""
    if library_of(item) not in (None, "numpy"):
        return np.array(item)
    if not containers.is_series(item):
        return own_copy(item, axis=None)
    if units_of("keys", item):
        return copy.deepcopy(item)
    return np.asarray(read_series("keys", item).array).copy()


def _array_with_mask(operand: Operand) -> np.ndarray:
    array = NUMPY.wrap(np.asarray(operand.array))
    mask = operand.mask if operand.cell_mask is None else operand.cell_mask
    return array if mask is None else np.ma.MaskedArray(array, mask)


def to_numpy(name: str, data: Any, other_dtype: DType, *, rows: bool) -> np.ndarray:
    """Return the NumPy array that data on the host stands for, beside arrays of `other_dtype`."""
    if reading.is_typed(data):
        operand = reading.read_typed(name, data, rows=rows).operand
        values = _array_with_mask(operand)
        values = values.astype(NUMPY.native_dtype(operand.result_dtype), copy=False)
        # Integers and NumPy's text have no nulls to remember.
        return values if values.dtype.kind in "biuSU" else marked(values, operand.type)
    hints = reading.ReadingHints(
        precision=other_dtype.part if other_dtype.kind in "fc" else None,
        records=other_dtype.kind == "V",
    )
    values = _array_with_mask(reading.read_untyped(name, data, hints, rows=rows).operand)
    if other_dtype.kind == "O" and values.dtype.kind in "SU":
        # Fixed-width text would make the NULs at the end of objects count for nothing.
        return values.astype(object)
    return values
