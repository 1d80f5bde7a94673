"""What the containers of a call change about how its Python objects compare."""

from __future__ import annotations

import datetime
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._backends import Backend
from .._dtypes import Array
from .._inputs import Coded, Nullable, Operand, Text, Traits
from . import from_objects, objects
from .encoding import nan_mask
from .instants import as_moment
from .masks import either

_TIME_TYPES = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)


class _NestedNull:
    """A null or NaN inside a list or record: a value like any other, which sorts last."""

    def __lt__(self, other: Any) -> bool:
        return False

    def __gt__(self, other: Any) -> bool:
        return other is not self


_NESTED_NULL = _NestedNull()


def _null_types() -> set[type]:
    pandas = sys.modules.get("pandas")  # there is no NA unless pandas has been imported
    return {type(None)} if pandas is None else {type(None), type(pandas.NA)}


def none_mask(x: np.ndarray) -> np.ndarray | None:
    """Flag where a flat object array holds None or pandas' NA. None if nowhere."""
    types = list(map(type, x.tolist()))
    null_types = _null_types()
    if null_types.isdisjoint(types):
        return None
    return np.fromiter(map(null_types.__contains__, types), bool, len(types))


def missing_mask(b: Backend, x: Array, operand: Operand) -> Array:
    """Flag the missing among `x`, some elements or rows of `operand`: those with NaN or a null.

    The result may be None if there are none.
    """
    if isinstance(x, (Nullable, Text)):
        return x.nulls
    if isinstance(x, Coded):
        by_category = missing_mask(b, x.categories, operand)
        return None if by_category is None else by_category[x.codes]
    nans = nan_mask(b, x, operand.dtype)
    if operand.dtype.kind != "O" or "nulls" not in operand.context:
        return nans
    nones = none_mask(x.reshape(-1))
    if nones is None:
        return nans
    return either(nans, nones.reshape(len(x), -1).any(axis=1))


def missing_elements(b: Backend, operand: Operand) -> Array:
    """Flag, along one axis, the elements with NaN or a null in any part.

    The result may be None if there are none.
    """
    if operand.parts:
        missing = None
        for part in operand.parts:
            missing = either(missing, missing_elements(b, part))
        return missing
    if operand.dtype.kind in "biuSU":
        return None
    return missing_mask(b, operand.flat(), operand)


def as_read(x: Any, context: Traits) -> np.ndarray:
    """Prepare objects to be converted.

    Beside a column, nulls become NaN. Beside NumPy's fixed-width text, trailing NULs are dropped.
    """
    flat = np.asarray(x).reshape(-1)
    nones = none_mask(flat) if "nulls" in context else None
    if nones is not None:
        flat = np.where(nones, np.nan, flat)
    for kind in ("S", "U"):
        if kind in context:
            flat = from_objects.without_trailing_nuls(flat, kind)
    return flat.reshape(x.shape)


def as_compared(x: np.ndarray, context: Traits) -> np.ndarray:
    """Replace objects that stay objects by ones that are equal where their meanings are."""
    values = x.reshape(-1).tolist()
    if "lists" in context or "records" in context:
        null_types = _null_types()
        with objects.limited_depth():
            values = [
                _as_tuples(value, null_types) if _is_nested(value) else value for value in values
            ]
    elif "times" in context and _has_times(values):
        values = list(map(as_moment, values))
    else:
        return x
    return objects.from_values(values).reshape(x.shape)


def _has_times(values: list[Any]) -> bool:
    return any(issubclass(cls, _TIME_TYPES) for cls in set(map(type, values)))


def _is_nested(value: Any) -> bool:
    return isinstance(value, (list, tuple, Mapping, np.ndarray))


def _as_tuples(value: Any, null_types: set[type]) -> Any:
    """Return a nested value as nested tuples.

    Lists, tuples and arrays become alike, and the order of a dict's fields does not count.
    """
    if type(value) in (int, str):  # the commonest items skip the checks below
        return value
    if isinstance(value, np.ndarray):
        # `tolist` would turn nanoseconds into ints.
        value = list(value) if value.dtype.kind in "Mm" else value.tolist()
    if isinstance(value, (list, tuple)):
        return tuple(_as_tuples(item, null_types) for item in value)
    if isinstance(value, Mapping):
        return tuple((key, _as_tuples(value[key], null_types)) for key in sorted(value, key=str))
    if type(value) in null_types or objects.is_nan(value):
        return _NESTED_NULL
    return as_moment(objects.as_python(value))
