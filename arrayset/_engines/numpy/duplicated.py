"""Where each key first occurs, without sorting."""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, split
from ..._core import Engine, duplicated
from ..._dtypes import Array
from ..._keys import Keys, Stream
from ..._plan import grouping as plan
from .rows import has_single_words


def first_flags(engine: Engine, stream: Stream) -> Array:
    """Go through a flat stream in growing parts. Each is screened by what the earlier ones held,
    so that only its few unseen words are looked into. That pays unless most words are distinct.
    """
    if plan.is_small(stream.size):
        stream = Stream.of(NUMPY, Keys(stream.read().words))
        if not stream.has_rows:
            return duplicated.first_flags(engine, stream)
    if not (plan.repays_sampling(stream.size) and has_single_words(stream)):
        return _by_representatives(engine, stream)
    flags = np.zeros(stream.size, bool)
    seen = stream.pick(NUMPY.arange(0)).words
    start = 0
    while start < stream.size:
        stop = plan.next_part_end(start, stream.size)
        places = _unseen(engine, stream, seen, start, stop)
        words = stream.pick(places).words
        is_new = _by_representatives(engine, Stream.of(NUMPY, Keys(words)))
        seen = np.concatenate([seen, NUMPY.compress(words, is_new)])
        is_first_of_several = start == 0 and stop < stream.size
        if is_first_of_several and not plan.screening_pays(stop, len(seen), stream.size):
            return _by_representatives(engine, stream)
        flags[NUMPY.compress(places, is_new)] = True
        start = stop
    return flags


def _unseen(engine: Engine, stream: Stream, seen: Array, start: int, stop: int) -> Array:
    """The positions from `start` to `stop` whose words are not among those seen."""
    index = engine.index(Keys(seen), stop - start, positions=False).build()

    def visit(block: Block) -> Array:
        low, high = start + block.start, start + block.stop
        keys = stream.read(Block((slice(low, high),), low, high))
        return NUMPY.nonzero(~index.find(keys)) + low

    return np.concatenate(NUMPY.each(visit, split((stop - start,), stream.block_size)))


def _by_representatives(engine: Engine, stream: Stream) -> Array:
    return flags_of_firsts(engine.representatives(stream))


def flags_of_firsts(chosen: Array) -> Array:
    """Flag the first element of each group, given their representatives, which are overwritten."""
    flags = np.empty(len(chosen), bool)

    def flag(block: Block) -> Array:
        """Flag the representatives, and return the elements that stand before their own."""
        positions = np.arange(block.start, block.stop, dtype=chosen.dtype)
        np.equal(chosen[block.where], positions, out=flags[block.where])
        return NUMPY.nonzero(chosen[block.where] > positions) + block.start

    early = np.concatenate(NUMPY.each(flag, split(flags.shape, NUMPY.block)))
    # A representative that is not the first of its kind hands its flag to the one that is.
    late = NUMPY.take(chosen, early)
    np.minimum.at(chosen, late, early.astype(chosen.dtype))
    flags[late] = False
    flags[NUMPY.take(chosen, late)] = True
    return flags
