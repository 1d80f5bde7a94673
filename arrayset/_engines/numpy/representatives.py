"""Letting one element stand for all that equal it, without sorting.

Each element writes its position into a slot of a hash table, and reads back who won. If the winner
equals it, that is its representative. The others try again with another hash.
"""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, assemble, split
from ..._core import Engine
from ..._core.duplicated import first_equals
from ..._core.probes.common import position_dtype
from ..._core.probes.hash import MULTIPLIERS
from ..._dtypes import Array, Number
from ..._keys import Keys, Stream
from ..._plan.grouping import is_small


def representatives(engine: Engine, stream: Stream) -> Array:
    """Nearly always the first of the equal elements; where threads race, a later one."""
    return _settle(engine, _words_of(stream.flattened()), attempt=0)


def _words_of(stream: Stream) -> Array:
    """Single words as they are, and rows as contiguous int64."""
    sample = stream.pick(NUMPY.arange(0)).words
    if sample.ndim == 1:
        return stream.read().words
    shape = (stream.size, NUMPY.widen_rows(sample).shape[1])

    def widened(block: Block) -> Array:
        return NUMPY.widen_rows(stream.read(block).words)

    rows = assemble(NUMPY, widened, stream.blocks(), shape, Number.int64)
    return rows[:, 0] if shape[1] == 1 else rows


def _settle(engine: Engine, words: Array, attempt: int) -> Array:
    count = len(words)
    # Words that were made to collide are sorted, and so are a few single ones.
    if not count or attempt == len(MULTIPLIERS) or (words.ndim == 1 and is_small(count)):
        return first_equals(engine, Stream.of(NUMPY, Keys(words)))
    bits = count.bit_length() + 1
    dtype = NUMPY.native_dtype(position_dtype(1 << bits))
    table = np.empty(1 << bits, dtype)
    found = np.empty(count, dtype)  # first each element's slot, then that slot's winner
    blocks = split((count,), NUMPY.block // words[0].size or 1)

    def claim(block: Block) -> None:
        """Write backwards, so that the first of equal elements writes last."""
        slots = NUMPY.top_bits(_hashes(words[block.where], MULTIPLIERS[attempt]), bits)
        found[block.where] = slots
        table[slots[::-1]] = np.arange(block.stop - 1, block.start - 1, -1, dtype=dtype)

    def losers(block: Block) -> Array:
        winners = found[block.where]
        winners[:] = NUMPY.take(table, winners)
        beaten = NUMPY.nonzero(winners != np.arange(block.start, block.stop, dtype=dtype))
        winning_words = NUMPY.take(words, NUMPY.take(winners, beaten))
        differs = winning_words != NUMPY.take(words[block.where], beaten)
        if differs.ndim == 2:
            differs = NUMPY.any(differs, 1)
        return NUMPY.compress(beaten, differs) + block.start

    NUMPY.each(claim, list(reversed(blocks)))
    lost = np.concatenate(NUMPY.each(losers, blocks))
    found[lost] = NUMPY.take(lost, _settle(engine, NUMPY.take(words, lost), attempt + 1))
    return found


def _hashes(words: Array, multiplier: int) -> Array:
    if words.ndim == 1:
        return np.multiply(words, multiplier, dtype=np.int64)
    first, *others = words.T
    hashes = first * multiplier
    unsigned = hashes.view(np.uint64)
    for column in others:
        unsigned ^= unsigned >> 29
        hashes += column
        hashes *= multiplier
    return hashes
