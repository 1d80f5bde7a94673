"""Exact conversion of any dtype to any other: the one rule behind mixed operands."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._backends import Backend
from .._dtypes import OBJECT, Array, DType, Number
from . import floats, from_objects, numbers, numpy_text, objects, times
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
        return _convert_on_host(b, x, source, target)


def _convert_on_host(b: Backend, x: Any, source: DType, target: DType) -> tuple[Array, Array]:
    if source.kind == target.kind and source == target:
        return x, None
    if target.kind == "O":
        return _to_objects(b, x, source), None
    if source.kind == "O":
        return _from_objects(b, x, target)
    if source.kind + target.kind in ("SS", "UU", "UT"):
        return numpy_text.convert(x, target)
    if "T" in (source.kind, target.kind):  # its missing value is a NaN
        return _from_objects(b, _to_objects(b, x, source), target)
    if source.kind + target.kind in ("MM", "mm"):
        return times.convert(x, target)
    if source.kind + target.kind == "VV" and source.names and target.names:
        if set(source.names) != set(target.names):
            raise TypeError(
                f"records with fields {source.names} cannot be compared with records with "
                f"fields {target.names}; select or rename fields so that they agree"
            )
        return _to_records(b, [x[name] for name in target.names], target)
    return b.full(x.shape, 0, target), np.zeros(x.shape, bool)  # no value is of both kinds


def _to_objects(b: Backend, x: Any, source: DType) -> np.ndarray:
    if source is Number.bfloat16:
        x = floats.widen_bfloat16(b, x)
    if source.kind in "Mm":  # astype would turn nanoseconds into ints
        return objects.from_values(x)
    return numpy_text.to_objects(x) if source.kind == "T" else x.astype(object)


def _from_objects(b: Backend, x: np.ndarray, target: DType) -> tuple[Array, Array]:
    if isinstance(target, Number):
        wide, held = from_objects.to_numbers(x, target)
        y, exact = numbers.convert(b, wide, b.dtype_of(wide), target)
        return y, both(held, exact)
    if target.kind in "Mm":
        return from_objects.to_times(x, target)
    if not target.names:
        return from_objects.to_strings(x, target)
    width = len(target.names)
    rows = [_as_record(value, target.names) for value in x]
    fits = np.fromiter((isinstance(row, tuple) and len(row) == width for row in rows), bool)
    fields = [
        objects.from_values(
            row[field] if fit else None for row, fit in zip(rows, fits, strict=True)
        )
        for field in range(width)
    ]
    y, exact = _to_records(b, fields, target)
    return y, exact & fits


def _as_record(value: Any, names: tuple[str, ...]) -> Any:
    if isinstance(value, dict) and value.keys() == set(names):
        return tuple(value[name] for name in names)
    return value.item() if isinstance(value, np.void) else value


def _to_records(b: Backend, fields: list[np.ndarray], target: DType) -> tuple[Array, Array]:
    count = len(fields[0])
    y, exact = np.zeros(count, target), np.ones(count, bool)
    for name, field in zip(target.names, fields, strict=True):
        if field.shape != y[name].shape:
            return y, np.zeros(count, bool)
        if field.dtype == OBJECT and field.ndim == 1 and target[name].kind in "SU":
            field = from_objects.without_trailing_nuls(field, target[name].kind)
        y[name], held = convert(b, field, b.dtype_of(field), b.dtype_of(y[name]))
        if held is not None:
            exact &= held.all(axis=tuple(range(1, held.ndim)))
    return y, exact


def comparison_dtype(preferred: DType, other: DType) -> DType:
    """The dtype in which two operands meet: `preferred`, unless that would lose matches."""
    if preferred.kind == "O":  # as objects, times, records and longdoubles do not compare exactly
        is_long = other.kind in "fc" and other.part is Number.longdouble
        return other if is_long or other.kind in "MmV" else OBJECT
    if preferred.kind in "Mm" and other.kind == preferred.kind:
        return other if np.datetime_data(preferred)[0] == "generic" else preferred
    return preferred
