"""Data frames and tables, whose columns each keep their own dtype."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._backends import NUMPY
from .._dtypes import OBJECT, object_array
from . import containers, times
from .column import type_of_column
from .containers import exports_arrow, has_dtype, is_pandas, is_polars
from .held import HeldColumn, HeldFrame
from .logical_type import NULLABLE
from .operand import Operand
from .typed import read_container

_EXACT_IN_FLOATS = 2**53  # integers up to this size lose nothing as float64


def is_frame(data: Any) -> bool:
    """Whether the data is a pandas frame, or a table of any library that exports Arrow memory."""
    if is_pandas(data, "DataFrame") or isinstance(data, HeldFrame):
        return True
    return exports_arrow(data) and has_dtype(data) and len(getattr(data, "shape", ())) == 2


def is_any_frame(data: Any) -> bool:
    """Whether the data is a frame in memory or a lazy one. Arrays are ruled out at little cost."""
    return hasattr(type(data), "columns") and is_frame(stand_in(data))


def stand_in(data: Any) -> Any:
    """Return an empty pandas object like a Dask frame or column. Other data stands for itself."""
    return data._meta if hasattr(type(data), "to_dask_array") else data


def refuse_cells(function: str, **arguments: Any) -> None:
    """Raise for a frame of several columns, in a call without `axis` that seldom means cells."""
    for name, data in arguments.items():
        if is_any_frame(data) and (count := stand_in(data).shape[1]) > 1:
            raise ValueError(
                f"{name} is a frame of {count} columns, and {function} may mean its rows or its "
                f"cells; pass axis=0 for the rows, or {name}.to_numpy() for the cells"
            )


def labels_of(frame: Any) -> list[Any]:
    return list(frame.column_names if hasattr(type(frame), "column_names") else frame.columns)


def columns_of(frame: Any) -> list[Any]:
    if stand_in(frame) is not frame:
        return [frame.iloc[:, number] for number in range(len(frame.columns))]
    if is_pandas(frame, "DataFrame"):
        return [column for _, column in frame.items()]
    # Polars lists the names of its columns, and Arrow the columns themselves.
    return [frame[column] if isinstance(column, str) else column for column in frame.columns]


def struct_fields(data: Any) -> tuple[str, ...] | None:
    """Return the fields of a Polars struct column, which NumPy sees as the columns of a matrix."""
    if isinstance(data, HeldColumn):
        return type_of_column(data.values).names if data.by_polars else None
    is_struct = is_polars(data) and hasattr(getattr(data, "dtype", None), "fields")
    return tuple(data.struct.fields) if is_struct else None


def is_uniform(name: str, frame: Any) -> bool:
    """Whether a frame is a matrix of one NumPy dtype other than objects."""
    if isinstance(frame, HeldFrame):
        return frame.is_uniform
    dtype = _single_pandas_dtype(frame)
    if dtype is not None:
        return dtype != OBJECT
    if any(hasattr(column_dtype, "units") for column_dtype in getattr(frame, "dtypes", ())):
        return False
    dtypes = set()
    for column in columns_of(frame):
        operand, _ = read_container(name, column)
        is_plain = type(operand.array) is np.ndarray and operand.array.ndim == 1
        dtypes.add(operand.array.dtype if is_plain else OBJECT)
    return len(dtypes) <= 1 and OBJECT not in dtypes


def _single_pandas_dtype(frame: Any) -> np.dtype[Any] | None:
    """Return the NumPy dtype that all columns of a pandas frame share, if there is one."""
    if not is_pandas(frame, "DataFrame"):
        return None
    dtypes = set(frame.dtypes)
    if len(dtypes) != 1:
        return None
    (dtype,) = dtypes
    return dtype if isinstance(dtype, np.dtype) else None


def read_as_matrix(name: str, frame: Any) -> Operand:
    """Read a frame as an operand whose elements are its cells."""
    dtype = _single_pandas_dtype(frame)
    if dtype is not None:
        matrix = frame.to_numpy()
        return Operand.of(name, NUMPY, matrix, type_of_column(matrix))
    parts = [read_container(name, column)[0] for column in columns_of(frame)]
    if not parts:
        return Operand.of(name, NUMPY, np.asarray(frame))
    matrix = FrameLayout.of([frame]).matrix([np.asarray(part.array) for part in parts])
    has_times = any(part.type.has_times for part in parts)
    return Operand.of(name, NUMPY, matrix, replace(NULLABLE, has_times=has_times))


class FrameLayout(NamedTuple):
    """How the columns of some frames are put side by side."""

    by_pandas: bool  # times become pandas' objects
    as_objects: bool  # pandas gives objects for more mixtures of dtypes than NumPy's rule does

    @classmethod
    def of(cls, arguments: list[Any]) -> FrameLayout:
        frames = [data for data in arguments if is_pandas(data, "DataFrame")]
        as_objects = any(frame.iloc[:0].to_numpy().dtype == OBJECT for frame in frames)
        held = [data for data in arguments if isinstance(data, HeldFrame)]
        return cls(
            by_pandas=bool(frames) or any(frame.by_pandas for frame in held),
            as_objects=as_objects or any(frame.as_objects for frame in held),
        )

    def matrix(self, columns: list[np.ndarray]) -> np.ndarray:
        """Put columns side by side in their common dtype, or as objects where that would round."""
        if any(map(containers.is_masked_array, columns)):
            values = self.matrix([np.ma.getdata(column) for column in columns])
            return np.ma.MaskedArray(values, np.transpose(list(map(np.ma.getmaskarray, columns))))
        columns = [column if column.ndim == 1 else object_array(column) for column in columns]
        dtype = None if self.as_objects else _exact_common_dtype(columns)
        if dtype is not None:
            return np.array(columns, dtype).T
        transposed = np.empty((len(columns), len(columns[0])), object)
        for cells, column in zip(transposed, columns, strict=True):
            if column.dtype.kind not in "Mm":
                cells[:] = column
            elif self.by_pandas:
                cells[:] = times.as_timestamps(column)
            else:  # a cast would turn nanoseconds into ints
                cells[:] = object_array(column)
        return transposed.T


def _exact_common_dtype(columns: list[np.ndarray]) -> np.dtype[Any] | None:
    """Return the dtype that numbers or times promote to, unless it would change a value."""
    kinds = {column.dtype.kind for column in columns}
    if not (kinds <= set("biufc") or kinds == {"M"} or kinds == {"m"}):
        return None
    dtype = np.result_type(*{column.dtype for column in columns})
    return dtype if all(_holds_exactly(dtype, column) for column in columns) else None


def _holds_exactly(dtype: np.dtype[Any], values: np.ndarray) -> bool:
    """Whether a dtype that `values` was promoted to holds them all."""
    if values.dtype == dtype:
        return True
    if dtype.kind in "Mm":
        round_trip = values.astype(dtype).astype(values.dtype)
        return bool(((round_trip == values) | np.isnat(values)).all())
    becomes_float = values.dtype.kind in "iu" and dtype.kind not in "iu"
    if not becomes_float:
        return True
    large = values[(values > _EXACT_IN_FLOATS) | (values < -_EXACT_IN_FLOATS)]
    return bool(large.astype(dtype).tolist() == large.tolist())  # Python compares them exactly
