"""Numbering by first appearance, without sorting where most keys are distinct."""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, split
from ..._core import Engine, Fields, Numbered, numbering
from ..._dtypes import Array
from ..._keys import Stream
from ..._plan import grouping as plan
from .duplicated import flags_of_firsts
from .rows import has_single_words
from .sampling import survey


def number(engine: Engine, stream: Stream, wanted: Fields) -> Numbered:
    """Number a flat stream."""
    if not (wanted.inverse or wanted.counts):
        return Numbered(NUMPY.nonzero(engine.first_flags(stream)))
    if has_single_words(stream) and _groups_fast(engine, stream):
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


def recode(new_codes: Array, codes: Array) -> Array:
    """Gather on threads, and in place if the dtype allows it."""
    is_reusable = codes.dtype == new_codes.dtype and codes.flags.writeable
    result = codes if is_reusable else np.empty(len(codes), new_codes.dtype)

    def fill(block: Block) -> None:
        places = codes[block.where].astype(np.intp, copy=False)
        new_codes.take(places, out=result[block.where], mode="wrap")

    NUMPY.each(fill, split(codes.shape, NUMPY.block))
    return result


def _groups_fast(engine: Engine, stream: Stream) -> bool:
    """Whether there are few words, or few distinct ones to be sorted."""
    return not plan.repays_sampling(stream.size) or plan.has_few_distinct(survey(engine, stream))
