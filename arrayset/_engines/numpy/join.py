"""The steps of a join that counting and repeating do faster than sorting and searching."""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._dtypes import Array
from .sorting import stable_order


def order_by_counting(groups: Array, count: int) -> tuple[Array, Array]:
    sizes = np.zeros(count + 2, np.int64)
    np.add.at(sizes[1:], groups, 1)
    edges = sizes[:-1].cumsum()
    if not np.any(groups[1:] < groups[:-1]):
        return np.arange(len(groups), dtype=np.int64), edges
    order, _ = stable_order(groups, 0, count)
    return order, edges


def owners_by_repeating(edges: Array, places: Array) -> Array:
    first, last = edges[1:].searchsorted(places[[0, -1]], "right")
    inner_edges = edges[first : last + 2].clip(places[0], places[-1] + 1)
    lengths = inner_edges[1:] - inner_edges[:-1]
    return NUMPY.repeat(np.arange(first, last + 1, dtype=np.int64), lengths)
