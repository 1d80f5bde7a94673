"""Exact conversion of any dtype to any other: the one rule behind mixed operands.

Each conversion returns the new values and `exact`, a mask of those that equal the old ones.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from .._backends import Backend
from .._dtypes import OBJECT, Array, DType, Number, object_array
from . import floats, from_objects, numbers, numpy_text, times
from .masks import both


def convert(b: Backend, x: Array, source: DType, target: DType) -> tuple[Array, Array]:
    """Return `x` as `target`, and where it kept its value (None: everywhere).

    NaN counts as kept if `target` has one. What was not kept holds an arbitrary value.
    """
    x = b.in_native_order(x, source)
    if source is target:
        return x, None
    if x.ndim != 1:
        y, exact = convert(b, b.reshape(x, (-1,)), source, target)
        return b.reshape(y, x.shape), None if exact is None else b.reshape(exact, x.shape)
    with np.errstate(all="ignore"):
        if isinstance(source, Number) and isinstance(target, Number):
            return numbers.convert(b, x, source, target)
        return _convert_non_numbers(b, x, source, target)


def _convert_non_numbers(b: Backend, x: Any, source: DType, target: DType) -> tuple[Array, Array]:
    """Convert a flat array from or to text, times, records or objects."""
    if source.kind == target.kind and source == target:
        return x, None
    if target.kind == "O":
        return _to_objects(b, x, source), None
    if source.kind == "O":
        return _from_objects(b, x, target)

    kinds = (source.kind, target.kind)
    if kinds in (("S", "S"), ("U", "U"), ("U", "T")):
        return numpy_text.change_storage(x, target)
    if "T" in kinds:  # StringDType's missing value is a NaN, which other dtypes may hold too
        return _from_objects(b, _to_objects(b, x, source), target)
    if kinds in (("M", "M"), ("m", "m")):
        return times.change_unit(x, target)
    if kinds == ("V", "V") and source.names and target.names:
        if set(source.names) != set(target.names):
            raise TypeError(
                f"records with fields {source.names} cannot be compared with records with "
                f"fields {target.names}; select or rename fields so that they agree"
            )
        return _fields_to_records(b, [x[name] for name in target.names], target)
    return b.full(x.shape, 0, target), np.zeros(x.shape, bool)  # no value is of both kinds


def _to_objects(b: Backend, x: Any, source: DType) -> np.ndarray:
    if source is Number.bfloat16:
        x = floats.widen_bfloat16(b, x)
    if source.kind in "Mm":  # astype would turn nanoseconds into ints
        return object_array(x)
    if source.kind == "T":
        return numpy_text.to_objects(x)
    return x.astype(object)


def _from_objects(b: Backend, x: np.ndarray, target: DType) -> tuple[Array, Array]:
    if isinstance(target, Number):
        wide, exact_as_wide = from_objects.to_numbers(x, target)
        y, exact = numbers.convert(b, wide, b.dtype_of(wide), target)
        return y, both(exact_as_wide, exact)
    if target.kind in "Mm":
        return from_objects.to_times(x, target)
    if target.names:
        return _objects_to_records(b, x, target)
    return from_objects.to_strings(x, target)


def _objects_to_records(b: Backend, x: np.ndarray, target: DType) -> tuple[Array, Array]:
    """Convert the tuples, dicts and NumPy records that have a value for each field of `target`."""
    field_count = len(target.names)
    rows = [_as_tuple(value, target.names) for value in x]
    fits = np.fromiter((isinstance(row, tuple) and len(row) == field_count for row in rows), bool)
    fields = []
    for field in range(field_count):
        values = (row[field] if fit else None for row, fit in zip(rows, fits, strict=True))
        fields.append(object_array(values))
    y, exact = _fields_to_records(b, fields, target)
    return y, exact & fits


def _as_tuple(value: Any, names: tuple[str, ...]) -> Any:
    """Return a NumPy record, or a dict with just these keys, as a tuple; anything else as it is."""
    if isinstance(value, dict) and value.keys() == set(names):
        return tuple(value[name] for name in names)
    return value.item() if isinstance(value, np.void) else value


def _fields_to_records(b: Backend, fields: list[np.ndarray], target: DType) -> tuple[Array, Array]:
    """Build records from one array for each field. A record is exact if all its fields are."""
    count = len(fields[0])
    y = np.zeros(count, target)
    exact = np.ones(count, bool)
    for name, field in zip(target.names, fields, strict=True):
        if field.shape != y[name].shape:
            return y, np.zeros(count, bool)
        if field.dtype == OBJECT and field.ndim == 1 and target[name].kind in "SU":
            field = from_objects.without_trailing_nuls(field, target[name].kind)
        y[name], field_exact = convert(b, field, b.dtype_of(field), b.dtype_of(y[name]))
        if field_exact is not None:
            subarray_axes = tuple(range(1, field_exact.ndim))
            exact &= field_exact.all(axis=subarray_axes)
    return y, exact


def comparison_dtype(preferred: DType, other: DType) -> DType:
    """Return the dtype in which two operands meet: `preferred`, unless that would lose matches."""
    if preferred.kind == "O":
        # Times, records and longdoubles do not compare exactly once they are objects.
        is_longdouble = other.kind in "fc" and other.part is Number.longdouble
        return other if is_longdouble or other.kind in "MmV" else OBJECT
    if preferred.kind in "Mm" and other.kind == preferred.kind:
        unit, _ = np.datetime_data(preferred)
        return other if unit == "generic" else preferred
    return preferred
