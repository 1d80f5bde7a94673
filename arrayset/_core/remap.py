"""Locate each element and take its entry of a table, block by block."""

from __future__ import annotations

from .._backends import Backend
from .._backends.fused import Gather
from .._blocks import Block, Keys, assemble
from .._dtypes import Array, Number
from .._plan.ordered import RUN_SAMPLE, collapses_runs
from .grouping.portable import run_lengths
from .membership import IndexedMatch, Match


class AbsentError(Exception):
    """Some element has no match."""


def gather(match: Match, table: Array, default: Array, out: Array, *, strict: bool) -> Array:
    """An absent element gets the table's last entry, or its own of `default` if there is one.

    With `strict` it raises instead. `out` may be the elements or `default` themselves.
    """
    b, dtype, entry_shape = match.b, match.b.dtype_of(table), tuple(table.shape[1:])
    if isinstance(match, IndexedMatch) and match.is_one_kernel() and match.elements.coding:
        out = b.empty(match.elements.shape + entry_shape, dtype) if out is None else out
        absences = b.full(1, False, Number.bool) if strict else None
        match.launch(out, Gather(table, default, absences))
        if absences is not None and bool(absences[0]):
            raise AbsentError
        return out
    blocks, rank = match.start(), len(match.elements.shape)

    def as_walked(array: Array) -> Array:
        if array is None or not match.flipped:
            return array
        return b.xp.permute_dims(array, (*reversed(range(rank)), *range(rank, array.ndim)))

    def compute(block: Block) -> Array:
        places, lengths = _locate(match, block)
        entries, absent = b.take(table, places), None
        if strict or defaults is not None:
            absent = places < 0
            if (b.host or strict) and not b.any(absent):
                absent = None
            elif strict:
                raise AbsentError
        if lengths is not None:
            entries = entries.repeat(lengths, axis=0)
            absent = None if absent is None else absent.repeat(lengths)
        if absent is None:
            return entries
        absent = b.reshape(absent, (absent.shape[0], *[1] * len(entry_shape)))
        return b.xp.where(absent, b.reshape(defaults[block.where], entries.shape), entries)

    defaults, shape = as_walked(default), match.elements.shape + entry_shape
    return as_walked(assemble(b, compute, blocks, shape, dtype, as_walked(out)))


def _locate(match: Match, block: Block) -> tuple[Array, Array]:
    """The positions for a block's elements; or for its runs, with their lengths."""
    if not (match.b.host and isinstance(match, IndexedMatch)):
        return match.answer(block), None
    keys = match.elements.read(block)
    heads = _heads(match.b, keys)
    if heads is None:
        return match.index.find(keys), None
    lengths = run_lengths(match.b, heads, len(keys.words))
    return match.index.find(Keys(match.b.take(keys.words, heads))), lengths


def _heads(b: Backend, keys: Keys) -> Array:
    words = keys.words
    if words.ndim != 1 or keys.valid is not None or len(words) < 4 * RUN_SAMPLE:
        return None
    for part in (words[:RUN_SAMPLE], words):
        starts = b.run_starts(part)
        if not collapses_runs(b.xp.count_nonzero(starts), len(part)):
            return None
    return b.nonzero(starts)
