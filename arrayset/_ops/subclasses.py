"""Gives a result the subclass of NumPy's array that its values came in."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._dtypes import Array
from .._inputs.containers import is_fits_table
from .membership import IndexOfRequest, index_of


def in_class_of(values: Any, ar: Any) -> Any:
    """Return elements of `ar` in its class, which may hold their unit or convert their fields."""
    if not isinstance(values, np.ndarray):
        return values
    return _as_fits_table(values, ar) if is_fits_table(ar) else _as_subclass(values, ar)


def _as_fits_table(values: np.ndarray, table: Any) -> Array:
    """Return records as rows of their FITS table, whose class converts fields from stored ones."""
    stored = np.asarray(table)
    native = stored.dtype.newbyteorder("=")
    if values.dtype.descr == native.descr:
        return _as_subclass(values, table)
    positions = index_of(IndexOfRequest(equal_nan=True), values, table)
    if (positions < 0).any():  # padding, which has no stored form
        return values.view(np.recarray)
    return table[positions]


def _as_subclass(values: Array, ar: Any) -> Array:
    """Give the values the class of `ar`, if that is a subclass of NumPy's array."""
    if hasattr(type(ar), "from_unmasked") and np.ma.isMA(values):  # astropy's masked arrays
        return ar.from_unmasked(_as_subclass(values.data, ar.unmasked), values.mask)
    if type(ar) is np.ndarray or not isinstance(ar, np.ndarray):
        return values
    if isinstance(ar, np.ma.MaskedArray):
        with np.errstate(over="ignore"):  # the default fill value is too large for float16
            values.fill_value = ar.fill_value
        return values
    if isinstance(ar, np.matrix):  # it cannot have one axis
        return values
    context, return_scalar = None, False  # NumPy takes these by position only
    return ar.__array_wrap__(values, context, return_scalar)
