"""Finding runs and keeping their heads, in blocks on threads."""

from __future__ import annotations

from itertools import accumulate

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, split
from ..._dtypes import Array


def run_starts(words: Array) -> Array:
    starts = np.empty(len(words), bool)
    starts[0] = True
    earlier, later, differs = words[:-1], words[1:], starts[1:]

    def compare(block: Block) -> None:
        np.not_equal(earlier[block.where], later[block.where], out=differs[block.where])

    NUMPY.each(compare, split(later.shape, 2 * NUMPY.block))
    return starts


def compress(x: Array, keep: Array) -> Array:
    """`x[keep]`, with no array of positions as long as the result."""
    if len(x) <= NUMPY.block:
        return NUMPY.compress(x, keep)
    blocks = split(keep.shape, NUMPY.block)
    counts = (int(np.count_nonzero(keep[block.where])) for block in blocks)
    edges = list(accumulate(counts, initial=0))
    result = np.empty_like(x, shape=edges[-1])

    def fill(number: int) -> None:
        where = blocks[number].where
        part, target = x[where], result[edges[number] : edges[number + 1]]
        target[:] = part if len(target) == len(part) else NUMPY.compress(part, keep[where])

    NUMPY.each(fill, range(len(blocks)))
    return result
