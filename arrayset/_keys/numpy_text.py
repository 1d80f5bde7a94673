"""Strings and raw bytes."""

from __future__ import annotations

import numpy as np

from .._dtypes import DType


def convert(x: np.ndarray, target: DType) -> tuple[np.ndarray, np.ndarray | None]:
    """Change the width or the storage of strings; also return where nothing was cut."""
    y = x.astype(target)
    return y, None if target.kind == "T" or target.itemsize >= x.itemsize else y == x


def words(x: np.ndarray, *, ordered: bool) -> np.ndarray:
    """Fixed-width text as rows of code points or bytes."""
    unit = np.dtype(np.int32 if x.dtype.kind == "U" else np.int8)
    rows = np.ascontiguousarray(x).view(unit).reshape(len(x), x.itemsize // unit.itemsize)
    return rows ^ np.int8(-128) if ordered and unit.itemsize == 1 else rows


def is_missing(x: np.ndarray) -> np.ndarray | None:
    """Where a StringDType array holds its missing value, unless that is a string."""
    if isinstance(getattr(x.dtype, "na_object", ""), str):
        return None
    missing: np.ndarray = np.isnan(x.astype(np.dtypes.StringDType(na_object=np.nan), copy=False))
    return missing


def to_objects(x: np.ndarray) -> np.ndarray:
    """StringDType as Python strings, with NaN for the missing value."""
    objects, missing = x.astype(object), is_missing(x)
    if missing is not None:
        objects[missing] = np.nan
    return objects


def missing_has_no_order(dtype: DType) -> bool:
    """True where NumPy refuses to sort the missing value of a StringDType."""
    if dtype.kind != "T" or isinstance(getattr(dtype, "na_object", ""), str):
        return False
    return not np.isnan(np.array([dtype.na_object], dtype))[0]
