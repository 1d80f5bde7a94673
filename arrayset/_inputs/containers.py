"""Containers that have a dtype: their values, their nulls and masks, and what they mean."""

from __future__ import annotations

import array
import sys
from functools import partial
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._dtypes import OBJECT
from . import times
from .marked import Marked
from .operand import NO_TRAITS, Operand, Trait, Traits
from .packed import Coded, Nullable, Text, coded, with_nulls
from .stored import Stored, is_stored

_BY_KIND: dict[str, Traits] = {
    "M": frozenset({"times"}),
    "m": frozenset({"times"}),
    "S": frozenset({"S"}),
    "U": frozenset({"U"}),
}


def has_dtype(data: Any) -> bool:
    """False for Python's own scalars and containers."""
    exports = hasattr(data, "__array__") or hasattr(data, "__array_interface__")
    return exports or isinstance(data, (array.array, memoryview))


def traits_of(dtype: Any) -> Traits:
    """Those of an array that has this dtype by its owner's choice."""
    return _BY_KIND.get(dtype.kind, NO_TRAITS)


def traits_in(array: Any) -> Traits:
    """Those of an array of any library, with any that it was marked with."""
    own = traits_of(array.dtype) if isinstance(array, np.ndarray) else NO_TRAITS
    return own | array.traits if isinstance(array, Marked) else own


def is_pandas(data: Any, *classes: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, tuple(getattr(pandas, c) for c in classes))


def is_polars(data: Any) -> bool:
    """Polars gives NumPy other types than Arrow does, and results keep to each library's."""
    return type(data).__module__.startswith("polars.")


def exports_arrow(data: Any) -> bool:
    return hasattr(type(data), "__arrow_c_stream__") or hasattr(type(data), "__arrow_c_array__")


def is_column(data: Any) -> bool:
    if exports_arrow(data) or is_pandas(data, "Series", "Index"):
        return has_dtype(data)
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.api.extensions.ExtensionArray)


def unlabelled(data: Any) -> Any:
    """The array inside a container that only labels it, as xarray's does."""
    return data.data if hasattr(type(data), "dims") and hasattr(type(data), "data") else data


def is_masked_type(data: Any) -> bool:
    return isinstance(data, np.ndarray) and isinstance(data, np.ma.MaskedArray)


def read(name: str, data: Any) -> tuple[Operand, bool]:
    """A container on the host, and whether results that follow its elements are masked arrays."""
    if is_column(data):
        try:
            values, traits = _column(data)
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None
        operand = Operand.of(name, NUMPY, values, traits)
        if is_polars(data) and isinstance(values, Text) and not values.binary:
            operand.find_result_dtype = values.fixed_dtype if values.nulls is None else None
        return operand, False
    if hasattr(type(data), "as_array"):  # astropy's tables, whose `__array__` drops the mask
        data = data.as_array()
    elif hasattr(type(data), "magnitude"):  # pint's quantities, whose `__array__` warns
        data = data.magnitude
    hidden, masked = None, False
    if hasattr(type(data), "unmasked"):  # astropy's
        values, hidden = np.asarray(data.unmasked), np.asarray(data.mask)
    elif not isinstance(data, np.ndarray) and is_stored(data):
        values = Stored(data)
    else:
        values = np.asanyarray(data)
        if is_masked_type(values):
            hidden, masked = np.ma.getmaskarray(values), is_masked_type(data)
        else:
            refuse_foreign_mask(name, data)
        values = NUMPY.unwrap(np.asarray(values))
    traits = traits_in(data) if isinstance(data, Marked) else traits_of(values.dtype)
    operand = Operand.of(name, NUMPY, values, traits)
    if hidden is not None:
        # A record is masked if any of its fields is.
        flags = hidden.reshape(-1, 1).copy().view(bool)
        operand.mask = flags.any(axis=1).reshape(values.shape) if flags.any() else None
    return operand, masked or operand.mask is not None


