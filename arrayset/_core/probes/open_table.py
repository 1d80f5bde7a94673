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
        self.b = b
        self.dtype = dtype
        self.encode = encode
        self.values = b.empty(0, dtype)  # in order of arrival, with room to spare
        self.count = 0
        self.slots: Array = None  # None until they are needed, and after an error
        self.multiplier = secrets.randbits(60) << 3 | 5  # this form visits every slot

    def find(self, words: Array) -> Array:
        self._make_room(0)
        held, _ = self._walk(words)
        return or_missing(self.b, held != self.empty, held)

    def add(self, values: Array) -> Array:
        """Flags for the values that were new. After an error, none has been added."""
        count_before = self.count
        flags = self.b.empty(values.shape, Number.bool)
        try:
            for block in split(values.shape, self.b.block):
                flags[block.where] = self._add(values[block.where])
        except BaseException:
            self.count, self.slots = count_before, None
            raise
        return flags

    def _add(self, values: Array) -> Array:
        """All take a position for now, so that repeats within the batch meet like any others."""
        b, start = self.b, self.count
        self._make_room(values.shape[0])
        self.values[start : start + values.shape[0]] = values
        claims = self._positions(start, values.shape[0])
        held, places = self._walk(self.encode(values), claims)
        is_new = held == claims
        # The new values close ranks, and their slots learn their final positions.
        new = b.nonzero(is_new)
        b.scatter(self.slots, b.take(places, new), claims[: new.shape[0]])
        self.values[start : start + new.shape[0]] = b.take(values, new)
        self.count += new.shape[0]
        return is_new

    def _walk(
        self, words: Array, claims: Array = None, *, distinct: bool = False
    ) -> tuple[Array, Array]:
        """Move each word on until its slot holds an equal one or is empty.

        Return what that slot holds, and its place. With `claims`, an empty slot is given the
        word's position. `distinct` promises that no two words are equal, so none is compared.
        """
        b = self.b
        hashes = b.cast(words, Number.int64) * self.multiplier
        walking: Array = None  # which of the words still are; None for all
        while True:
            places = b.top_bits(b.copy(hashes), self.bits)
            held = b.take(self.slots, places)
            if claims is not None:
                # Equal words are in step, so the first of them wins.
                free = b.nonzero(held == self.empty)
                b.scatter_min(self.slots, b.take(places, free), b.take(claims, free))
                held = b.take(self.slots, places)
            if walking is None:
                final_held, final_places = held, places
            else:
                b.scatter(final_held, walking, held)
                b.scatter(final_places, walking, places)

            if distinct:
                holds_other = held != claims
            else:
                holds_other = self.encode(b.take_or_last(self.values, held)) != words
            if claims is None:
                holds_other = holds_other & (held != self.empty)
            going_on = b.nonzero(holds_other)
            if not going_on.shape[0]:
                return final_held, final_places
            walking = going_on if walking is None else b.take(walking, going_on)
            words = b.take(words, going_on)
            claims = None if claims is None else b.take(claims, going_on)
            hashes = b.take(hashes, going_on) * self.multiplier + 1

    def _positions(self, start: int, count: int) -> Array:
        return self.b.xp.arange(start, start + count, dtype=self.slots.dtype, device=self.b.device)

    def _make_room(self, more: int) -> None:
        needed = self.count + more
        if needed > self.values.shape[0] or not needed:
            values = self.b.empty(needed + needed // 2 + 1, self.dtype)
            values[: self.count] = self.values[: self.count]
            self.values = values
        if self.slots is None or is_crowded(needed, self.slots.shape[0]):
            self._rebuild_slots(open_table_bits(needed))

    def _rebuild_slots(self, bits: int) -> None:
        self.slots = None  # frees the old ones first
        dtype = position_dtype(1 << bits)
        self.bits = bits
        self.empty = dtype.max
        try:
            self.slots = self.b.full(1 << bits, self.empty, dtype)
            for _, start, stop in split((self.count,), self.b.block):
                words = self.encode(self.values[start:stop])
                self._walk(words, self._positions(start, stop - start), distinct=True)
        except BaseException:
            self.slots = None
            raise
