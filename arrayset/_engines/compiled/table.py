"""A table indexed by the word itself. Its last entry answers for words outside the range."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import boolean, int64, uint64

from ..._dtypes import Array
from .loading import answers, kernel, reads, writes
from .probe import CompiledProbe, Dtypes


class RangeTable(CompiledProbe):
    """An entry is a flag, or one more than a position. Either way, 0 means absent."""

    def __init__(self, dtypes: Dtypes, low: int, high: int) -> None:
        super().__init__(dtypes)
        self.low = low
        self.span = high - low + 1
        self._fill = fill.load(*dtypes)
        self._look_up = look_up.load(*dtypes)

    def build(self, members: Array) -> bool:
        positions = self.dtypes.positions
        self.entries = np.zeros(self.span + 1, bool if positions is None else positions)
        self._fill(members, self.low, self.entries)
        return True

    def find_into(self, words: Array, out: Array) -> None:
        self._look_up(words, self.low, self.entries, out)


def _entry(position: Any) -> Any:
    return boolean if position is None else position


@kernel(lambda word, position: (reads(word), int64, writes(_entry(position))))
def fill(members: Array, low: int, entries: Array) -> None:
    """Go backwards, so that the first of equal members writes last."""
    outside = uint64(entries.size - 1)
    for count in range(members.size, 0, -1):
        entries[min(uint64(members[uint64(count - 1)]) - uint64(low), outside)] = count
    entries[outside] = 0


@kernel(lambda word, position: (reads(word), int64, reads(_entry(position)), answers(position)))
def look_up(words: Array, low: int, entries: Array, out: Array) -> None:
    """A word below the range wraps round to a huge offset, so one `min` tests both ends."""
    outside = uint64(entries.size - 1)
    if out.itemsize == 1:
        flags, marks = out.view(np.uint8), entries.view(np.uint8)  # bools would each be tested
        for i in range(words.size):
            flags[i] = marks[min(uint64(words[i]) - uint64(low), outside)]
    else:
        for i in range(words.size):
            out[i] = entries[min(uint64(words[i]) - uint64(low), outside)] - 1
