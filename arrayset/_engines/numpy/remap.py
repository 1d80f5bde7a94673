"""Remapping elements that come in runs, as the labels of an image do."""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block
from ..._core import Gather, Match
from ..._core.grouping import run_lengths
from ..._core.membership import IndexedMatch
from ..._core.remap import Entries, entries_at, entries_of_block
from ..._dtypes import Array
from ..._keys import Keys
from ..._plan.presorted import collapses_runs, run_sample


def entries_by_run(match: Match, block: Block, request: Gather) -> Entries:
    """Look up one element of each run, if the block has few runs."""
    if not isinstance(match, IndexedMatch):
        return entries_of_block(match, block, request)
    keys = match.elements.read(block)
    heads = _run_heads(keys)
    if heads is None:
        return entries_at(match, match.index.find(keys), request)
    places = match.index.find(Keys(NUMPY.take(keys.words, heads)))
    entries, absent = entries_at(match, places, request)
    lengths = run_lengths(NUMPY, heads, len(keys.words))
    return NUMPY.repeat(entries, lengths), None if absent is None else NUMPY.repeat(absent, lengths)


def _run_heads(keys: Keys) -> Array:
    """Where the runs start; None if there are too many. A few words usually show that."""
    words = keys.words
    sample = run_sample(len(words))
    if words.ndim != 1 or keys.valid is not None or not sample:
        return None
    if words.dtype.kind == "V":  # records that serve as their own keys, which no ufunc compares
        return None
    for part in (words[:sample], words):
        starts = NUMPY.run_starts(part)
        if not collapses_runs(int(np.count_nonzero(starts)), len(part)):
            return None
    return NUMPY.nonzero(starts)
