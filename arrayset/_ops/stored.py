"""The distinct values of an array on disk, found a tile at a time."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .._blocks import OnDisk, flat_positions, whole_tiles
from .._core import DistinctRequest, Engine, Fields, Selection
from .._dtypes import Array
from .._inputs import Operand
from .promotion import concat


def distinct_by_tiles(engine: Engine, operand: Operand, request: DistinctRequest) -> Selection:
    """Do what `Engine.distinct` does, but for the inverse, with only one tile in memory."""
    # Floats need their positions too, since the first zero gives the sign.
    needs_first = request.wanted.first or request.by_appearance or operand.dtype.kind in "fc"
    wanted = Fields(first=needs_first, counts=request.wanted.counts)
    ascending = DistinctRequest(equal_nan=request.equal_nan, wanted=wanted)
    found: list[Selection] = []
    for tile in whole_tiles(operand.array, operand.shape):
        values = operand.array[tile.where].reshape(-1)
        selection = engine.distinct(operand.with_elements(values, values.shape), ascending)
        if needs_first:
            selection.first = flat_positions(tile, selection.first, operand.shape)
        found.append(selection)
        # Waiting until the values have doubled keeps the work of all merges linear.
        if sum(later.chosen.size for later in found[1:]) > found[0].chosen.size:
            found = [_merged(engine, found, ascending)]
    return _merged(engine, found, replace(request, wanted=wanted))


def is_on_disk(operand: Operand) -> bool:
    """Whether the elements are the values of an array on disk."""
    return isinstance(operand.array, OnDisk) and operand.row_shape is None


def _merged(engine: Engine, parts: list[Selection], request: DistinctRequest) -> Selection:
    """Return the distinct values of several parts, with their least positions and total counts."""
    b = engine.b
    wanted = request.wanted
    values = concat(b, *(part.chosen for part in parts))
    order: Array = slice(None)
    if wanted.first:
        positions = np.concatenate([part.first for part in parts])
        order = b.argsort(positions)
        values = values.taken(order)
    fields = Fields(first=wanted.first, inverse=wanted.counts)
    merged = engine.distinct(values, replace(request, wanted=fields))
    if wanted.first:
        merged.first = positions[order[merged.first]]
    if wanted.counts:
        counts = np.concatenate([part.counts for part in parts])[order]
        merged.counts = np.zeros(merged.chosen.size, np.int64)
        np.add.at(merged.counts, merged.inverse, counts)
        merged.inverse = None
    return merged
