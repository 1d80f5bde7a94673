"""A stream in which equal words come in runs, as the labels of an image do."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, split
from ..._core import Fields
from ..._core.grouping import run_lengths
from ..._dtypes import Array
from ..._keys import Keys, Stream
from ..._plan.grouping import runs_repay


class CollapsedStream:
    """One word for each run. What is found out about those words can be spread over the stream."""

    def __init__(self, stream: Stream) -> None:
        def collapse(block: Block) -> tuple[Array, Array]:
            words = stream.read(block).words
            heads = NUMPY.nonzero(NUMPY.run_starts(words))
            return NUMPY.take(words, heads), heads + block.start

        self.size = stream.size
        # There is little work for each word, so the blocks may be larger.
        self.blocks: Sequence[Block] = split(stream.shape, 2 * stream.block_size)
        words, heads = zip(*NUMPY.each(collapse, self.blocks), strict=True)
        self.stream = Stream.of(NUMPY, Keys(np.concatenate(words)))
        self.heads = np.concatenate(heads)
        self.runs_before = list(accumulate(map(len, heads), initial=0))  # by block

    @property
    def has_few_runs(self) -> bool:
        """False if the sample has misled."""
        return runs_repay(self.stream.size, self.size)

    def spread(self, wanted: Fields, count: int, first: Array, inverse: Array) -> tuple[Array, ...]:
        """From `count` groups of runs, return the first positions, inverse and counts of all."""
        counts = None
        if wanted.counts:
            counts = np.zeros(count, np.int64)
            np.add.at(counts, inverse, run_lengths(NUMPY, self.heads, self.size))
        first = None if first is None else NUMPY.take(self.heads, first)
        inverse = self._repeated(inverse) if wanted.inverse else None
        return first, inverse, counts

    def _repeated(self, codes: Array) -> Array:
        result = np.empty(self.size, np.int64)

        def fill(number: int) -> None:
            block = self.blocks[number]
            runs = slice(self.runs_before[number], self.runs_before[number + 1])
            lengths = run_lengths(NUMPY, self.heads[runs], block.stop)
            result[block.where] = NUMPY.repeat(codes[runs], lengths)

        NUMPY.each(fill, range(len(self.blocks)))
        return result
