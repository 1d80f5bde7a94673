"""Arguments kept for later: copies that nothing else can change, and that mean the same."""

from __future__ import annotations

import copy
from collections.abc import Set
from typing import Any

import numpy as np

from .._backends import NUMPY, library_of
from .._dtypes import Number
from . import containers, frames, reading
from .call import Call
from .composite import Columns
from .containers import has_dtype
from .marked import marked
from .operand import Operand


def own_copy(data: Any, axis: int | None) -> Any:
    """An array where that says all there is to say; else the container, or nested lists."""
    if isinstance(data, Columns):
        return Columns(tuple(own_copy(array, None) for array in data.arrays))
    data = containers.unlabelled(data)
    if frames.is_frame(data):
        return _of_container(data)
    call = Call({"keys": data})
    (operand,) = call.operands
    if call.result_backend is not NUMPY:
        return call.result(call.b.copy(operand.array))
    if not reading.is_typed(data):
        return _of_python(call, data, axis)
    if containers.is_masked_type(data):
        return data.copy()
    has_nulls = "nulls" in operand.traits and operand.dtype.kind not in "biu"
    # Polars cannot pickle its objects.
    is_opaque = containers.is_polars(data) and str(data.dtype) == "Object"
    if call.has_unit or (has_nulls and not is_opaque):
        return _of_container(data)
    return np.array(_as_numpy(operand), subok=True)


def _of_container(data: Any) -> Any:
    # A copy by Polars may share a NumPy array's memory, which a gather does not.
    return data[np.arange(len(data))] if containers.is_polars(data) else copy.deepcopy(data)


def _of_python(call: Call, data: Any, axis: int | None) -> Any:
    (operand,) = call.operands
    # In a list, the tuples of a dict's view would be taken apart.
    if axis is None and isinstance(data, Set) and any(isinstance(key, tuple) for key in data):
        return operand.array
    # Floats, text and tuples are read in the light of each query, so they must stay Python's.
    is_plain = operand.dtype.kind in "biuMmV" and not call.has_unit
    if is_plain and (len(operand.shape) < 2 or axis is not None):
        return call.result(operand.array)
    return _nested_lists(data, len(operand.shape))


def _nested_lists(data: Any, depth: int) -> Any:
    if has_dtype(data) and not isinstance(data, np.generic):
        return own_copy(data, None) if library_of(data) in (None, "numpy") else np.array(data)
    if not depth:
        return data
    items = data if depth == 1 else (_nested_lists(item, depth - 1) for item in data)
    return tuple(items) if isinstance(data, tuple) else list(items)


def _as_numpy(operand: Operand) -> np.ndarray:
    array = NUMPY.wrap(np.asarray(operand.array))
    return array if operand.mask is None else np.ma.MaskedArray(array, operand.mask)


def to_numpy(name: str, data: Any, hints: Any, *, rows: bool) -> np.ndarray:
    """Plain data as the NumPy array that it stands for beside arrays of a dtype."""
    if reading.is_typed(data):
        operand = reading.typed(name, data, rows, 0).operand
        values = _as_numpy(operand).astype(NUMPY.native_dtype(operand.result_dtype), copy=False)
        # Integers and NumPy's text have no nulls to remember.
        return values if values.dtype.kind in "biuSU" else marked(values, operand.traits)
    precision: Number | None = hints.part if hints.kind in "fc" else None
    array = reading.untyped(name, data, reading.ReadingHints(precision, hints.kind == "V"), rows, 0)
    values = _as_numpy(array.operand)
    # Fixed-width text would make the NULs at the end of objects count for nothing.
    return values.astype(object) if hints.kind == "O" and values.dtype.kind in "SU" else values
