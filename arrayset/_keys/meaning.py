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

_TIMES = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)


class _Gap:
    """A null or NaN inside a list or record: a value like any other, which sorts last."""

    def __lt__(self, other: Any) -> bool:
        return False

    def __gt__(self, other: Any) -> bool:
        return other is not self


_GAP = _Gap()


def _null_types() -> set[type]:
    pandas = sys.modules.get("pandas")
    return {type(None)} if pandas is None else {type(None), type(pandas.NA)}


def none_mask(x: np.ndarray) -> np.ndarray | None:
    """Where a flat object array holds None or pandas' NA."""
    kinds, nulls = list(map(type, x.tolist())), _null_types()
    if nulls.isdisjoint(kinds):
        return None
    return np.fromiter(map(nulls.__contains__, kinds), bool, len(kinds))


def gaps(b: Backend, x: Array, operand: Operand) -> Array:
    """Where some of an operand's elements or rows hold NaN or a null. None if nowhere."""
    if isinstance(x, (Nullable, Text)):
        return x.nulls
    if isinstance(x, Coded):
        found = gaps(b, x.categories, operand)
        return None if found is None else found[x.codes]
    found = nan_mask(b, x, operand.dtype)
    if operand.dtype.kind != "O" or "nulls" not in operand.context:
        return found
    nones = none_mask(x.reshape(-1))
    return either(found, None if nones is None else nones.reshape(len(x), -1).any(axis=1))


def missing_elements(b: Backend, operand: Operand) -> Array:
    """Flat flags for the elements with NaN or a null in any part. None if there can be none."""
    if not operand.parts:
        return None if operand.dtype.kind in "biuSU" else gaps(b, operand.flat(), operand)
    found = None
    for part in operand.parts:
        found = either(found, missing_elements(b, part))
    return found


def as_read(x: Any, context: Traits) -> np.ndarray:
    """Objects, before they are converted: nulls are NaN, and NULs go that NumPy's text drops."""
    flat = np.asarray(x).reshape(-1)
    if "nulls" in context and (nones := none_mask(flat)) is not None:
        flat = np.where(nones, np.nan, flat)
    for kind in sorted(context & {"S", "U"}):
        flat = from_objects.without_trailing_nuls(flat, kind)
    return flat.reshape(x.shape)


def as_compared(x: np.ndarray, context: Traits) -> np.ndarray:
    """Objects that stay objects, as ones that are equal where their meanings are."""
    values = x.reshape(-1).tolist()
    if not context.isdisjoint({"lists", "records"}):
        nulls = _null_types()
        with objects.limited_depth():
            values = [_frozen(v, nulls) if _is_nested(v) else v for v in values]
    elif "times" in context and any(issubclass(kind, _TIMES) for kind in set(map(type, values))):
        values = list(map(as_moment, values))
    else:
        return x
    return objects.from_values(values).reshape(x.shape)


def _is_nested(value: Any) -> bool:
    return isinstance(value, (list, tuple, Mapping, np.ndarray))


def _frozen(value: Any, nulls: set[type]) -> Any:
    """Lists, tuples and arrays are alike, and the order of a dict's fields does not count."""
    if type(value) in (int, str):
        return value
    if isinstance(value, np.ndarray):
        value = list(value) if value.dtype.kind in "Mm" else value.tolist()
    if isinstance(value, (list, tuple)):
        return tuple(_frozen(item, nulls) for item in value)
    if isinstance(value, Mapping):
        return tuple((key, _frozen(value[key], nulls)) for key in sorted(value, key=str))
    if type(value) in nulls or objects.is_nan(value):
        return _GAP
    return as_moment(objects.as_python(value))
