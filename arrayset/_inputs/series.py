"""Reads one column of pandas, Polars or Arrow, with its nulls and in the form it is kept in."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._dtypes import object_array
from . import nested, times
from .coded import Coded
from .column import NUMBER, Column, as_given_to_numpy, from_codes, type_of_column
from .containers import exports_arrow, is_pandas, is_polars
from .held import HeldColumn
from .logical_type import LogicalType
from .operand import Operand


def read_series(name: str, data: Any) -> Operand:
    if isinstance(data, HeldColumn):
        x, by_polars = data.values, data.by_polars
    else:
        x, by_polars = _values_of(data), is_polars(data)
    operand = Operand.of(name, NUMPY, x, type_of_column(x))
    if by_polars and isinstance(x, Column) and x.type.kind == "string" and x.nulls is None:
        operand.find_result_dtype = x.values.fixed_dtype
    return operand


def _values_of(data: Any) -> Any:
    if is_polars(data):
        return _from_polars(data)
    if is_pandas(data, "Series"):
        return data.values if isinstance(data.dtype, np.dtype) else _from_pandas_array(data.array)
    if is_pandas(data, "MultiIndex"):
        return _from_multi_index(data)
    if is_pandas(data, "RangeIndex"):  # pandas computes its length in floats, and may drop the last
        start, step = np.array([data.start % 2**64, data.step % 2**64], np.uint64).view(np.int64)
        return np.arange(len(data), dtype=np.int64) * step + start
    if is_pandas(data, "Index"):
        return _from_pandas_array(data.array)
    if exports_arrow(data):
        from .arrow import ArrowColumn, Spelling  # imports nanoarrow

        return ArrowColumn(data, Spelling()).values()
    return _from_pandas_array(data)


def _from_polars(data: Any) -> Any:
    """Polars gives NumPy a matrix for lists of a fixed size, and floats for a column of no type."""
    from .arrow import ArrowColumn, Spelling

    if data.dtype == sys.modules["polars"].Object:  # it would export their addresses
        return object_array(data.to_list())
    column = ArrowColumn(data, Spelling(maps=nested.MAP_AS_DICT))
    if column.holds_only_nulls:
        return np.full(len(data), np.nan, np.float32)
    return column.as_matrix() if column.holds_fixed_size_lists else column.values()


def _from_multi_index(index: Any) -> Column:
    """Return its levels as fields. pandas' own tuples round the integers of one that has nulls."""
    levels = tuple(map(_from_pandas_codes, index.codes, index.levels))
    return Column(nested.Fields(levels), nested.TUPLE)


def _from_pandas_codes(codes: np.ndarray, categories: Any) -> Any:
    values = _values_of(categories)
    has_nulls = len(codes) > 0 and codes.min() < 0
    null = values.null if _are_times(values) else np.nan
    coded = from_codes(codes, values, null) if has_nulls else Coded(codes, values)
    # Objects that differ for pandas may be equal here, as None and NaN are.
    if isinstance(coded, Coded) and categories.dtype != object:
        coded.are_distinct = categories.is_unique and not categories.hasnans
    return as_given_to_numpy(coded)


def _are_times(x: Any) -> bool:
    return isinstance(x, Column) and x.type.kind in ("instant", "time")


def _from_pandas_array(data: Any) -> Any:
    pandas = sys.modules["pandas"]
    dtype = data.dtype
    if isinstance(data, pandas.arrays.ArrowExtensionArray):
        from .arrow import ArrowColumn, Spelling

        spelling = Spelling(null=dtype.na_value, by_pandas=True)
        return ArrowColumn(data.__arrow_array__(), spelling).values()
    if isinstance(dtype, pandas.CategoricalDtype):
        return _from_pandas_codes(data.codes, data.categories)
    if isinstance(dtype, pandas.DatetimeTZDtype):
        instants = LogicalType("instant", partial(times.as_timestamps, zone=dtype.tz))
        return _with_nat(data, data.view("i8").view(dtype.base), instants)
    if isinstance(dtype, pandas.PeriodDtype):
        periods = LogicalType("period", partial(times.as_periods, dtype=dtype), frequency=dtype)
        return _with_nat(data, data.view("i8"), periods)
    if isinstance(data, (pandas.arrays.IntegerArray, pandas.arrays.BooleanArray)):
        # Every public way to the values copies them, which takes as long as matching does.
        nulls = data._mask if data._mask.any() else None
        return as_given_to_numpy(Column(data._data, NUMBER, nulls, null=pandas.NA))
    return np.asarray(getattr(data, "numpy_data", data))  # pint's arrays have the attribute


def _with_nat(data: Any, values: np.ndarray, logical_type: LogicalType) -> Column:
    nulls = data.isna()
    return Column(
        values, logical_type, nulls if nulls.any() else None, null=sys.modules["pandas"].NaT
    )
