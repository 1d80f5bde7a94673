"""Reads one column of pandas, Polars or Arrow, with its nulls and in the form it is kept in."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._dtypes import OBJECT
from . import times
from .containers import exports_arrow, is_pandas, is_polars, traits_of
from .operand import NO_TRAITS, Operand, Trait, Traits
from .packed import Coded, Nullable, Text, from_codes, with_nulls

_NULLS: Traits = frozenset({"nulls"})


def read_series(name: str, data: Any) -> Operand:
    try:
        values, traits = _values_and_traits(data)
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from None
    operand = Operand.of(name, NUMPY, values, traits)
    if is_polars(data) and isinstance(values, Text) and not values.binary and values.nulls is None:
        operand.find_result_dtype = values.fixed_dtype
    return operand


def _values_and_traits(data: Any) -> tuple[Any, Traits]:
    if is_pandas(data, "MultiIndex"):
        return _tuples_of_multi_index(data), _NULLS | {"records"}
    if is_pandas(data, "Series", "Index"):
        return _from_pandas_array(data.array)
    if exports_arrow(data):
        return _from_arrow(data, null=None)
    return _from_pandas_array(data)


def _tuples_of_multi_index(index: Any) -> np.ndarray:
    """Return a tuple per row. pandas' own tuples round the integers of a level that has nulls."""
    levels = []
    for codes, level in zip(index.codes, index.levels, strict=True):
        has_nulls = bool((codes < 0).any())
        values = from_codes(codes, np.asarray(level, object), has_nulls=has_nulls, null=np.nan)
        levels.append(np.asarray(values).tolist())
    return np.fromiter(zip(*levels, strict=True), object, len(index))


def _from_pandas_array(data: Any) -> tuple[Any, Traits]:
    pandas = sys.modules["pandas"]
    dtype = data.dtype
    if isinstance(data, pandas.arrays.ArrowExtensionArray):
        return _from_arrow_in_pandas(data)
    if isinstance(dtype, pandas.CategoricalDtype):
        categories, traits = _values_and_traits(data.categories)
        has_nulls = len(data) > 0 and data.codes.min() < 0
        return from_codes(data.codes, categories, has_nulls=has_nulls, null=np.nan), traits | _NULLS
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return _from_zoned_times(data), _NULLS
    if isinstance(data, (pandas.arrays.IntegerArray, pandas.arrays.BooleanArray)):
        # Every public way to the values copies them, which takes as long as matching does.
        if data._mask.any():
            return with_nulls(data._data, data._mask, pandas.NA), _NULLS
        return data._data, _NULLS
    values = np.asarray(getattr(data, "numpy_data", data))  # pint's arrays have the attribute
    if values.dtype == OBJECT and getattr(dtype, "numpy_dtype", None) == OBJECT:
        return values, NO_TRAITS  # a column of plain objects has no type, and so no nulls
    return values, traits_of(values.dtype) | _NULLS


def _from_zoned_times(data: Any) -> Nullable:
    nulls = data.isna()
    return Nullable(
        values=data.view("i8").view(data.dtype.base),
        nulls=nulls if nulls.any() else None,
        dtype=OBJECT,
        null=sys.modules["pandas"].NaT,
        box=partial(times.as_timestamps, zone=data.dtype.tz),
        zoned=True,
    )


def _from_arrow_in_pandas(data: Any) -> tuple[Any, Traits]:
    """Read Arrow memory that pandas holds, so that results have the objects that pandas gives."""
    null = data.dtype.na_value
    values, traits = _from_arrow(data.__arrow_array__(), null)
    inner = values.categories if isinstance(values, Coded) else values
    if isinstance(inner, Nullable) and inner.zoned:
        zone = inner.box.keywords["zone"]  # type: ignore[union-attr]
        inner.box = partial(times.as_timestamps, zone=zone)
        inner.null = sys.modules["pandas"].NaT
    elif str(data.dtype).startswith("date"):
        values = Nullable(values, np.isnat(values), OBJECT, null, box=times.as_dates)
    elif str(data.dtype).startswith("decimal"):
        values[data.isna()] = np.nan
    return values, traits


def _from_arrow(data: Any, null: Any) -> tuple[Any, Traits]:
    from .arrow import ArrowColumn  # imports nanoarrow

    column = ArrowColumn(data, null)
    # Polars gives NumPy a matrix for lists of a fixed size, and floats for a column of no type.
    if is_polars(data) and column.holds_fixed_size_lists:
        values = column.as_matrix()
    elif is_polars(data) and column.holds_only_nulls:
        values = np.full(len(data), np.nan, np.float32)
    else:
        values = column.values()
    traits: set[Trait] = {"nulls", *traits_of(values.dtype)}
    if column.holds_structs:
        traits.add("records")
    elif column.holds_lists and values.ndim == 1:
        traits.add("lists")
    return values, frozenset(traits)
