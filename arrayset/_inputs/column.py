"""A column: values as their library stores them, nulls, and a type that says what they mean."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._dtypes import OBJECT, object_array
from .coded import Coded
from .logical_type import NULLABLE, PLAIN, LogicalType, common_type, type_of_dtype
from .packed import Packed
from .times import LEAST_TICKS, as_numpy_times

_EXACT_IN_FLOATS = 2**53  # no integer below this size shares its float64 with another
_FIRST_FEW = 256  # values that are looked at before a pass over all

NUMBER = LogicalType("number")
TIME = LogicalType("time", as_numpy_times, has_times=True)


@dataclass(eq=False)
class Column(Packed):
    """Stored values, their nulls and their type.

    It stands for the array of `dtype` that its library gives NumPy, with `null` at its nulls.
    """

    values: Any  # arbitrary at nulls
    type: LogicalType
    nulls: np.ndarray | None = None
    dtype: np.dtype[Any] = OBJECT
    null: Any = None

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, where: Any) -> Column:
        nulls = None if self.nulls is None else self.nulls[where]
        return Column(self.values[where], self.type, nulls, self.dtype, self.null)

    def unpack(self) -> np.ndarray:
        return self.filled(self.type.spell, self.null, self.dtype)

    def filled(self, convert: Callable[[Any], np.ndarray], null: Any, dtype: Any) -> np.ndarray:
        """Return what `convert` makes of the values that are not null, with `null` between."""
        valid = None if self.nulls is None else ~self.nulls
        converted = convert(self.values if valid is None else self.values[valid])
        if converted.dtype.kind in "Mm":  # a cast to objects would turn nanoseconds into ints
            converted = object_array(converted)
        if valid is None:
            return converted.astype(dtype, copy=False)
        result = np.full(len(self), null, dtype)
        result[valid] = converted
        return result


def type_of(x: Any) -> LogicalType | None:
    """Return the type of a column, or of its categories. An ordinary array has none."""
    if isinstance(x, Coded):
        return type_of(x.categories)
    return x.type if isinstance(x, Column) else None


def type_of_column(x: Any) -> LogicalType:
    """Return the type of a column's values, also where they have become an ordinary array."""
    if type(x) is not np.ndarray and (own := type_of(x)) is not None:
        return own
    of_dtype = type_of_dtype(x.dtype)
    return NULLABLE if of_dtype is PLAIN else common_type(NULLABLE, of_dtype)


def with_nulls(x: Any, nulls: np.ndarray, null: Any) -> Any:
    """Return an array or a column with a null also wherever `nulls` is set, spelled `null`."""
    if isinstance(x, Coded):
        return from_codes(np.where(nulls, np.intp(-1), x.codes.astype(np.intp)), x.categories, null)
    if isinstance(x, Column):
        if x.nulls is not None:
            nulls = nulls | x.nulls
        return replace(x, nulls=nulls, dtype=OBJECT, null=null)
    if x.dtype.kind in "biu":
        return Column(x, NUMBER, nulls, null=null)
    result = x.astype(OBJECT if x.dtype.kind in "SU" else x.dtype)
    result[nulls] = {"O": null, "M": "NaT", "m": "NaT"}.get(result.dtype.kind, np.nan)
    return result


def from_codes(codes: np.ndarray, categories: Any, null: Any) -> Any:
    """Return the column of codes among which -1 is a null, and their categories."""
    count = len(categories)
    if count == 0:  # every value is null
        no_values = as_given_to_numpy(categories)
        if no_values.dtype.kind in "Mm":
            return np.full(len(codes), "NaT", no_values.dtype)
        if no_values.dtype == OBJECT:
            return np.full(len(codes), null, object)
        return np.full(len(codes), np.nan)
    if isinstance(categories, Coded):  # their own -1 is a value
        return with_nulls(categories[codes], codes < 0, null)
    # The last category is repeated at the end, where -1 points, and is made a null there.
    positions = np.arange(count + 1)
    extended = categories[np.minimum(positions, count - 1)]
    return Coded(codes, with_nulls(extended, positions == count, null))


def as_given_to_numpy(x: Any) -> Any:
    """Return numbers and naive times as NumPy has them, with NaN or NaT for a null.

    They stay a column where that would lose something: integers and bools with nulls, and times
    among which one looks like NaT.
    """
    if isinstance(x, Coded):
        return replace(x, categories=as_given_to_numpy(x.categories))
    if not isinstance(x, Column) or x.type.kind not in ("number", "time"):
        return x
    values, nulls = x.values, x.nulls
    if x.type.kind == "time" and (x.type.spell is not as_numpy_times or _has_least_ticks(x)):
        return x
    if nulls is None:
        return values
    if values.dtype.kind == "b":
        return x
    if values.dtype.kind in "iu":
        dtype = np.dtype(float) if _fit_floats(values, nulls) else OBJECT
        return replace(x, dtype=dtype, null=np.nan)
    return with_nulls(values, nulls, x.null)


def _has_least_ticks(times: Column) -> bool:
    ticks = times.values.view(np.int64)
    if ticks.min(initial=0) > LEAST_TICKS:
        return False
    return times.nulls is None or bool(((ticks == LEAST_TICKS) & ~times.nulls).any())


def _fit_floats(integers: np.ndarray, nulls: np.ndarray) -> bool:
    """Whether float64 holds every integer that is not null."""
    if integers.itemsize < 8 or not integers.size:
        return True
    # Where they do not fit, the first few usually show it.
    for part in (slice(_FIRST_FEW), slice(None)):
        some = integers[part]
        if some.min() > -_EXACT_IN_FLOATS and some.max() < _EXACT_IN_FLOATS:
            continue
        valid = some[~nulls[part]]
        if ((valid >= _EXACT_IN_FLOATS) | (valid <= -_EXACT_IN_FLOATS)).any():
            return False
    return True
