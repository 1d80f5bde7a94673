"""Index a table by the word itself. Its last entry answers for words outside the range."""

from __future__ import annotations

from ..._backends import Backend, FusingBackend, Query
from ..._blocks import Block, Stream, each
from ..._dtypes import Array, Number
from ..._plan import marks_privately
from .common import Probe, position_dtype


class Table(Probe):
    def __init__(self, b: Backend, low: int, high: int, empty: int, dtype: Number) -> None:
        self.b, self.low, self.entries = b, low, b.full(high - low + 2, empty, dtype)

    @classmethod
    def of_flags(cls, b: Backend, members: Stream, low: int, high: int, *, inside: bool) -> Table:
        """Members outside the range are ignored; `inside` promises that there are none."""
        table = cls(b, low, high, False, Number.bool)

        blocks = members.blocks()
        private = b.host and len(blocks) > 1 and marks_privately(high - low)

        def mark(block: Block) -> None:
            if private and table.entries[:-1].all():  # nothing is left to learn
                return
            words, valid = members.read(block)
            words = words if valid is None else b.take(words, b.nonzero(valid))
            # Threads that write to one small table would fight over its cache lines.
            own = b.xp.zeros_like(table.entries) if private else table.entries
            b.scatter(own, offsets(b, words, low) if inside else table.slots(words), True)
            if private:
                b.scatter(table.entries, b.nonzero(own), True)

        each(b, mark, blocks)
        table.entries[-1:] = False
        return table

    @classmethod
    def of_positions(cls, b: Backend, members: Array, low: int, high: int) -> Table:
        count = members.shape[0]
        dtype = position_dtype(count)
        table = cls(b, low, high, count, dtype)
        b.scatter_min(table.entries, offsets(b, members, low), b.cast(b.arange(count), dtype))
        table.entries |= -b.cast(table.entries == count, dtype)
        return table

    def slots(self, words: Array) -> Array:
        b, span, slots = self.b, self.entries.shape[0] - 1, offsets(self.b, words, self.low)
        return slots if span == 1 << b.dtype_of(words).bits else b.clamp(slots, span)

    def find(self, words: Array) -> Array:
        return self.b.take(self.entries, self.slots(words))

    def launch(self, b: FusingBackend, query: Query) -> Array:
        return b.probe_table(query, self.entries, self.low)


def offsets(b: Backend, words: Array, low: int) -> Array:
    """A new int64 array. The subtraction may wrap, but never into the table's range."""
    wide = b.cast(words, Number.int64)
    if wide.dtype == words.dtype:
        return words - low
    wide -= low
    return wide
