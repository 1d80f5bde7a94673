"""Numbering by first appearance, without sorting where most keys are distinct."""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._core import Engine, Fields, Numbered, numbering
from ..._keys import Stream
from ..._plan import grouping as plan
from .duplicated import flags_of_firsts
from .rows import has_single_words
from .runs import CollapsedStream
from .sampling import survey


def number(engine: Engine, stream: Stream, wanted: Fields) -> Numbered:
    """Number a flat stream."""
    if not (wanted.inverse or wanted.counts):
        return Numbered(NUMPY.nonzero(engine.first_flags(stream)))
    if has_single_words(stream):
        sample = survey(engine, stream) if plan.repays_sampling(stream.size) else None
        has_runs = sample is not None and plan.comes_in_runs(sample.run_length)
        numbered = by_runs(engine, stream, wanted) if has_runs else None
        if numbered is not None:
            return numbered
        if sample is None or plan.has_few_distinct(sample):  # then few words are sorted
            return numbering.number(engine, stream, wanted)
    chosen = engine.representatives(stream)
    first = NUMPY.nonzero(flags_of_firsts(chosen.copy()))
    code_at = np.empty(stream.size, np.int64)  # filled only at the representatives
    code_at[NUMPY.take(chosen, first)] = np.arange(len(first))
    inverse = NUMPY.take(code_at, chosen)
    counts = None
    if wanted.counts:
        counts = np.zeros(len(first), np.int64)
        np.add.at(counts, inverse, 1)
    return Numbered(first, inverse, counts)


def by_runs(engine: Engine, stream: Stream, wanted: Fields) -> Numbered | None:
    """Number one word for each run of equal neighbours. None if the runs are too many."""
    runs = CollapsedStream(stream)
    if not runs.has_few_runs:
        return None
    wanted_of_runs = Fields(inverse=wanted.inverse or wanted.counts)
    first, inverse, _ = engine.number(runs.stream, wanted_of_runs)
    return Numbered(*runs.spread(wanted, len(first), first, inverse))
