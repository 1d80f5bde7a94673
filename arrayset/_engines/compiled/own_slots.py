"""A hash table in which no two members collide, so that a word needs one read and no branch."""

from __future__ import annotations

import numpy as np
from numba import uint64

from ..._dtypes import Array
from .loading import answers, kernel, reads, writes
from .probe import CompiledProbe, Dtypes, random_multiplier

_ATTEMPTS = 200


class OwnSlots(CompiledProbe):
    """Every slot holds some member and its first position, so an empty one needs no mark."""

    def __init__(self, dtypes: Dtypes, bits: int) -> None:
        super().__init__(dtypes)
        self.bits = bits
        self._fill = fill.load(*dtypes)
        self._look_up = look_up.load(*dtypes)

    def build(self, members: Array) -> bool:
        size, positions = 1 << self.bits, self.dtypes.positions
        self.slots = np.full(size, members[0])
        self.positions = None if positions is None else np.zeros(size, positions)
        for _ in range(_ATTEMPTS):
            self.multiplier = random_multiplier()
            if self._fill(members, self.multiplier, 64 - self.bits, self.slots, self.positions):
                return True
        return False

    def find_into(self, words: Array, out: Array) -> None:
        self._look_up(words, self.multiplier, 64 - self.bits, self.slots, self.positions, out)


@kernel(lambda word, position: (reads(word), uint64, uint64, writes(word), writes(position)))
def fill(members: Array, multiplier: int, shift: int, slots: Array, positions: Array) -> bool:
    """Write each member into its slot, and return whether all have kept theirs.

    What an earlier attempt has left in other slots does no harm, since those are members too.
    """
    for i in range(members.size - 1, -1, -1):  # the first of equal members writes last
        member = members[i]
        slot = (uint64(member) * multiplier) >> shift
        slots[slot] = member
        if positions is not None:
            positions[slot] = i
    have_slots = True
    for member in members:
        have_slots &= slots[(uint64(member) * multiplier) >> shift] == member
    return have_slots


@kernel(
    lambda word, position: (
        reads(word),
        uint64,
        uint64,
        reads(word),
        reads(position),
        answers(position),
    )
)
def look_up(
    words: Array, multiplier: int, shift: int, slots: Array, positions: Array, out: Array
) -> None:
    for i in range(words.size):
        word = words[i]
        slot = (uint64(word) * multiplier) >> shift
        is_member = slots[slot] == word
        if positions is None:
            out[i] = is_member
        else:
            out[i] = (positions[slot] + 1) * is_member - 1
