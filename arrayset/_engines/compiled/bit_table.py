"""A table of flags with one bit for each word of a range, where bytes would outgrow the cache."""

from __future__ import annotations

import numpy as np
from numba import int64, uint64

from ..._dtypes import Array
from .loading import answers, kernel, reads, writes
from .probe import CompiledProbe, Dtypes

_CELL_BITS = np.uint64(64)


class BitTable(CompiledProbe):
    """Its last cell stays empty, and answers for words outside the range."""

    def __init__(self, dtypes: Dtypes, low: int, high: int) -> None:
        super().__init__(dtypes)
        self.low = low
        self.span = high - low + 1
        self._fill = fill.load(dtypes.words)
        self._look_up = look_up.load(dtypes.words)

    def build(self, members: Array) -> bool:
        self.cells = np.zeros(self.span // int(_CELL_BITS) + 2, np.uint64)
        self._fill(members, self.low, self.cells)
        return True

    def find_into(self, words: Array, out: Array) -> None:
        self._look_up(words, self.low, self.cells, out)


@kernel(lambda word, position: (reads(word), int64, writes(uint64)))
def fill(members: Array, low: int, cells: Array) -> None:
    outside = uint64(cells.size - 1) * _CELL_BITS
    for member in members:
        bit = min(uint64(member) - uint64(low), outside)
        cells[bit // _CELL_BITS] |= uint64(1) << (bit % _CELL_BITS)
    cells[-1] = 0


@kernel(lambda word, position: (reads(word), int64, reads(uint64), answers(position)))
def look_up(words: Array, low: int, cells: Array, out: Array) -> None:
    outside = uint64(cells.size - 1) * _CELL_BITS
    for i in range(words.size):
        bit = min(uint64(words[i]) - uint64(low), outside)
        out[i] = (cells[bit // _CELL_BITS] >> (bit % _CELL_BITS)) & uint64(1)
