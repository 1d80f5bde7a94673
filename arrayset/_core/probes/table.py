"""Index a table by the word itself. Its last entry answers for words outside the range."""

from __future__ import annotations

from ..._backends import Backend
from ..._blocks import split
from ..._dtypes import Array, Number
from .common import Probe, position_dtype


class Table(Probe):
    def __init__(self, b: Backend, low: int, high: int, empty: int, dtype: Number) -> None:
        self.b = b
        self.low = low
        self.entries = b.full(high - low + 2, empty, dtype)

    @classmethod
    def of_flags(cls, b: Backend, members: Array, low: int, high: int) -> Table:
        table = cls(b, low, high, False, Number.bool)
        for block in split(members.shape, b.block):
            b.scatter(table.entries, offsets(b, members[block.where], low), True)
        return table

    @classmethod
    def of_positions(cls, b: Backend, members: Array, low: int, high: int) -> Table:
        count = members.shape[0]
        dtype = position_dtype(count)
        table = cls(b, low, high, count, dtype)
        b.scatter_min(table.entries, offsets(b, members, low), b.cast(b.arange(count), dtype))
        table.entries |= -b.cast(table.entries == count, dtype)  # what stayed empty becomes -1
        return table

    def slots(self, words: Array) -> Array:
        b, span = self.b, self.entries.shape[0] - 1
        slots = offsets(b, words, self.low)
        holds_every_word = span == 1 << b.dtype_of(words).bits
        return slots if holds_every_word else b.clamp(slots, span)

    def find(self, words: Array) -> Array:
        return self.b.take(self.entries, self.slots(words))


def offsets(b: Backend, words: Array, low: int) -> Array:
    """A new int64 array. The subtraction may wrap, but never into the table's range."""
    wide = b.cast(words, Number.int64)
    if wide.dtype == words.dtype:
        return words - low
    wide -= low
    return wide
