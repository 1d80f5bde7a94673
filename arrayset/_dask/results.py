"""Turns the parts of a result, whose lengths depend on the values, into one Dask array."""

from __future__ import annotations

import math
from typing import Any

import dask.array as da
import numpy as np

from .. import _ops
from .._backends import NUMPY
from .._dtypes import Array
from .._inputs import Marked
from .._ops import SetRequest
from .._ops.results import check_size
from . import pieces
from .graph import All, Stage, as_array, each


def gathered(
    parts: Stage, empty: Array, size: int | None, fill_value: Any, axis: int | None = None
) -> da.Array:
    """Return the parts as one array, with any rows moved back to `axis`.

    With a `size`, it is cut or padded. The `fill_value` may be a stage of one task, or a function
    of the joined parts.
    """
    lengths: tuple[Any, ...] = (math.nan,) * parts.npartitions
    if size is not None:
        check_size(NUMPY, size, "this function")
        heads = All(each(_head, parts, size))
        parts = each(_fit, heads, None if axis is None else 0, size, fill_value)
        lengths = (size,)
    if isinstance(empty, Marked):  # `unique` keeps a subclass
        parts = each(np.asarray, parts)
        empty = np.asarray(empty)
    row_chunks = tuple((length,) for length in empty.shape[1:])
    result = as_array(parts, (lengths, *row_chunks), empty)
    return result if axis is None else da.moveaxis(result, 0, axis)


def _head(part: Array, size: int) -> Array:
    return part[: min(size, part.shape[0]), ...]


def _fit(heads: list[Array], axis: int | None, size: int, fill_value: Any) -> Array:
    values = pieces.concat(heads)
    if callable(fill_value):
        fill_value = fill_value(values)
    return _ops.resized(SetRequest(axis=axis, size=size, fill_value=fill_value), values)
