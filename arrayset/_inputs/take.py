"""Rows of a pandas, Polars or Arrow container, gathered by the library that made it.

The result keeps the container's types, since no value passes through NumPy or Python.
"""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from .._dtypes import object_array
from . import frames
from .containers import is_pandas, is_polars, is_series


class Gatherer(Protocol):
    """A column, or a frame of columns, that its own library can gather from."""

    is_frame: bool
    columns: list[Any]

    def filler(self, column: Any, value: Any) -> Any:
        """Return a value as a column of length one, of the dtype of `column`.

        A library may round the value on the way. If it refuses, the result is None.
        """

    def gather(self, positions: np.ndarray, fillers: list[Any], *, has_absent: bool) -> Any:
        """Return the rows at flat positions, which are in range or -1.

        `has_absent` says whether there is a -1. There, each column gives its entry of `fillers`, or
        a null if that is None.
        """


def gatherer_of(data: Any) -> Gatherer | None:
    """Return the way to gather from a container, or None if it is of none of these libraries."""
    if isinstance(data, np.ndarray) or not (frames.is_frame(data) or is_series(data)):
        return None
    if is_polars(data):
        return _Polars(data)
    pyarrow = sys.modules.get("pyarrow")
    if pyarrow is not None and isinstance(
        data, (pyarrow.Array, pyarrow.ChunkedArray, pyarrow.Table, pyarrow.RecordBatch)
    ):
        return _Arrow(data)
    pandas = sys.modules.get("pandas")
    if is_pandas(data, "MultiIndex"):
        return _MultiIndex(data)
    if pandas is not None and isinstance(
        data, (pandas.DataFrame, pandas.Series, pandas.Index, pandas.api.extensions.ExtensionArray)
    ):
        return _Pandas(data)
    return None


class _Polars:
    def __init__(self, data: Any) -> None:
        self._polars = sys.modules["polars"]
        self._data = data
        self.is_frame = frames.is_frame(data)
        self.columns = data.get_columns() if self.is_frame else [data]

    def filler(self, column: Any, value: Any) -> Any:
        try:
            return self._polars.Series(column.name, [value], dtype=column.dtype)
        except (TypeError, ValueError, OverflowError, self._polars.exceptions.PolarsError):
            return None

    def gather(self, positions: np.ndarray, fillers: list[Any], *, has_absent: bool) -> Any:
        polars = self._polars
        data = self._data
        if has_absent and any(filler is not None for filler in fillers):
            last = [
                column.clear(1) if filler is None else filler
                for column, filler in zip(self.columns, fillers, strict=True)
            ]
            positions = np.where(positions < 0, len(data), positions)
            data = polars.concat([data, polars.DataFrame(last) if self.is_frame else last[0]])
        # The index type is unsigned, so -1 becomes a null, and a null gathers a null.
        return data[polars.Series(positions).cast(polars.get_index_type(), strict=False)]


class _Arrow:
    def __init__(self, data: Any) -> None:
        self._arrow = sys.modules["pyarrow"]
        self._data = data
        self.is_frame = frames.is_frame(data)
        self.columns = data.columns if self.is_frame else [data]

    def filler(self, column: Any, value: Any) -> Any:
        arrow = self._arrow
        try:
            if arrow.types.is_dictionary(column.type):  # few types of them can be made directly
                values = arrow.array([value], column.type.value_type)
                return values.dictionary_encode().cast(column.type)
            return arrow.array([value], column.type)
        except (TypeError, ValueError, OverflowError, arrow.ArrowException):
            return None

    def gather(self, positions: np.ndarray, fillers: list[Any], *, has_absent: bool) -> Any:
        data = self._data
        indices = self._arrow.array(positions, mask=positions < 0 if has_absent else None)
        columns = []
        for column, filler in zip(self.columns, fillers, strict=True):
            if filler is None or not has_absent:
                columns.append(self._taken(column, indices))
            else:
                extended = self._appended(column, filler)
                columns.append(self._taken(extended, indices.fill_null(len(column))))
        if not self.is_frame:
            return columns[0]
        # A field that was declared to have no nulls may have some now.
        fields = [
            field.with_nullable(field.nullable or column.null_count > 0)
            for field, column in zip(data.schema, columns, strict=True)
        ]
        schema = self._arrow.schema(fields, data.schema.metadata)
        return type(data).from_arrays(columns, schema=schema)

    def _taken(self, column: Any, indices: Any) -> Any:
        """Arrow cannot take from views or runs, so those pass through their plain types."""
        arrow = self._arrow
        own_type = column.type
        if arrow.types.is_run_end_encoded(own_type):
            compute = import_module("pyarrow.compute")
            taken = self._taken(compute.run_end_decode(column), indices)
            return compute.run_end_encode(taken, run_end_type=own_type.run_end_type)
        plain_type = self._without_views(own_type)
        if plain_type != own_type:
            return column.cast(plain_type).take(indices).cast(own_type)
        if isinstance(column, arrow.ChunkedArray):
            column = arrow.chunked_array(map(self._joinable, column.chunks), own_type)
        return column.take(indices)

    def _without_views(self, own_type: Any) -> Any:
        """Return the type with plain bytes in place of every view of text or bytes in it."""
        arrow = self._arrow
        types = arrow.types

        def plain(field: Any) -> Any:
            return field.with_type(self._without_views(field.type))

        if types.is_string_view(own_type) or types.is_binary_view(own_type):
            return arrow.large_binary()
        if types.is_struct(own_type):
            return arrow.struct(map(plain, own_type))
        if types.is_map(own_type):
            key, item = plain(own_type.key_field), plain(own_type.item_field)
            return arrow.map_(key, item, own_type.keys_sorted)
        if types.is_list(own_type):
            return arrow.list_(plain(own_type.value_field))
        if types.is_large_list(own_type):
            return arrow.large_list(plain(own_type.value_field))
        if types.is_fixed_size_list(own_type):
            return arrow.list_(plain(own_type.value_field), own_type.list_size)
        return own_type

    def _appended(self, column: Any, last: Any) -> Any:
        arrow = self._arrow
        if isinstance(column, arrow.ChunkedArray):
            return arrow.chunked_array([*column.chunks, last], column.type)
        return arrow.concat_arrays([self._joinable(column), last])

    def _joinable(self, array: Any) -> Any:
        """Move a null from a dictionary into the indices. Arrow cannot join it with another."""
        arrow = self._arrow
        if not (isinstance(array, arrow.DictionaryArray) and array.dictionary.null_count):
            return array
        is_null = np.asarray(array.dictionary.is_null())
        new_indices = arrow.array(np.cumsum(~is_null) - 1, array.type.index_type, mask=is_null)
        return arrow.DictionaryArray.from_arrays(
            new_indices.take(array.indices),
            array.dictionary.drop_null(),
            ordered=array.type.ordered,
        )


