"""take: every chunk of positions meets all the values."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import dask.array as da
import numpy as np

from .. import _ops
from .._dtypes import OBJECT
from .._inputs import Call, frames, require_order, to_numpy
from .._inputs.take import gatherer_of
from .._ops import NO_FILL, TakeRequest
from .._ops.replacements import has_null
from .._ops.take_positions import numbers_and_nulls
from . import pieces
from .graph import All, as_array, each
from .operands import Side, as_dask, check_library, lazily
from .units import check_same_unit


def take(request: TakeRequest, values: Any, positions: Any, fill: Any = NO_FILL) -> da.Array:
    require_order(values=values, positions=positions)
    if as_dask(fill) is not None:
        raise TypeError("fill must be known when the graph is built; call compute() on it first")
    check_same_unit({"values": values, "fill": fill})
    positions = _without_nulls(positions)
    container = frames.stand_in(values)
    if gatherer_of(container) is not None:  # a chunk is an array, and cannot be a column or a frame
        fill = NO_FILL if fill is None else fill
        _refuse_several_dtypes(container)
        values = _as_array(values, needs_null=fill is NO_FILL)
    lazy_values = as_dask(values)
    places: da.Array
    if lazy_values is None:
        places = as_dask(positions)
        check_library("values", values, places)
        example = values
    else:
        places = lazily("positions", positions, model=lazy_values)
        rows = Side.of("values", lazy_values, axis=0)
        values = each(pieces.concat, All(rows.array))
        example = rows.empty

    no_places = pieces.no_values(places._meta) if places.size else pieces.no_indices(places._meta)
    meta = _ops.take(request, example, no_places, fill)
    # No chunk may choose a dtype of its own, by values that the example lacks.
    in_task = request if lazy_values is None else replace(request, dtype=meta.dtype)
    chunks = places.chunks + tuple((length,) for length in meta.shape[1:])
    return as_array(each(_ops.take, in_task, values, places, fill), chunks, meta)


def _without_nulls(positions: Any) -> Any:
    """Put -1 for the nulls in a lazy column of integers, which Dask would turn into objects."""
    dtype = getattr(positions, "dtype", None)
    is_lazy_column = frames.stand_in(positions) is not positions and dtype is not None
    if is_lazy_column and not isinstance(dtype, np.dtype) and positions.dtype.kind in "iu":
        return positions.astype("Int64").fillna(-1).astype("int64")
    return positions


def _refuse_several_dtypes(container: Any) -> None:
    if not frames.is_frame(container):
        return
    columns = frames.columns_of(container)
    dtypes = {str(column.dtype if hasattr(column, "dtype") else column.type) for column in columns}
    if len(dtypes) > 1:
        raise TypeError(
            f"values has columns of the dtypes {', '.join(sorted(dtypes))}, and a Dask array has "
            "only one; pass columns(values), which gives an array for each"
        )


def _as_array(container: Any, *, needs_null: bool) -> Any:
    """Return a column or a frame as an array, lazy if that was.

    Integers, bools and text become objects if they must hold a null, and so are never rounded.
    """
    array = as_dask(container)
    if array is None and frames.is_frame(container):
        array = np.stack(list(map(_column_as_array, frames.columns_of(container))), axis=1)
    elif array is None:
        array = _column_as_array(container)
    return array.astype(object) if needs_null and not has_null(array.dtype) else array


def _column_as_array(column: Any) -> np.ndarray:
    numbers, is_null = numbers_and_nulls(Call({"values": column}).operands[0])
    if is_null is None or has_null(numbers.dtype):
        return to_numpy("values", column, OBJECT, rows=False)
    objects: np.ndarray = numbers.array.astype(object)
    objects[is_null] = None
    return objects
