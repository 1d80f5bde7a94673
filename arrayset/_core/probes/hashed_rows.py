"""Match rows of words by a hash, then check each candidate word for word."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..._backends import Backend, Coding, FusingBackend, Query
from ..._blocks import Block, assemble, split
from ..._dtypes import Array, Number
from .common import Probe, or_missing
from .hash import MULTIPLIERS
from .search import SortedMembers


class HashedRows(Probe):
    def __init__(
        self, b: Backend, rows: Array, positions: bool, index: Callable[[Array], Probe]
    ) -> None:
        """`index` builds a probe of positions over single words, which need not verify them."""
        self.b, self.positions, self.rows = b, positions, b.transposed(rows.T)
        blocks = split(rows.shape[:1], b.block // rows.shape[1] or 1)

        def hashes_of(block: Block) -> Array:
            return _hash_columns(b, b.transposed(rows[block.where]), self.salt)

        def finds_itself(block: Block) -> Array:
            return self._match(rows[block.where], hashes[block.where])[0]

        self.salt = b.from_host(_salt(rows.shape[1]))
        hashes = assemble(b, hashes_of, blocks, rows.shape[:1], Number.int64)
        self.hashes = index(hashes)
        # A member that shares its hash with a different, earlier one is found without hashing.
        lost = b.nonzero(~assemble(b, finds_itself, blocks, rows.shape[:1], Number.bool))
        self.shadowed = RankedRows(b, b.take(rows, lost), lost) if lost.shape[0] else None

    def find(self, words: Array) -> Array:
        b = self.b
        same, candidates = self._match(words, _hash_columns(b, b.transposed(words), self.salt))
        found = or_missing(b, same, candidates) if self.positions else same
        if self.shadowed and (unsure := b.nonzero(~same & (candidates >= 0))).shape[0]:
            places = self.shadowed.find(b.take(words, unsure))
            b.scatter(found, unsure, places if self.positions else places >= 0)
        return found

    def _match(self, rows: Array, hashes: Array) -> tuple[Array, Array]:
        if isinstance(b := self.b, FusingBackend):
            query = Query(hashes, Coding(Number.int64, Number.int64), positions=True, absent=-1)
            candidates = self.hashes.launch(b, query)
        else:
            candidates = b.cast(self.hashes.find(hashes), b.index)
        return ~b.any(b.take_or_any(self.rows, candidates) != rows, 1), candidates


class RankedRows(Probe):
    """Rows are named by their first equal member, column after column: slow, but never misled."""

    def __init__(self, b: Backend, rows: Array, labels: Array) -> None:
        self.b, self.labels, self.steps = b, labels, list[tuple[Probe, Probe]]()
        names = b.full(labels.shape, 0, b.index)
        for column in range(rows.shape[1]):
            words = SortedMembers(b, rows[:, column], positions=True)
            pairs = names * labels.shape[0] + words.find(rows[:, column])
            self.steps.append((words, SortedMembers(b, pairs, positions=True)))
            names = self.steps[-1][1].find(pairs)

    def find(self, words: Array) -> Array:
        b, names = self.b, self.b.full(words.shape[:1], 0, self.b.index)
        for column, (known_words, known_pairs) in enumerate(self.steps):
            places = known_words.find(words[:, column])
            pairs = or_missing(b, places >= 0, names * self.labels.shape[0] + places)
            names = known_pairs.find(pairs)  # no member's pair is negative
        return or_missing(b, names >= 0, b.take(self.labels, names))


def _salt(width: int) -> np.ndarray:
    """An odd multiplier for each column."""
    salt = np.arange(1, width + 1) * MULTIPLIERS[0]
    for multiplier in MULTIPLIERS[1:3]:
        salt = (salt ^ (salt >> 31)) * multiplier
    return (salt | 1)[:, None]


def _hash_columns(b: Backend, columns: Array, salt: Array) -> Array:
    mixed = columns * salt
    mixed ^= mixed >> 47  # far enough down that a sign bit alone changes most of the product
    mixed *= salt
    return b.xp.sum(mixed, axis=0)
