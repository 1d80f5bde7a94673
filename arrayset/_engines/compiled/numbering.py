"""Numbering the keys of a stream by first appearance, with a table that grows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block
from ..._core import Fields, Numbered
from ..._dtypes import Array
from ..._keys import Stream
from ..._plan import compiled as plan
from ..._threads import available_threads
from ..numpy.sampling import spread_positions
from .counting import group_sizes
from .open_table import GrowingBuckets

# Threads take this many blocks each in a round, after which Ctrl-C can take effect.
_BLOCKS_PER_ROUND = 32


def number(stream: Stream, wanted: Fields) -> Numbered:
    """Number a flat stream of at least one key.

    Unless most keys are distinct, each thread numbers a part with a table of its own. The later
    tables are then added to the first, which says what their codes must become.
    """
    pool = _pool_size(stream)
    blocks = list(stream.blocks())
    part_count = plan.numbering_parts(stream.size, pool, min(available_threads(), len(blocks)))
    edges = [len(blocks) * number // part_count for number in range(part_count + 1)]
    codes = np.empty(stream.size, np.int64) if wanted.inverse or wanted.counts else None
    parts = [_Part(stream, blocks[start:stop], pool, codes) for start, stop in pairwise(edges)]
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
    """Consecutive blocks of a stream, and the table that numbers them."""

    def __init__(self, stream: Stream, blocks: Sequence[Block], pool: float, codes: Array) -> None:
        self.stream = stream
        self.blocks = blocks
        self.waiting = list(blocks)
        self.codes = codes  # of the whole stream; None if they are not wanted
        self.firsts: list[Array] = []  # where its distinct keys first stand, block by block
        is_first = blocks[0].start == 0  # and so will take in all the others
        elements = stream.size if is_first else blocks[-1].stop - blocks[0].start
        self.table = _new_table(stream, plan.room_for_draws(elements, pool), elements)

    def run_round(self) -> None:
        now, self.waiting = self.waiting[:_BLOCKS_PER_ROUND], self.waiting[_BLOCKS_PER_ROUND:]
        for block in now:
            words = _widened(self.stream.read(block).words)
            is_wanted = self.codes is not None
            codes = self.codes[block.where] if is_wanted else np.empty(len(words), np.int64)
            self.firsts.append(self.table.add_into(words, codes) + block.start)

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
    new, codes = _new_table(stream, draws, draws).add(words)
    sizes = group_sizes(codes, len(new))
    once, twice = np.count_nonzero(sizes == 1), np.count_nonzero(sizes == 2)
    return float(len(new) + once * (once - 1) / (2 * twice + 2))  # Chao's estimator


def _new_table(stream: Stream, room: int, elements: int) -> GrowingBuckets:
    like = _widened(stream.pick(NUMPY.arange(0)).words)
    return GrowingBuckets(like, np.asarray, room=room, elements=elements)


def _widened(words: Array) -> Array:
    """Pack rows of narrow words into fewer of 64 bits, or into one."""
    if words.ndim == 1:
        return words
    rows = NUMPY.widen_rows(words)
    return rows[:, 0] if rows.shape[1] == 1 else rows
