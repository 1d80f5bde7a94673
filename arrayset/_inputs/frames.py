"""Data frames and tables, whose columns each keep their own dtype."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._backends import NUMPY
from .._dtypes import OBJECT
from . import containers, times
from .containers import exports_arrow, has_dtype, is_pandas, is_polars
from .operand import Operand
from .packed import objects


def is_frame(data: Any) -> bool:
    if is_pandas(data, "DataFrame"):
        return True
    return exports_arrow(data) and has_dtype(data) and len(getattr(data, "shape", ())) == 2


def columns_of(data: Any) -> list[Any] | None:
    if not is_frame(data):
        return None
    if is_pandas(data, "DataFrame"):
        return [column for _, column in data.items()]
    return [data[column] if isinstance(column, str) else column for column in data.columns]


def struct_fields(data: Any) -> tuple[str, ...] | None:
    """The fields of a Polars struct column, which NumPy sees as the columns of a matrix."""
    is_struct = is_polars(data) and hasattr(getattr(data, "dtype", None), "fields")
    return tuple(data.struct.fields) if is_struct else None


def is_uniform(name: str, frame: Any) -> bool:
    """Whether a frame is a matrix of one NumPy dtype other than objects."""
    if (dtype := _single_dtype(frame)) is not None:
        return dtype != OBJECT
    if any(hasattr(own, "units") for own in getattr(frame, "dtypes", ())):
        return False
    arrays = (containers.read(name, column)[0].array for column in columns_of(frame) or ())
    dtypes = {a.dtype if type(a) is np.ndarray and a.ndim == 1 else OBJECT for a in arrays}
    return len(dtypes) <= 1 and OBJECT not in dtypes


def _single_dtype(frame: Any) -> np.dtype[Any] | None:
    dtypes = set(frame.dtypes) if is_pandas(frame, "DataFrame") else set()
    return dtypes.pop() if len(dtypes) == 1 and isinstance(*dtypes, np.dtype) else None  # type: ignore[call-arg]


def cells(name: str, frame: Any) -> Operand:
    """A frame as a matrix."""
    if (dtype := _single_dtype(frame)) is not None:
        traits = containers.traits_of(dtype) | ({"nulls"} if dtype != OBJECT else set())
        return Operand.of(name, NUMPY, frame.to_numpy(), frozenset(traits))  # type: ignore[arg-type]
    parts = [containers.read(name, column)[0] for column in columns_of(frame) or ()]
    if not parts:
        return Operand.of(name, NUMPY, np.asarray(frame))
    matrix = FrameLayout.of([frame]).matrix([np.asarray(part.array) for part in parts])
    traits = frozenset().union(*(part.traits for part in parts)) & {"nulls", "times"}
    return Operand.of(name, NUMPY, matrix, traits)


class FrameLayout(NamedTuple):
    """How the columns of some frames are put side by side."""

    by_pandas: bool  # times become pandas' objects
    as_objects: bool  # pandas gives objects for more mixtures of dtypes than NumPy's rule does

    @classmethod
    def of(cls, frames: list[Any]) -> FrameLayout:
        own = [frame for frame in frames if is_pandas(frame, "DataFrame")]
        return cls(bool(own), any(frame.iloc[:0].to_numpy().dtype == OBJECT for frame in own))

    def matrix(self, parts: list[np.ndarray]) -> np.ndarray:
        """In the parts' common dtype, or as objects where that would round."""
        parts = [part if part.ndim == 1 else objects(part) for part in parts]
        kinds = {part.dtype.kind for part in parts}
        if not self.as_objects and (kinds <= set("biufc") or kinds in ({"M"}, {"m"})):
            dtype = np.result_type(*{part.dtype for part in parts})
            if all(_holds(dtype, part) for part in parts):
                return np.array(parts, dtype).T
        matrix = np.empty((len(parts), len(parts[0])), object)
        for row, part in zip(matrix, parts, strict=True):
            if part.dtype.kind not in "Mm":
                row[:] = part
            else:  # a cast would turn nanoseconds into ints
                row[:] = times.as_timestamps(part) if self.by_pandas else objects(part)
        return matrix.T


def _holds(dtype: np.dtype[Any], values: np.ndarray) -> bool:
    """Whether a dtype that `values` was promoted to holds them all."""
    if values.dtype == dtype:
        return True
    if dtype.kind in "Mm":
        return bool(
            ((values.astype(dtype).astype(values.dtype) == values) | np.isnat(values)).all()
        )
    if values.dtype.kind not in "iu" or dtype.kind in "iu":
        return True
    large = values[(values > 2**53) | (values < -(2**53))]
    return bool(large.astype(dtype).tolist() == large.tolist())
