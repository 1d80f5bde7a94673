"""Remapping straight into the result. Elements that come in runs are looked up once a run."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import int64, uint64

from ..._backends import NUMPY
from ..._blocks import Block, OnDisk, by_tiles, each_block
from ..._core import AbsentError, Gather, Match
from ..._core.remap import as_walked
from ..._dtypes import Array
from ..._keys import Keys
from ..._plan.compiled import collapses_runs, run_sample
from .index import CompiledMatch
from .loading import kernel, reads, writes
from .probe import contiguous


def gather(match: Match, request: Gather) -> Array | None:
    """None unless single words are replaced by single numbers or times, in memory."""
    table, out = request.table, request.out
    has_plain_entries = table.ndim == 1 and table.dtype.kind in "biufmM" and table.itemsize <= 8
    is_plain = has_plain_entries and not isinstance(out, OnDisk)
    if not (is_plain and isinstance(match, CompiledMatch) and match.index.words.ndim == 1):
        return None
    words_dtype = match.index.words.dtype
    collapse = collapse_runs.load(words_dtype)
    blocks = match.start()
    defaults = as_walked(match, request.default)
    result = np.empty(match.elements.shape, table.dtype) if out is None else as_walked(match, out)

    def fill(block: Block) -> None:
        keys, target = match.elements.read(block), result[block.where]
        words = contiguous(keys.words)
        has_runs = keys.valid is None and _starts_with_runs(words)
        if has_runs:
            heads = np.empty_like(words)
            keys = Keys(heads[: collapse(words, heads)])
        places = match.index.find(keys).astype(np.intp, copy=False)
        has_absent = (request.strict or defaults is not None) and places.min(initial=0) < 0
        if has_absent and request.strict:
            raise AbsentError

        # The defaults may be the target, and must then be read before it is written.
        is_direct = _is_writable_by_loops(target, table.dtype) and not has_absent
        entries = target.reshape(-1) if is_direct else np.empty(len(words), table.dtype)
        if has_runs:
            _spread(words, NUMPY.take(table, places), entries)
        else:
            table.take(places, out=entries, mode="wrap")
        if has_absent:
            absent = places < 0
            if has_runs:
                absent = _spread(words, absent, np.empty(len(words), bool))
            own_defaults = NUMPY.cast(defaults[block.where], NUMPY.dtype_of(table)).reshape(-1)
            entries = np.where(absent, own_defaults, entries)
        if not is_direct:
            target[...] = entries.reshape(target.shape)

    # No loop may fail to load once a block has been written.
    spread_over_runs.load(words_dtype, _as_words(table).dtype)
    if defaults is not None:
        spread_over_runs.load(words_dtype, np.dtype(np.int8))
    each_block(NUMPY, fill, by_tiles(blocks, defaults))
    return as_walked(match, result)


def _is_writable_by_loops(target: Array, dtype: np.dtype[Any]) -> bool:
    return bool(target.flags.c_contiguous and target.flags.aligned and target.dtype == dtype)


def _spread(words: Array, by_run: Array, out: Array) -> Array:
    by_run = _as_words(by_run)
    spread_over_runs.load(words.dtype, by_run.dtype)(words, by_run, _as_words(out))
    return out


def _as_words(entries: Array) -> Array:
    return entries.view(f"i{entries.itemsize}")


def _starts_with_runs(words: Array) -> bool:
    sample = words[: run_sample(len(words))]
    runs = int(np.count_nonzero(sample[1:] != sample[:-1])) + 1
    return len(sample) > 0 and collapses_runs(runs, len(sample))


@kernel(lambda word, entry: (reads(word), writes(word)))
def collapse_runs(words: Array, heads: Array) -> int:
    """Write the word of each run of at least one, and return how many runs there are."""
    run = uint64(0)
    previous = words[0]
    for i in range(words.size):
        word = words[i]
        run += uint64(word != previous)
        heads[min(run, uint64(i))] = previous = word
    return min(int64(run) + 1, words.size)


@kernel(lambda word, entry: (reads(word), reads(entry), writes(entry)))
def spread_over_runs(words: Array, by_run: Array, out: Array) -> None:
    """`out` may be the memory of the words, since each is read before its place is written."""
    run, last_run = uint64(0), uint64(by_run.size - 1)
    previous = words[0]
    for i in range(words.size):
        word = words[i]
        run += uint64(word != previous)
        previous = word
        out[i] = by_run[min(run, last_run)]