class _Pandas:
    """No result has the labels of its rows, by which pandas would align it when it is assigned."""

    def __init__(self, data: Any) -> None:
        self._pandas = sys.modules["pandas"]
        self._data = data
        self.is_frame = frames.is_frame(data)
        self.columns = [
            column.array if is_pandas(column, "Series", "Index") else column
            for column in (frames.columns_of(data) if self.is_frame else [data])
        ]

    def filler(self, column: Any, value: Any) -> Any:
        pandas = self._pandas
        try:
            if isinstance(column.dtype, pandas.CategoricalDtype):  # `array` would make a null of it
                return column.take([-1], allow_fill=True, fill_value=value)
            if _numpy_kind(column) == "O":
                return pandas.arrays.NumpyExtensionArray(object_array([value]))
            with np.errstate(all="ignore"):
                filler = pandas.array([value], dtype=column.dtype)
            return filler if filler.shape == (1,) else None
        except (TypeError, ValueError, OverflowError, NotImplementedError):
            return None

    def gather(self, positions: np.ndarray, fillers: list[Any], *, has_absent: bool) -> Any:
        pandas = self._pandas
        data = self._data
        index = pandas.RangeIndex(len(positions))
        if self.is_frame and not has_absent:
            result = data.take(positions)
            result.index = index
            return result
        arrays = [
            self._from_column(column, positions, filler) if has_absent else column.take(positions)
            for column, filler in zip(self.columns, fillers, strict=True)
        ]
        if is_pandas(data, "Index"):
            return pandas.Index(arrays[0], dtype=arrays[0].dtype, name=data.name, copy=False)
        if not self.is_frame:
            return arrays[0]
        # Objects would be taken for text or times, unless their dtype is named.
        series = (pandas.Series(array, index, array.dtype, copy=False) for array in arrays)
        result = pandas.DataFrame(dict(enumerate(series)), index, copy=False)
        result.columns = data.columns
        return type(data)(result).__finalize__(data)

    def _from_column(self, array: Any, positions: np.ndarray, filler: Any) -> Any:
        """Gather from one pandas array. Without a `filler`, -1 gives its null."""
        if filler is not None:
            return array._concat_same_type([array, filler]).take(positions)  # -1 takes the last
        arrays = self._pandas.arrays
        kind = _numpy_kind(array)
        if kind in ("b", "i", "u"):  # pandas would make floats or objects of them
            values = np.asarray(array)
            values = self._pandas.api.extensions.take(
                values, positions, allow_fill=True, fill_value=values.dtype.type(0)
            )
            nullable = arrays.BooleanArray if kind == "b" else arrays.IntegerArray
            return nullable(values, positions < 0)
        result = array.take(positions, allow_fill=True)
        if result.dtype != array.dtype:  # sparse integers, or intervals of them, became floats
            raise ValueError(
                f"some positions are -1, which means no match, and a column of values has dtype "
                f"{array.dtype}, which has no null to give there; pass fill="
            )
        if kind == "O":  # pandas gives NaN
            result[positions < 0] = None
        return result


def _numpy_kind(array: Any) -> str | None:
    """Return the kind of a pandas array's dtype, if the array only wraps one of NumPy's."""
    is_plain = type(array) is sys.modules["pandas"].arrays.NumpyExtensionArray
    return array.dtype.kind if is_plain else None


class _MultiIndex:
    """One column, whose values are tuples."""

    is_frame = False

    def __init__(self, index: Any) -> None:
        self._pandas = sys.modules["pandas"]
        self.columns = [index]

    def filler(self, column: Any, value: Any) -> Any:
        if not isinstance(value, tuple) or len(value) != column.nlevels:
            return None
        return self._pandas.MultiIndex.from_tuples([value], names=column.names)

    def gather(self, positions: np.ndarray, fillers: list[Any], *, has_absent: bool) -> Any:
        (index,), (filler,) = self.columns, fillers
        if not has_absent:
            return index.take(positions)
        if filler is not None:
            return index.append(filler).take(positions)  # -1 takes the last
        take = self._pandas.api.extensions.take
        codes = [take(own, positions, allow_fill=True, fill_value=-1) for own in index.codes]
        return self._pandas.MultiIndex(index.levels, codes, names=index.names)
