"""A hash table that grows: open addressing, with all words taking one step in each round.

A slot holds a member's position. A word's slots are the top bits of a linear congruential
sequence, whose multiplier is random so that no input can be made to collide.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable

from ..._backends import Backend
from ..._blocks import split
from ..._dtypes import Array, Number
from ..._plan.growing import has_outsized_table, is_crowded, open_table_bits
from .common import Probe, or_missing, position_dtype
from .hashed_rows import column_salt, hash_columns


class OpenTable(Probe):
    """Numbers distinct values in order of arrival. A value is one word, or a row of several."""

    def __init__(self, b: Backend, like: Array, encode: Callable[[Array], Array]) -> None:
        """`like` shows the values' dtype and row shape, and `encode` gives their words.

        It is the values that are kept, since their words lose -0.0.
        """
        self.b = b
        self.encode = encode
        # In order of arrival, with room to spare.
        self.values = b.empty((0, *like.shape[1:]), b.dtype_of(like))
        self.count = 0
        self.slots: Array = None  # None until they are needed, and after an error
        self.multiplier = secrets.randbits(60) << 3 | 5  # this form visits every slot

    def find(self, words: Array) -> Array:
        self._make_room(0)
        held, _ = self._walk(words)
        return or_missing(self.b, held != self.empty, held)

    def add(self, values: Array) -> tuple[Array, Array]:
        """Return where the new values stand, and the position that each value has in the table.

        After an error, none has been added.
        """
        b, count_before = self.b, self.count
        positions = b.empty(values.shape[:1], b.index)
        try:
            if values.shape[0] <= b.block:
                new = self.add_into(values, positions)
            else:
                new_by_block = [
                    self.add_into(values[start:stop, ...], positions[start:stop]) + start
                    for _, start, stop in split(values.shape[:1], b.block)
                ]
                new = b.xp.concat(new_by_block)
            self._give_back_room()
        except BaseException:
            self._forget_all_but(count_before)
            raise
        return new, positions

    def add_into(self, values: Array, positions: Array) -> Array:
        """Do `add` for one block of at least one value, and return where the new ones stand.

        All take a position for now, so that repeats within the block meet like any others.
        """
        b, start = self.b, self.count
        self._make_room(values.shape[0])
        self.values[start : start + values.shape[0], ...] = values
        claims = self._positions(start, values.shape[0])
        held, places = self._walk(self.encode(values), claims)
        # The new values close ranks, and their slots learn their final positions.
        new = b.nonzero(held == claims)
        b.scatter(self.slots, b.take(places, new), claims[: new.shape[0]])
        self.values[start : start + new.shape[0], ...] = b.take(values, new)
        self.count += new.shape[0]
        positions[...] = b.cast(b.take(self.slots, places), b.index)
        return new

    def keep_first(self, count: int) -> None:
        """Forget the values that came after so many."""
        if count < self.count:
            self._forget_all_but(count)

    def _forget_all_but(self, count: int) -> None:
        self.count, self.slots = count, None

    def _walk(
        self, words: Array, claims: Array = None, *, distinct: bool = False
    ) -> tuple[Array, Array]:
        """Move each word on until its slot holds an equal one or is empty.

        Return what that slot holds, and its place. With `claims`, an empty slot is given the
        word's position. `distinct` promises that no two words are equal, so none is compared.
        """
        b = self.b
        hashes = self._first_hashes(words)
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

            holds_other = held != claims if distinct else self._differ(held, words)
            if claims is None:
                holds_other = holds_other & (held != self.empty)
            going_on = b.nonzero(holds_other)
            if not going_on.shape[0]:
                return final_held, final_places
            walking = going_on if walking is None else b.take(walking, going_on)
            words = b.take(words, going_on)
            claims = None if claims is None else b.take(claims, going_on)
            hashes = b.take(hashes, going_on) * self.multiplier + 1

    def _first_hashes(self, words: Array) -> Array:
        b = self.b
        if words.ndim == 2:
            salt = b.from_host(column_salt(words.shape[1], self.multiplier))
            words = hash_columns(b, b.transposed(words), salt)
        return b.cast(words, Number.int64) * self.multiplier

    def _differ(self, positions: Array, words: Array) -> Array:
        """Whether the values at some positions differ from the words. Any may at an empty slot."""
        if words.ndim == 1:
            return self.encode(self.b.take_or_last(self.values, positions)) != words
        return self.b.any(self.encode(self.b.take_or_any(self.values, positions)) != words, 1)

    def _positions(self, start: int, count: int) -> Array:
        return self.b.xp.arange(start, start + count, dtype=self.slots.dtype, device=self.b.device)

    def _make_room(self, more: int) -> None:
        needed = self.count + more
        if needed > self.values.shape[0] or not needed:
            self._reserve(needed + needed // 2 + 1)
        if self.slots is None or is_crowded(needed, self.slots.shape[0]):
            self._rebuild_slots(open_table_bits(needed))

    def _give_back_room(self) -> None:
        if self.slots is not None and has_outsized_table(self.count, self.slots.shape[0]):
            self._reserve(self.count + 1)
            self._rebuild_slots(open_table_bits(self.count))

    def _reserve(self, room: int) -> None:
        values = self.b.empty((room, *self.values.shape[1:]), self.b.dtype_of(self.values))
        values[: self.count, ...] = self.values[: self.count, ...]
        self.values = values

    def _rebuild_slots(self, bits: int) -> None:
        self.slots = None  # frees the old ones first
        dtype = position_dtype(1 << bits)
        self.bits = bits
        self.empty = dtype.max
        try:
            self.slots = self.b.full(1 << bits, self.empty, dtype)
            for _, start, stop in split((self.count,), self.b.block):
                words = self.encode(self.values[start:stop, ...])
                self._walk(words, self._positions(start, stop - start), distinct=True)
        except BaseException:
            self.slots = None
            raise
