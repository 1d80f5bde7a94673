"""take: every chunk of positions meets all the values."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import dask.array as da

from .. import _ops
from .._dtypes import OBJECT
from .._inputs import require_order, to_numpy
from .._inputs.take import gatherer_of
from .._ops import NO_FILL, TakeRequest
from . import pieces
from .graph import All, as_array, each
from .operands import Side, as_dask, check_library, lazily
from .units import check_same_unit


def take(request: TakeRequest, values: Any, positions: Any, fill: Any = NO_FILL) -> da.Array:
    require_order(values=values, positions=positions)
    if as_dask(fill) is not None:
        raise TypeError("fill must be known when the graph is built; call compute() on it first")
    check_same_unit({"values": values, "fill": fill})
    lazy_values = as_dask(values)
    places: da.Array
    if lazy_values is None:
        places = as_dask(positions)
        check_library("values", values, places)
        if gatherer_of(values) is not None:  # a chunk is an array, and cannot be a column
            values = to_numpy("values", values, OBJECT, rows=False)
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
