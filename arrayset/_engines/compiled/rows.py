"""Keys of several words. A table holds their hashes, and each hit is checked word for word."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numba import int64, uint64

from ..._backends import NUMPY
from ..._core import Index
from ..._core.probes.hashed_rows import HashedRows
from ..._dtypes import Array
from .instructions import folded_product, prefetch
from .loading import kernel, reads, writes
from .probe import contiguous, random_multiplier

WORD = np.dtype(np.int64)
# How many rows ahead a member is asked for, so that many cache misses overlap.
_AHEAD = 24


class RowHash:
    """A secret hash of rows. Making one loads its loops, which may fail."""

    def __init__(self) -> None:
        self._hash_rows = hash_rows.load(WORD)
        self._strike_unequal = strike_unequal.load(WORD)
        self._seed = random_multiplier()
        self._multiplier = random_multiplier()

    def __call__(self, rows: Array) -> Array:
        hashes = np.empty(len(rows), WORD)
        self._hash_rows(flat_words(rows), rows.shape[1], self._seed, self._multiplier, hashes)
        return hashes

    def strike_unequal(self, rows: Array, members: Array, candidates: Array) -> int:
        """Write -1 over the candidates that differ from their rows, and count those."""
        if rows.shape[1] != members.shape[1]:
            raise ValueError("rows and members must have one width")
        return self._strike_unequal(
            flat_words(rows), flat_words(members), rows.shape[1], candidates
        )


def flat_words(rows: Array) -> Array:
    return contiguous(rows.astype(WORD, copy=False)).reshape(-1)


class CompiledRows(HashedRows):
    def __init__(
        self,
        row_hash: RowHash,
        rows: Array,
        build_index: Callable[[Array], Index],
        *,
        positions: bool,
    ) -> None:
        self.row_hash = row_hash
        super().__init__(NUMPY, rows.astype(WORD, copy=False), build_index, positions=positions)

    def _hash(self, rows: Array) -> Array:
        return self.row_hash(rows)

    def _are_candidates(self, rows: Array, candidates: Array) -> Array:
        checked = candidates.copy()
        self.row_hash.strike_unequal(rows, self.rows, checked)
        return checked >= 0


@kernel(lambda word, position: (reads(word), uint64, uint64, uint64, writes(word)))
def hash_rows(words: Array, width: int, seed: int, multiplier: int, hashes: Array) -> None:
    for row in range(hashes.size):
        state = seed
        for column in range(width):
            word = words[uint64(row) * width + column]
            state = folded_product(state ^ uint64(word), multiplier)
        hashes[row] = state


@kernel(lambda word, position: (reads(word), reads(word), uint64, writes(int64)))
def strike_unequal(words: Array, members: Array, width: int, candidates: Array) -> int:
    """A row without a candidate is compared with the last member, which spares a branch."""
    last_member = uint64(members.size) // width - uint64(1)
    struck = 0
    for row in range(candidates.size):
        coming = candidates[uint64(min(row + _AHEAD, candidates.size - 1))]
        coming_start = min(uint64(coming), last_member) * width
        prefetch(members, coming_start)
        prefetch(members, coming_start + width - uint64(1))
        candidate = candidates[row]
        start = uint64(row) * width
        member_start = min(uint64(candidate), last_member) * width
        difference = 0
        for column in range(width):
            difference |= words[start + column] ^ members[member_start + column]
        differs = int64(difference != 0)
        struck += differs & int64(candidate >= 0)
        candidates[row] = candidate | -differs
    return struck
