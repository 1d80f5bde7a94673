"""Number equal rows of words alike, on the host and without sorting them."""

from __future__ import annotations

import numpy as np

from .._backends import NUMPY
from .._blocks import Block, each, split

_ODD = 0x9E3779B97F4A7C15
_ROUNDS = 12  # each settles most of the rows that are left


def representatives(rows: np.ndarray, level: int = 0) -> np.ndarray:
    """For each row of int64, the position of one row that stands for all that equal it."""
    count, width = rows.shape
    records = np.ascontiguousarray(rows).view(f"V{8 * width}").reshape(count)
    if level == _ROUNDS:  # rows made to collide are sorted
        order = records.argsort()
        return order[records[order].searchsorted(records)]
    bits, blocks = count.bit_length() + 1, split((count,), NUMPY.block // width or 1)
    table, found = np.empty(1 << bits, np.min_scalar_type(count)), np.empty(count, np.int64)

    def claim(block: Block) -> None:
        slots = found[block.where] = NUMPY.top_bits(_hashes(rows[block.where], level), bits)
        table[slots] = np.arange(block.start, block.stop, dtype=table.dtype)  # any writer may win

    def losers(block: Block) -> np.ndarray:
        winners = found[block.where]
        winners[:] = NUMPY.take(table, winners)
        differ = NUMPY.take(records, winners).view(np.int64).reshape(-1, width) != rows[block.where]
        lost = np.flatnonzero(differ) // width
        return lost[np.diff(lost, prepend=-1) > 0] + block.start

    each(NUMPY, claim, blocks)
    lost = np.concatenate(each(NUMPY, losers, blocks))
    if len(lost):
        found[lost] = lost[representatives(NUMPY.take(rows, lost), level + 1)]
    return found


def _hashes(rows: np.ndarray, level: int) -> np.ndarray:
    multiplier = np.uint64(pow(_ODD, level + 1, 1 << 64))
    first, *others = rows.view(np.uint64).T
    hashes = first * multiplier
    for column in others:
        hashes ^= hashes >> 29
        hashes += column
        hashes *= multiplier
    return hashes.view(np.int64)
