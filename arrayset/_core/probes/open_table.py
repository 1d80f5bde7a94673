"""A hash table that grows: open addressing, with all words taking one step in each round.

A slot holds a member's position. A word's slots are the top bits of a linear congruential
sequence, whose multiplier is random so that no input can be made to collide.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable

from ..._backends import Backend
from ..._blocks import split
from ..._dtypes import Array, DType, Number
from ..._plan.growing import is_crowded, open_table_bits
from .common import Probe, or_missing, position_dtype


class OpenTable(Probe):
    def __init__(self, b: Backend, dtype: DType, encode: Callable[[Array], Array]) -> None:
        """`encode` gives one word for each value. The values are kept, since it loses -0.0."""
        self.b, self.dtype, self.encode = b, dtype, encode
        self.values, self.count = b.empty(0, dtype), 0  # in order of arrival, with room to spare
        self.slots: Array = None
        self.multiplier = secrets.randbits(60) << 3 | 5  # this form visits every slot

    def find(self, words: Array) -> Array:
        self._make_room(0)
        held, _ = self._walk(words)
        return or_missing(self.b, held != self.empty, held)

    def add(self, values: Array) -> Array:
        """Flags for the values that were new. After an error, none has been added."""
        before, blocks = self.count, split(values.shape, self.b.block)
        flags = self.b.empty(values.shape, Number.bool)
        try:
            for block in blocks:
                flags[block.where] = self._add(values[block.where])
        except BaseException:
            self.count, self.slots = before, None
            raise
        return flags

    def _add(self, values: Array) -> Array:
        """All take a position for now, so that repeats within the batch meet like any others."""
        b, start = self.b, self.count
        self._make_room(values.shape[0])
        self.values[start : start + values.shape[0]] = values
        own = self._positions(start, values.shape[0])
        held, places = self._walk(self.encode(values), own)
        is_new = held == own
        new = b.nonzero(is_new)
        b.scatter(self.slots, b.take(places, new), own[: new.shape[0]])
        self.values[start : start + new.shape[0]] = b.take(values, new)
        self.count += new.shape[0]
        return is_new

    def _walk(self, words: Array, own: Array = None, distinct: bool = False) -> tuple[Array, Array]:
        """What each word's last slot holds, and that slot. Empty ones are claimed for `own`."""
        b, hashes = self.b, self.b.cast(words, Number.int64) * self.multiplier
        pending: Array = None
        while True:
            places = b.top_bits(b.copy(hashes), self.bits)
            held = b.take(self.slots, places)
            if own is not None:
                # Equal words are in step, so the first of them wins.
                free = b.nonzero(held == self.empty)
                b.scatter_min(self.slots, b.take(places, free), b.take(own, free))
                held = b.take(self.slots, places)
            if distinct:
                taken = held != own
            else:
                taken = self.encode(b.take_or_last(self.values, held)) != words
                taken = taken if own is not None else taken & (held != self.empty)
            if pending is None:
                last_held, last_places = held, places
            else:
                b.scatter(last_held, pending, held)
                b.scatter(last_places, pending, places)
            if not (on := b.nonzero(taken)).shape[0]:
                return last_held, last_places
            pending = on if pending is None else b.take(pending, on)
            words, own = b.take(words, on), None if own is None else b.take(own, on)
            hashes = b.take(hashes, on) * self.multiplier + 1

    def _positions(self, start: int, count: int) -> Array:
        return self.b.xp.arange(start, start + count, dtype=self.slots.dtype, device=self.b.device)

    def _make_room(self, more: int) -> None:
        b, count, needed = self.b, self.count, self.count + more
        if needed > self.values.shape[0] or not needed:
            values = b.empty(needed + needed // 2 + 1, self.dtype)
            values[:count] = self.values[:count]
            self.values = values
        if self.slots is not None and not is_crowded(needed, self.slots.shape[0]):
            return
        self.bits, self.slots = open_table_bits(needed), None
        dtype = position_dtype(1 << self.bits)
        try:
            self.empty, self.slots = dtype.max, b.full(1 << self.bits, dtype.max, dtype)
            for _, start, stop in split((count,), b.block):
                words = self.encode(self.values[start:stop])
                self._walk(words, self._positions(start, stop - start), distinct=True)
        except BaseException:
            self.slots = None
            raise
