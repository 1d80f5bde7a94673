"""Numbering the keys of a stream by first appearance. A sample of them chooses the way."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, assemble
from ..._core import Engine, Fields, Numbered
from ..._dtypes import Array
from ..._keys import Stream
from ..._plan import compiled as plan
from ..._plan.grouping import comes_in_runs
from ..numpy.numbering import by_runs
from ..numpy.sampling import estimated_pool, run_length, spread_positions
from .buckets import Buckets
from .counting import group_sizes
from .open_table import GrowingBuckets
from .probe import Dtypes, contiguous
from .rounds import Rounds, widened


class _Sample(NamedTuple):
    pool: float  # an estimate of how many distinct keys the stream was drawn from
    has_runs: bool


def number(engine: Engine, stream: Stream, wanted: Fields) -> Numbered:
    """Number a flat stream of at least one key."""
    sample = _sample(stream)
    if not (wanted.inverse or wanted.counts):
        flags = _flags_while_building(stream, sample)
        if flags is not None:
            return Numbered(NUMPY.nonzero(flags))
    return _number(engine, stream, sample, wanted)


def first_flags(engine: Engine, stream: Stream) -> Array:
    """Flag the first occurrences in a flat stream of at least one key."""
    sample = _sample(stream)
    flags = _flags_while_building(stream, sample)
    if flags is None:
        flags = np.zeros(stream.size, bool)
        flags[_number(engine, stream, sample, Fields()).first] = True
    return flags


def _number(engine: Engine, stream: Stream, sample: _Sample, wanted: Fields) -> Numbered:
    numbered = by_runs(engine, stream, wanted) if sample.has_runs else None
    if numbered is not None:
        return numbered
    room = plan.room_for_draws(stream.size, sample.pool)
    codes = np.empty(stream.size, np.int64) if wanted.inverse or wanted.counts else None
    first = Rounds(engine, stream, room, codes).run()
    return Numbered(first, codes, group_sizes(codes, len(first)) if wanted.counts else None)


def _flags_while_building(stream: Stream, sample: _Sample) -> Array | None:
    """Put many distinct words in a table that threads share, and that needs no positions.

    None if the keys do not suit that, or are more than the sample has promised.
    """
    if sample.has_runs or not plan.flags_while_building(stream.size, sample.pool):
        return None
    first_words = stream.read(stream.blocks()[0]).words
    like = widened(first_words)
    if like.ndim != 1 or like.itemsize < 4:
        return None

    def words_of(block: Block) -> Array:
        return widened(stream.read(block).words)

    is_array = first_words.ndim == 1 and isinstance(stream.array, np.ndarray)
    if is_array and np.may_share_memory(first_words, stream.array):  # as integers are their words
        words = stream.read().words
    else:
        words = assemble(NUMPY, words_of, stream.blocks(), stream.shape, NUMPY.dtype_of(like))
    room = plan.room_for_draws(stream.size, sample.pool)
    table = Buckets(Dtypes(like.dtype, positions=None), elements=0, room=room)
    flags = np.zeros(stream.size, bool)
    return flags if table.build(contiguous(words), flags) else None


def _sample(stream: Stream) -> _Sample:
    draws = plan.draws_for_numbering(stream.size)
    if not draws:
        return _Sample(math.inf, has_runs=False)
    positions = spread_positions(stream.size, draws)
    picked = stream.pick(positions).words
    has_runs = picked.ndim == 1 and comes_in_runs(run_length(stream, positions, picked))
    words = widened(picked)
    new, codes = GrowingBuckets(words, np.asarray, room=draws).add(words)
    return _Sample(estimated_pool(group_sizes(codes, len(new))), has_runs)
