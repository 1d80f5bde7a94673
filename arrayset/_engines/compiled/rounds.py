"""Numbering with one table that grows, in rounds of a few blocks.

In a round, threads first look their blocks up among the known keys, which nothing changes
meanwhile. One thread then adds the keys that they have missed, in order.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block
from ..._core import Engine
from ..._dtypes import Array
from ..._keys import Keys, Stream
from ..._plan import compiled as plan
from ..._threads import available_threads
from .index import CompiledIndex
from .open_table import GrowingBuckets


class _Missed(NamedTuple):
    """The keys of a block that may be new."""

    words: Array
    places: Array  # in the block; None if they are all of its keys


class Rounds:
    def __init__(self, engine: Engine, stream: Stream, room: int, codes: Array) -> None:
        """The table starts with `room` for so many keys. It fills `codes`, unless that is None."""
        self.engine = engine
        self.stream = stream
        self.codes = codes
        like = widened(stream.pick(NUMPY.arange(0)).words)
        self.table = GrowingBuckets(like, np.asarray, room=room, elements=stream.size)
        self.looks_up = False  # it does not pay while most keys are new
        # Once new keys are rare, the known ones get an index that cannot grow, and so is faster.
        self.index: CompiledIndex | None = None
        self.last_indexed_at = 0

    def run(self) -> Array:
        """Return where each distinct key first stands."""
        waiting = list(self.stream.blocks())
        firsts: list[Array] = []
        round_size = 1
        while waiting:
            blocks, waiting = waiting[:round_size], waiting[round_size:]
            count_before = self.table.count
            misses = NUMPY.each(self._look_up, blocks)
            firsts += map(self._add, blocks, misses)

            size = blocks[-1].stop - blocks[0].start
            new = self.table.count - count_before
            missed = sum(len(miss.words) for miss in misses) if self.looks_up else new
            self.looks_up = plan.looks_up_first(new, size)
            is_settled = plan.is_settled(missed, size)
            round_size = plan.next_round(round_size, available_threads(), is_settled=is_settled)
            if not is_settled:
                self.index = None
            elif self.index is None:
                self._consider_index(done=blocks[-1].stop)
        return np.concatenate(firsts)

    def _look_up(self, block: Block) -> _Missed:
        words = widened(self.stream.read(block).words)
        if not self.looks_up:
            return _Missed(words, None)
        if self.codes is not None:
            found = self.codes[block.where]
        else:  # an index then gives only flags
            found = np.empty(len(words), np.int64 if self.index is None else bool)
        if self.index is None:
            self.table.find_into(words, found)
        else:
            self.index.find_into(Keys(words), found)
        is_missed = ~found if found.dtype == bool else found < 0
        places = NUMPY.nonzero(is_missed)
        return _Missed(NUMPY.take(words, places), places)

    def _add(self, block: Block, missed: _Missed) -> Array:
        """Return where the keys that are new stand in the stream."""
        words, places = missed
        if not len(words):
            return places
        if places is None and self.codes is not None:
            return self.table.add_into(words, self.codes[block.where]) + block.start
        new, codes = self.table.add(words)
        if self.codes is not None:
            self.codes[block.where][places] = codes
        if places is not None:
            new = NUMPY.take(places, new)
        return new + block.start

    def _consider_index(self, done: int) -> None:
        known = self.table.values[: self.table.count]
        remaining = self.stream.size - done
        since_last = done - self.last_indexed_at
        if known.ndim == 1 and plan.indexes_known(len(known), since_last, remaining):
            index = self.engine.index(Keys(known), remaining, positions=self.codes is not None)
            if isinstance(index, CompiledIndex):
                index.build()
                self.index = index
            self.last_indexed_at = done


def widened(words: Array) -> Array:
    """Pack rows of narrow words into fewer of 64 bits, or into one."""
    if words.ndim == 1:
        return words
    rows = NUMPY.widen_rows(words)
    return rows[:, 0] if rows.shape[1] == 1 else rows
