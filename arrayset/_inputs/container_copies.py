"""Copies of columns and frames that share no memory with their source, and hold no more of it.

A library's own copy may share buffers that it takes for immutable, though NumPy can write to them.
It may also hold the whole buffer of a slice, the unused categories, and the labels of the rows.
"""

from __future__ import annotations

import copy
import sys
from typing import Any

import numpy as np

from .containers import is_pandas, is_polars
from .logical_type import NULLABLE
from .marked import marked
from .packed import objects


def copy_container(data: Any) -> Any:
    """Return a container of the same type, with a copy of the values."""
    if is_polars(data) and str(getattr(data, "dtype", None)) == "Object":  # it cannot be pickled
        return marked(objects(data.to_list()), NULLABLE)
    if is_polars(data):
        # A copy by Polars may share a NumPy array's memory, which a gather does not.
        return data[np.arange(len(data))]
    if type(data).__module__.startswith("pyarrow."):
        return _copy_arrow(data)
    if is_pandas(data, "DataFrame"):
        return _copy_pandas_frame(data)
    if is_pandas(data, "MultiIndex"):
        index = data.remove_unused_levels().copy(deep=True)
        return index.set_levels([copy_container(level) for level in index.levels])
    if is_pandas(data, "Series", "Index"):
        return _copy_pandas_column(data)
    if is_pandas(data, "Categorical"):
        return _copy_categorical(data)
    if _is_arrow_in_pandas(data):
        values = _copy_arrow(data.__arrow_array__())
        return data.dtype.__from_arrow__(values)
    return copy.deepcopy(data)


def _is_arrow_in_pandas(data: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.arrays.ArrowExtensionArray)


def _copy_pandas_column(column: Any) -> Any:
    pandas = sys.modules["pandas"]
    values = copy_container(column.array)
    dtype = object if str(column.dtype) == "object" else None  # else pandas would infer one
    if isinstance(column, pandas.Series):
        return pandas.Series(values, dtype=dtype, name=column.name, copy=False)
    return pandas.Index(values, dtype=dtype, name=column.name, tupleize_cols=False)


def _copy_pandas_frame(frame: Any) -> Any:
    copied = frame.reset_index(drop=True).copy(deep=True)
    copied.attrs = {}
    for number, dtype in enumerate(frame.dtypes):
        if not isinstance(dtype, np.dtype):
            copied.isetitem(number, copy_container(frame.iloc[:, number].array))
    return copied


def _copy_categorical(data: Any) -> Any:
    if len(data) < len(data.categories):
        if (data.codes >= 0).any():
            data = data.remove_unused_categories()
        else:  # without any category, nothing would say what the column holds
            data = data.set_categories(data.categories[:1])
    return type(data).from_codes(data.codes.copy(), copy_container(data.categories), data.ordered)


def _copy_arrow(data: Any) -> Any:
    arrow = sys.modules["pyarrow"]
    if isinstance(data, (arrow.Table, arrow.RecordBatch)):
        return type(data).from_arrays(list(map(_copy_arrow, data.columns)), data.schema.names)
    if isinstance(data, arrow.ChunkedArray):
        return arrow.chunked_array([_copy_arrow(chunk) for chunk in data.chunks], data.type)
    is_dictionary = isinstance(data, arrow.DictionaryArray)
    # Arrow cannot filter views.
    if is_dictionary and len(data) < len(data.dictionary) and not _is_view(data.dictionary):
        return _copy_arrow_dictionary(data)
    if _is_view(data):  # it would keep its whole buffers
        plain = arrow.large_string() if str(data.type) == "string_view" else arrow.large_binary()
        return data.cast(plain).cast(data.type)
    # Joining cuts the buffers down to the slice, and the deep copy is for those that it shares.
    return copy.deepcopy(arrow.concat_arrays([data]))


def _is_view(data: Any) -> bool:
    return str(data.type) in ("string_view", "binary_view")


def _copy_arrow_dictionary(data: Any) -> Any:
    """Copy a dictionary array, with only the entries that it uses."""
    arrow = sys.modules["pyarrow"]
    codes = data.indices.fill_null(0).to_numpy()
    is_used = np.zeros(len(data.dictionary), bool)
    is_used[codes] = True
    new_codes = (np.cumsum(is_used) - 1)[codes]
    is_null = data.indices.is_null().to_numpy(zero_copy_only=False)
    indices = arrow.array(new_codes, data.type.index_type, mask=is_null)
    dictionary = _copy_arrow(data.dictionary.filter(is_used))
    return type(data).from_arrays(indices, dictionary, ordered=data.type.ordered)
