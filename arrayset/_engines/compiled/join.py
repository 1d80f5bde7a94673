"""Writing the pairs of a join in two passes: one counts them, and one fills them in."""

from __future__ import annotations

from itertools import accumulate

import numpy as np
from numba import int64, uint64

from ..._backends import NUMPY
from ..._blocks import split
from ..._core.join import Stretches, allocate_pairs
from ..._dtypes import Array
from ..._plan.compiled import writes_pairs_by_row
from .instructions import prefetch
from .loading import kernel, reads, writes
from .probe import contiguous
from .rows import WORD

# The stretches of this many rows are fetched together, by a loop whose cache misses overlap.
_BATCH = 256


def pairs(rows: Stretches) -> tuple[Array, Array] | None:
    """For rows that share stretches. None if some have so many pairs that threads should too."""
    count_block, write_block = count_pairs.load(WORD), write_pairs.load(WORD)
    numbers = contiguous(rows.numbers)
    blocks = split(numbers.shape, NUMPY.block)
    sizes = NUMPY.each(
        lambda block: count_block(numbers[block.where], rows.counts, rows.fewest), blocks
    )
    if not writes_pairs_by_row(max(sizes, default=0), NUMPY.block):
        return None
    edges = list(accumulate(sizes, initial=0))
    left, right = allocate_pairs(NUMPY, edges[-1])

    def write(number: int) -> None:
        block, places = blocks[number], slice(edges[number], edges[number + 1])
        write_block(
            numbers[block.where],
            block.start,
            rows.begins,
            rows.counts,
            rows.fewest,
            rows.partners,
            left[places],
            right[places],
        )

    NUMPY.each(write, range(len(blocks)))
    return left, right


@kernel(lambda word, position: (reads(word), reads(word), int64))
def count_pairs(numbers: Array, counts: Array, fewest: int) -> int:
    last = uint64(counts.size - 1)
    total = 0
    for row in range(numbers.size):
        total += max(counts[min(uint64(numbers[row]), last)], fewest)
    return total


@kernel(
    lambda word, position: (
        reads(word),
        int64,
        reads(word),
        reads(word),
        int64,
        reads(word),
        writes(word),
        writes(word),
    )
)
def write_pairs(
    numbers: Array,
    first_row: int,
    begins: Array,
    counts: Array,
    fewest: int,
    partners: Array,
    left: Array,
    right: Array,
) -> None:
    """No user can write to these arrays, so the pairs are as many as `count_pairs` has said."""
    last = uint64(counts.size - 1)
    own_begins = np.empty(_BATCH, np.uint64)
    own_counts = np.empty(_BATCH, np.uint64)
    place = uint64(0)
    for batch in range(0, numbers.size, _BATCH):
        rows = numbers[batch : batch + _BATCH]
        for i in range(rows.size):
            number = min(uint64(rows[i]), last)
            own_begins[i], own_counts[i] = begins[number], max(counts[number], fewest)
        for i in range(rows.size):
            prefetch(partners, own_begins[i])
        for i in range(rows.size):
            for turn in range(own_counts[i]):
                left[place] = first_row + batch + i
                right[place] = partners[own_begins[i] + turn]
                place += uint64(1)
