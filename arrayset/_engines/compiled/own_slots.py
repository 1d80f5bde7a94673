"""A hash table in which no two members collide, so that finding a word needs no branch."""

from __future__ import annotations

import numpy as np
from numba import int64, uint16, uint64

from ..._dtypes import Array
from .loading import answers, kernel, reads, writes
from .probe import CompiledProbe, Dtypes, random_multiplier

_ATTEMPTS = 500


class OwnSlots(CompiledProbe):
    """Every slot holds the first position of some member, so an empty one needs no mark."""

    def __init__(self, dtypes: Dtypes, bits: int) -> None:
        super().__init__(dtypes)
        self.bits = bits
        self._fill = fill.load(dtypes.words)
        self._look_up = look_up.load(*dtypes)

    def build(self, members: Array) -> bool:
        self.members = members
        self.slots = np.zeros(1 << self.bits, np.uint16)
        for _ in range(_ATTEMPTS):
            self.multiplier = random_multiplier()
            if self._fill(members, self.multiplier, 64 - self.bits, self.slots):
                return True
        return False

    def find_into(self, words: Array, out: Array) -> None:
        self._look_up(words, self.multiplier, 64 - self.bits, self.slots, self.members, out)


@kernel(lambda word, position: (reads(word), uint64, uint64, writes(uint16)))
def fill(members: Array, multiplier: int, shift: int, slots: Array) -> bool:
    """Give each member its slot. False as soon as two want the same one.

    What an earlier attempt has left in other slots does no harm, since those are members too.
    """
    for position, member in enumerate(members):
        slot = (uint64(member) * multiplier) >> shift
        holder = members[slots[slot]]
        if (uint64(holder) * multiplier) >> shift != slot:
            slots[slot] = position
        elif holder != member:
            return False
    return True


@kernel(
    lambda word, position: (
        reads(word),
        uint64,
        uint64,
        reads(uint16),
        reads(word),
        answers(position),
    )
)
def look_up(
    words: Array, multiplier: int, shift: int, slots: Array, members: Array, out: Array
) -> None:
    wants_flags = out.itemsize == 1
    for i in range(words.size):
        position = slots[(uint64(words[i]) * multiplier) >> shift]
        is_member = members[position] == words[i]
        out[i] = is_member if wants_flags else (int64(position) + 1) * is_member - 1
