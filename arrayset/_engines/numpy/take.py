"""A long gather, whose cache misses and fresh pages threads can share."""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, split
from ..._dtypes import Array


def on_threads(x: Array, places: Array, *, overwrites_places: bool) -> Array:
    is_reusable = overwrites_places and places.dtype == x.dtype and places.flags.writeable
    result = places if is_reusable else np.empty(len(places), x.dtype)

    def fill(block: Block) -> None:
        own_places = places[block.where].astype(np.intp, copy=False)
        x.take(own_places, out=result[block.where], mode="wrap")

    NUMPY.each(fill, split(places.shape, NUMPY.block))
    return result