def refuse_foreign_mask(name: str, data: Any) -> None:
    """For arrays with a mask that is neither NumPy's nor astropy's."""
    declared = getattr(type(data), "mask", None)  # data frames have a method of this name
    held = "mask" in getattr(data, "__dict__", ()) or not (declared is None or callable(declared))
    if held and data.mask is not None:
        raise TypeError(
            f"{name} is a {type(data).__name__}, whose mask would be lost; "
            "pass a numpy.ma array, or the values that are not masked"
        )


def refuse_sparse(name: str, data: Any) -> None:
    if isinstance(getattr(type(data), "nnz", None), property):  # dense Paddle tensors have a method
        raise TypeError(
            f"{name} is a sparse matrix, whose zeros may or may not be meant; pass "
            f"{name}.toarray() for every cell, or {name}.data for the stored values"
        )


def _column(data: Any) -> tuple[Any, Traits]:
    if is_pandas(data, "MultiIndex"):
        return _tuples(data), frozenset({"nulls", "records"})
    if exports_arrow(data) and not is_pandas(data, "Series", "Index"):
        return _arrow(data, None)
    pandas = sys.modules["pandas"]
    data = data.array if is_pandas(data, "Series", "Index") else data
    dtype = data.dtype
    values: Any
    if isinstance(data, pandas.arrays.ArrowExtensionArray):
        return _arrow_of_pandas(data)
    if isinstance(dtype, pandas.CategoricalDtype):
        categories, traits = _column(data.categories)
        has_nulls = bool(len(data)) and data.codes.min() < 0
        return coded(data.codes, categories, has_nulls, np.nan), traits | {"nulls"}
    if isinstance(dtype, pandas.DatetimeTZDtype):
        ticks, box = data.view("i8").view(dtype.base), partial(times.as_timestamps, zone=dtype.tz)
        nulls = data.isna()
        values = Nullable(ticks, nulls if nulls.any() else None, OBJECT, pandas.NaT, box, True)
        return values, frozenset({"nulls"})
    if isinstance(data, (pandas.arrays.IntegerArray, pandas.arrays.BooleanArray)):
        # Every public way to the values copies them, which takes as long as matching does.
        nulls = data._mask
        values = with_nulls(data._data, nulls, pandas.NA) if nulls.any() else data._data
        return values, frozenset({"nulls"})
    values = np.asarray(getattr(data, "numpy_data", data))  # pint's arrays have the attribute
    untyped = values.dtype == OBJECT and getattr(dtype, "numpy_dtype", None) == OBJECT
    return values, NO_TRAITS if untyped else traits_of(values.dtype) | {"nulls"}


def _tuples(index: Any) -> np.ndarray:
    """pandas' own tuples round the integers of a level that has nulls."""
    levels = [
        coded(codes, np.asarray(level, object), bool((codes < 0).any()), np.nan)
        for codes, level in zip(index.codes, index.levels, strict=True)
    ]
    rows = zip(*(np.asarray(level).tolist() for level in levels), strict=True)
    return np.fromiter(rows, object, len(index))


def _arrow_of_pandas(data: Any) -> tuple[Any, Traits]:
    values, traits = _arrow(data.__arrow_array__(), data.dtype.na_value)
    inner = values.categories if isinstance(values, Coded) else values
    if isinstance(inner, Nullable) and inner.zoned:
        inner.box = partial(times.as_timestamps, zone=inner.box.keywords["zone"])  # type: ignore[union-attr]
        inner.null = sys.modules["pandas"].NaT
    elif str(data.dtype).startswith("date"):
        values = Nullable(values, np.isnat(values), OBJECT, data.dtype.na_value, times.as_dates)
    elif str(data.dtype).startswith("decimal"):
        values[data.isna()] = np.nan
    return values, traits


def _arrow(data: Any, null: Any) -> tuple[Any, Traits]:
    from .arrow import Column  # imports nanoarrow

    column, polars = Column(data, null), is_polars(data)
    values = column.values(matrix=polars and column.format.startswith("+w"))
    if polars and column.format == "n":
        values = np.full(len(values), np.nan, np.float32)
    traits: set[Trait] = {"nulls", *traits_of(values.dtype)}
    if column.holds_structs:
        traits.add("records")
    elif column.holds_lists and values.ndim == 1:
        traits.add("lists")
    return values, frozenset(traits)
