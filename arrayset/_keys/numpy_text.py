"""NumPy's own text: bytes (kind "S"), strings ("U"), StringDType ("T"), and raw bytes ("V")."""

from __future__ import annotations

import numpy as np

from .._dtypes import DType


def change_storage(x: np.ndarray, target: DType) -> tuple[np.ndarray, np.ndarray | None]:
    """Change the width or the storage of strings, and also return where nothing was cut."""
    y = x.astype(target)
    if target.kind == "T" or target.itemsize >= x.itemsize:
        return y, None
    return y, y == x


def fixed_width_words(x: np.ndarray, *, ordered: bool) -> np.ndarray:
    """Return fixed-width text as rows of code points or bytes."""
    unit = np.dtype(np.int32 if x.dtype.kind == "U" else np.int8)
    rows = np.ascontiguousarray(x).view(unit).reshape(len(x), x.itemsize // unit.itemsize)
    if ordered and unit.itemsize == 1:
        return rows ^ np.int8(-128)  # with the top bit flipped, signed bytes sort as unsigned ones
    return rows


def has_missing_value(dtype: DType) -> bool:
    """Whether this is a StringDType whose missing value is something other than a string."""
    return not isinstance(getattr(dtype, "na_object", ""), str)


def is_missing(x: np.ndarray) -> np.ndarray | None:
    """Flag where a StringDType array holds its missing value. None if that is a string."""
    if not has_missing_value(x.dtype):
        return None
    # `isnan` sees only a missing value that is NaN, and the cast makes it one.
    return np.isnan(x.astype(np.dtypes.StringDType(na_object=np.nan), copy=False))


def to_objects(x: np.ndarray) -> np.ndarray:
    """Return a StringDType array as Python strings, with NaN for the missing value."""
    objects = x.astype(object)
    missing = is_missing(x)
    if missing is not None:
        objects[missing] = np.nan
    return objects


def missing_has_no_order(dtype: DType) -> bool:
    """Whether this is a StringDType whose missing value NumPy refuses to sort."""
    if dtype.kind != "T" or not has_missing_value(dtype):
        return False
    return not np.isnan(np.array([dtype.na_object], dtype))[0]
