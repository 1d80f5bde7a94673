"""Numbering the keys of a stream by first appearance, with a table that grows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, assemble
from ..._core import Engine, Fields, Index, Numbered
from ..._dtypes import Array
from ..._keys import Keys, Stream
from ..._plan import compiled as plan
from ..._threads import available_threads
from ..numpy.sampling import spread_positions
from .buckets import Buckets
from .counting import group_sizes
from .index import CompiledIndex
from .open_table import GrowingBuckets
from .probe import Dtypes, contiguous

# Threads take this many blocks each in a round, after which Ctrl-C can take effect.
_BLOCKS_PER_ROUND = 32


def first_flags(engine: Engine, stream: Stream) -> Array:
    """Flag the first occurrences in a flat stream of at least one key."""
    pool = _pool_size(stream)
    flags = np.zeros(stream.size, bool)
    if not _flag_while_building(stream, pool, flags):
        flags[_number_in_parts(engine, stream, pool, Fields()).first] = True
    return flags


def number(engine: Engine, stream: Stream, wanted: Fields) -> Numbered:
    """Number a flat stream of at least one key."""
    pool = _pool_size(stream)
    if not (wanted.inverse or wanted.counts) and plan.flags_while_building(stream.size, pool):
        flags = np.zeros(stream.size, bool)
        if _flag_while_building(stream, pool, flags):
            return Numbered(NUMPY.nonzero(flags))
    return _number_in_parts(engine, stream, pool, wanted)


def _flag_while_building(stream: Stream, pool: float, flags: Array) -> bool:
    """Put many distinct words in a table that threads share and that holds no positions.

    False if the keys do not suit that, or are more than was estimated. What is flagged is right.
    """
    like = _no_words(stream)
    if like.ndim != 1 or like.itemsize < 4 or not plan.flags_while_building(stream.size, pool):
        return False
    words = stream.read().words if _is_read_in_place(stream) else _all_words(stream, like)
    table = Buckets(Dtypes(like.dtype, None), stream.size, plan.room_for_draws(stream.size, pool))
    return table.build(contiguous(words), flags)


def _number_in_parts(engine: Engine, stream: Stream, pool: float, wanted: Fields) -> Numbered:
    """Unless most keys are distinct, each thread numbers a part with a table of its own.

    The later tables are then added to the first, which says what their codes must become.
    """
    blocks = list(stream.blocks())
    part_count = plan.numbering_parts(stream.size, pool, min(available_threads(), len(blocks)))
    edges = [len(blocks) * number // part_count for number in range(part_count + 1)]
    codes = np.empty(stream.size, np.int64) if wanted.inverse or wanted.counts else None
    parts = [
        _Part(engine, stream, blocks[start:stop], pool, codes) for start, stop in pairwise(edges)
    ]
    while any(part.waiting for part in parts):
        NUMPY.each(_Part.run_round, parts)

    whole, *later_parts = parts
    renumberings = []
    for part in later_parts:
        new_codes = whole.absorb(part)
        renumberings += [(block, new_codes) for block in part.blocks]
    first = np.concatenate(whole.firsts)
    if codes is None:
        return Numbered(first)

    def renumber(task: tuple[Block, Array]) -> None:
        block, new_codes = task
        NUMPY.take_over(new_codes, codes[block.where])

    NUMPY.each(renumber, renumberings)
    return Numbered(first, codes, group_sizes(codes, len(first)) if wanted.counts else None)


class _Part:
    """Consecutive blocks of a stream, and the table that numbers them.

    Once new keys have become rare, an index of the known ones screens each block. It may use a
    faster probe, since it need not grow.
    """

    def __init__(
        self, engine: Engine, stream: Stream, blocks: Sequence[Block], pool: float, codes: Array
    ) -> None:
        self.engine = engine
        self.stream = stream
        self.blocks = blocks
        self.waiting = list(blocks)
        self.codes = codes  # of the whole stream; None if they are not wanted
        self.firsts: list[Array] = []  # where its distinct keys first stand, block by block
        is_first = blocks[0].start == 0  # and so will take in all the others
        elements = stream.size if is_first else blocks[-1].stop - blocks[0].start
        self.table = _new_table(_no_words(stream), plan.room_for_draws(elements, pool), elements)
        self.screen: Index | None = None
        self.unscreened = 0  # words in a row that the table has taken

    def run_round(self) -> None:
        now, self.waiting = self.waiting[:_BLOCKS_PER_ROUND], self.waiting[_BLOCKS_PER_ROUND:]
        for block in now:
            words = _widened(self.stream.read(block).words)
            codes = None if self.codes is None else self.codes[block.where]
            new = self._add_screened(words, codes)
            if new is None:
                codes = np.empty(len(words), np.int64) if codes is None else codes
                new = self.table.add_into(words, codes)
                self.unscreened += len(words)
                self._consider_screening(words, len(new), self.blocks[-1].stop - block.stop)
            self.firsts.append(new + block.start)

    def _add_screened(self, words: Array, codes: Array) -> Array | None:
        """Return where the new words stand. None if there is no screen, or it misses too many."""
        if not isinstance(self.screen, CompiledIndex):
            return None
        found = np.empty(len(words), bool) if codes is None else codes
        self.screen.find_into(Keys(words), found)
        if found.all() if codes is None else found.min() >= 0:
            return NUMPY.arange(0)
        missed = NUMPY.nonzero(~found if codes is None else found < 0)
        if not plan.screen_holds(len(missed), len(words)):
            self.screen, self.unscreened = None, 0
            return None
        new, missed_codes = self.table.add(NUMPY.take(words, missed))
        if codes is not None:
            codes[missed] = missed_codes
        return NUMPY.take(missed, new)

    def _consider_screening(self, words: Array, new: int, remaining: int) -> None:
        count = self.table.count
        if words.ndim == 1 and plan.screens(count, new, self.unscreened, remaining):
            known = Keys(self.table.values[:count])
            self.screen = self.engine.index(known, remaining, positions=self.codes is not None)
            self.screen.build()

    def absorb(self, later: _Part) -> Array:
        """Add the keys of a later part, and return their codes here."""
        keys = later.table.values[: later.table.count]
        new, codes = self.table.add(keys)
        self.firsts.append(NUMPY.take(np.concatenate(later.firsts), new))
        return codes


def _pool_size(stream: Stream) -> float:
    """Estimate from how many distinct keys the stream was drawn."""
    draws = plan.draws_for_numbering(stream.size)
    if not draws:
        return math.inf
    words = _widened(stream.pick(spread_positions(stream.size, draws)).words)
    new, codes = _new_table(words, draws, draws).add(words)
    sizes = group_sizes(codes, len(new))
    once, twice = np.count_nonzero(sizes == 1), np.count_nonzero(sizes == 2)
    return float(len(new) + once * (once - 1) / (2 * twice + 2))  # Chao's estimator


def _new_table(like: Array, room: int, elements: int) -> GrowingBuckets:
    return GrowingBuckets(like, np.asarray, room=room, elements=elements)


def _no_words(stream: Stream) -> Array:
    """An empty array with the dtype and the row shape of a stream's words."""
    return _widened(stream.pick(NUMPY.arange(0)).words)


def _is_read_in_place(stream: Stream) -> bool:
    """Whether the words are the values themselves, as those of integers are."""
    first_words = stream.read(stream.blocks()[0]).words
    is_array = type(stream) is Stream and isinstance(stream.array, np.ndarray)
    return is_array and first_words.ndim == 1 and np.may_share_memory(first_words, stream.array)


def _all_words(stream: Stream, like: Array) -> Array:
    def words_of(block: Block) -> Array:
        return _widened(stream.read(block).words)

    return assemble(NUMPY, words_of, stream.blocks(), stream.shape, NUMPY.dtype_of(like))


def _widened(words: Array) -> Array:
    """Pack rows of narrow words into fewer of 64 bits, or into one."""
    if words.ndim == 1:
        return words
    rows = NUMPY.widen_rows(words)
    return rows[:, 0] if rows.shape[1] == 1 else rows
