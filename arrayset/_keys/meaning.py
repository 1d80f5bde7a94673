"""What the containers of a call change about how its Python objects compare."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._backends import Backend
from .._dtypes import Array, object_array
from .._inputs import Coded, Column, LogicalType, Operand
from . import from_objects, objects
from .encoding import nan_mask
from .frozen import FINAL_TYPES, Freezer
from .instants import TIME_TYPES, as_moment
from .masks import either


def none_mask(x: np.ndarray) -> np.ndarray | None:
    """Flag where a flat object array holds None or pandas' NA. None if nowhere."""
    return objects.none_mask(x.tolist())


def missing_mask(b: Backend, x: Array, operand: Operand) -> Array:
    """Flag the missing among `x`, some elements or rows of `operand`: those with NaN or a null.

    The result may be None if there are none.
    """
    if isinstance(x, Column):
        return x.nulls
    if isinstance(x, Coded):
        by_category = missing_mask(b, x.categories, operand)
        return None if by_category is None else by_category[x.codes]
    nans = nan_mask(b, x, operand.dtype)
    if operand.dtype.kind != "O" or not operand.context.nullable:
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


def as_read(x: Any, context: LogicalType) -> np.ndarray:
    """Prepare objects to be converted.

    Beside a column, nulls become NaN. Beside NumPy's fixed-width text, trailing NULs are dropped.
    """
    flat = np.asarray(x).reshape(-1)
    nones = none_mask(flat) if context.nullable else None
    if nones is not None:
        flat = np.where(nones, np.nan, flat)
    return without_padding(flat, context).reshape(x.shape)


def without_padding(flat: np.ndarray, context: LogicalType) -> np.ndarray:
    """Drop the trailing NULs of objects, if the call has NumPy's fixed-width text."""
    if context.has_fixed_bytes:
        flat = from_objects.without_trailing_nuls(flat, "S")
    if context.has_fixed_strings:
        flat = from_objects.without_trailing_nuls(flat, "U")
    return flat


def as_compared(x: np.ndarray, context: LogicalType) -> np.ndarray:
    """Replace objects that stay objects by ones that are equal where their meanings are."""
    is_nested = context.is_nested
    if not (is_nested or context.has_times):
        return x
    values = x.reshape(-1).tolist()
    types = set(map(type, values))
    if is_nested and not types <= FINAL_TYPES:
        with objects.limited_depth():
            values = list(map(Freezer(typed_times=True, maps=context.has_maps).frozen, values))
    if context.has_times and any(issubclass(cls, TIME_TYPES) for cls in types):
        values = [as_moment(value) if isinstance(value, TIME_TYPES) else value for value in values]
    return object_array(values).reshape(x.shape)
