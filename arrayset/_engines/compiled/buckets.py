"""The general hash table. `bucket_loops` describes its layout."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ..._backends import NUMPY
from ..._blocks import divide_up, split
from ..._dtypes import Array
from ..._plan.compiled import bucket_slots, builders
from ..._threads import available_threads
from . import bucket_loops
from .bucket_loops import SEGMENT_BUCKETS
from .instructions import BUCKET_SLOTS
from .probe import CompiledProbe, Dtypes, random_multiplier

_ATTEMPTS = 4
_CACHE_LINE_BYTES = 64
_NO_FLAGS = np.zeros(0, bool)
# Members are inserted in rounds of this many blocks, between which Ctrl-C can take effect.
_BLOCKS_PER_ROUND = 32


class Buckets(CompiledProbe):
    def __init__(self, dtypes: Dtypes, elements: int, room: int = 0) -> None:
        """With `room`, the table is made for so many distinct members, whenever they come."""
        super().__init__(dtypes)
        self.elements = elements
        self.room = room
        self._insert = bucket_loops.insert.load(*dtypes)
        self._look_up = bucket_loops.look_up.load(*dtypes)

    def build(self, members: Array, is_first: Array = _NO_FLAGS) -> bool:
        """The first of equal members is flagged in `is_first`, if that has a False for each."""
        segment_slots = SEGMENT_BUCKETS * BUCKET_SLOTS
        room = self.room or len(members)
        segments = divide_up(bucket_slots(room, self.elements, members.itemsize), segment_slots)
        self.filler = members[0]
        self.slots = _aligned(segments * segment_slots, members.dtype)
        self.positions = None
        if self.dtypes.positions is not None:
            self.positions = _aligned(len(self.slots), self.dtypes.positions)
        # Each builder owns whole segments, so no two write to the same place.
        count = min(builders(max(room, len(members)), available_threads()), segments)
        edges = [segments * number // count * segment_slots for number in range(count + 1)]
        parts = list(map(slice, edges[:-1], edges[1:]))
        is_first[:1] = True  # the filler, which is never inserted
        attempts = _ATTEMPTS if room >= len(members) else 1  # else the room may be too small
        return any(self._try_to_fill(members, parts, is_first) for _ in range(attempts))

    def find_into(self, words: Array, out: Array) -> None:
        self._look_up(words, self.multiplier, self.filler, self.slots, self.positions, out)

    def _try_to_fill(self, members: Array, parts: list[slice], is_first: Array) -> bool:
        """Fill the table with a new multiplier. False if a segment overflows."""
        self.multiplier = random_multiplier()

        def insert(part: slice, start: int, stop: int) -> bool:
            if start == 0:
                self.slots[part] = self.filler
                if self.positions is not None:
                    self.positions[part] = 0
            return self._insert(
                members[start:stop],
                start,
                self.multiplier,
                self.filler,
                part.start,
                part.stop,
                self.slots,
                self.positions,
                is_first[start:stop],
            )

        for _, start, stop in split(members.shape, _BLOCKS_PER_ROUND * NUMPY.block):
            if not all(NUMPY.each(partial(insert, start=start, stop=stop), parts)):
                return False
        # The filler is found only in a free slot, so its segment must have kept one.
        answer = self.find(np.full(1, self.filler))[0]
        return bool(answer if self.positions is None else answer == 0)


def _aligned(size: int, dtype: np.dtype[Any]) -> Array:
    """An empty array that starts on a cache line, so that no bucket straddles two."""
    memory = np.empty(size + _CACHE_LINE_BYTES // dtype.itemsize, dtype)
    skipped = -memory.ctypes.data % _CACHE_LINE_BYTES // dtype.itemsize
    return memory[skipped : skipped + size]
