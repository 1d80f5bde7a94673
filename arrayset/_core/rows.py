"""Rows of several words become single words that sort as the rows do."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._backends import Backend
from .._blocks import Block, divide_up, split
from .._dtypes import Array, Number
from .._keys import Keys, Stream
from .groups import Fields

if TYPE_CHECKING:
    from .engine import Engine


def fold(engine: Engine, words: Array, *, may_read: bool) -> Array:
    """One word per row. Each round at least halves the width.

    With `may_read` the words' range is read, which stalls a device but spares most of the sorts.
    """
    if words.ndim == 2 and not words.shape[0]:
        return words[..., 0]
    while words.ndim == 2:
        if words.shape[1] == 1:
            return words[:, 0]
        words = _pack(engine, words) if may_read else _rank_pairs(engine.b, words)
    return words


def ranks(engine: Engine, words: Array) -> Array:
    """Dense ranks from 0, in the shape of the words."""
    b = engine.b
    flat = Stream.of(b, Keys(b.reshape(words, (-1,))))
    return b.reshape(engine.group(flat, Fields(inverse=True)).inverse, words.shape)


def _pack(engine: Engine, words: Array) -> Array:
    """Treat neighbouring words as the digits of one; rank them first if two would not fit."""
    b = engine.b
    low, high = b.bounds(words)
    if high - low >= 1 << 32:
        words = engine.rank_wide_rows(words)
        if words.ndim == 1:
            return words
        low, high = b.bounds(words)
    count, width = words.shape
    radix = max(high - low + 1, 2)
    most_digits = max(digits for digits in range(2, 65) if radix**digits <= 1 << 64)
    packed_width = divide_up(width, most_digits)
    digits = divide_up(width, packed_width)
    packed = b.full((packed_width, count), 0, Number.int64)

    def fill(block: Block) -> None:
        columns = b.cast(b.transposed(words[block.where]), Number.int64) - low
        part = packed[:, block.start : block.stop]
        for digit in range(digits):
            part *= radix
            these_digits = columns[digit::digits, ...]  # the last packed word may lack this one
            part[: these_digits.shape[0], ...] += these_digits
        if radix**digits > 1 << 63:  # the top bit is in use, and must not read as a sign
            part ^= Number.int64.sign_bit

    b.each(fill, split((count,), b.block // width or 1))
    return packed.T


def _rank_pairs(b: Backend, words: Array) -> Array:
    """Rank neighbouring pairs by two stable sorts: no value is read, and nothing can overflow."""
    count, width = words.shape
    if width % 2:
        words = b.xp.concat([words, words[:, :1]], axis=1)
    major = b.reshape(words[:, 0::2], (-1,))
    minor = b.reshape(words[:, 1::2], (-1,))
    order = b.argsort(minor)
    order = b.take(order, b.argsort(b.take(major, order)))
    starts = b.run_starts(b.take(major, order)) | b.run_starts(b.take(minor, order))
    return b.reshape(b.unpermute(b.running_count(starts), order), (count, divide_up(width, 2)))
