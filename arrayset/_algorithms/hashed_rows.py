"""Match rows of words by a hash, then check each candidate word for word."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .._backends import Backend, Coding, FusingBackend, Query
from .._blocks import Block, assemble, split
from .._dtypes import Array, Number
from .common import Probe, or_missing
from .hash import MULTIPLIERS

# Among a billion distinct rows, one salt in thirty gives two of them the same hash.
_SALTS = 32


class HashedRows(Probe):
    def __init__(
        self, b: Backend, rows: Array, positions: bool, index: Callable[[Array], Probe]
    ) -> None:
        """`index` builds a probe of positions over single words."""
        self.b, self.positions, self.columns = b, positions, b.transposed(rows)
        blocks = split(rows.shape[:1], b.block // rows.shape[1] or 1)

        def hashes_of(block: Block) -> Array:
            return _hash_columns(b, self.columns[:, block.start : block.stop], self.salt)

        def finds_itself(block: Block) -> Array:
            return self._match(self.columns[:, block.start : block.stop], hashes[block.where])[0]

        for seed in range(_SALTS):
            self.salt = b.from_host(_salt(seed, rows.shape[1]))
            hashes = assemble(b, hashes_of, blocks, rows.shape[:1], Number.int64)
            self.hashes = index(hashes)
            # A member that shares its hash with a different, earlier one would never be found.
            if b.xp.all(assemble(b, finds_itself, blocks, rows.shape[:1], Number.bool)):
                return
        raise RuntimeError(f"these rows collide under {_SALTS} different hashes; use kind='search'")

    def find(self, words: Array) -> Array:
        columns = self.b.transposed(words)
        same, candidates = self._match(columns, _hash_columns(self.b, columns, self.salt))
        return or_missing(self.b, same, candidates) if self.positions else same

    def _match(self, columns: Array, hashes: Array) -> tuple[Array, Array]:
        if isinstance(b := self.b, FusingBackend):
            query = Query(hashes, Coding(Number.int64, Number.int64), positions=True, absent=-1)
            candidates = self.hashes.launch(b, query)
        else:
            candidates = b.cast(self.hashes.find(hashes), b.index)
        return b.xp.all(b.take(self.columns, candidates, axis=1) == columns, axis=0), candidates


def _salt(seed: int, width: int) -> np.ndarray:
    """An odd multiplier for each column."""
    salt = (np.arange(1, width + 1) + seed * width) * MULTIPLIERS[0]
    for multiplier in MULTIPLIERS[1:3]:
        salt = (salt ^ (salt >> 31)) * multiplier
    return (salt | 1)[:, None]


def _hash_columns(b: Backend, columns: Array, salt: Array) -> Array:
    mixed = columns * salt
    mixed ^= mixed >> 32
    mixed *= salt
    return b.xp.sum(mixed, axis=0)
