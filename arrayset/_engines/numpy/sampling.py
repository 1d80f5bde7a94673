"""What a few thousand words say about all of them."""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._core import Engine, Fields
from ..._core.grouping import group_by_sorting
from ..._dtypes import Array
from ..._keys import Stream
from ..._plan.grouping import Sample, survey_size


def spread_positions(size: int, count: int) -> Array:
    """One position from each of `count` equal stretches, jittered so that no period goes unseen."""
    stride = (size - 1) // count
    stretches = NUMPY.arange(count)
    jitter = (stretches * stretches * 0x9E3779B1 >> 8) & 0xFFFFFF  # a fraction of 24 bits
    return stretches * stride + (jitter * stride >> 24)


def survey(engine: Engine, stream: Stream) -> Sample:
    positions = spread_positions(stream.size, survey_size(stream.size))
    words = stream.pick(positions).words
    groups = group_by_sorting(engine, words, Fields(counts=True))
    return Sample(
        elements=stream.size,
        distinct=estimated_pool(groups.counts),
        run_length=run_length(stream, positions, words),
        span=int(groups.words[-1]) - int(groups.words[0]) + 1,
        ascends=not np.any(words[1:] < words[:-1]),
    )


def estimated_pool(counts: Array) -> float:
    """How many distinct words a sample was drawn from, given how often it holds each (Chao)."""
    once = int(np.count_nonzero(counts == 1))
    twice = int(np.count_nonzero(counts == 2))
    return len(counts) + once * (once - 1) / (2 * twice + 2)


def run_length(stream: Stream, positions: Array, words: Array) -> float:
    """The mean length of runs, from comparing every eighth word of a sample with its successor."""
    successors = stream.pick(positions[::8] + 1).words
    return len(successors) / (int(np.count_nonzero(words[::8] != successors)) + 1)
