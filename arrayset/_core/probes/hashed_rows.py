"""Match rows of words by a hash, then check each candidate word for word."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ..._backends import Backend
from ..._blocks import Block, assemble, split
from ..._dtypes import Array, Number
from ..._keys import Keys
from .common import Probe, or_missing
from .hash import MULTIPLIERS
from .search import SortedMembers

if TYPE_CHECKING:
    from ..index import Index


class HashedRows(Probe):
    def __init__(
        self, b: Backend, rows: Array, build_index: Callable[[Array], Index], *, positions: bool
    ) -> None:
        """`build_index` gives an index of positions over single words."""
        self.b = b
        self.positions = positions
        self.rows = b.transposed(rows.T)  # laid out by rows, whatever layout they came in
        self.salt = b.from_host(column_salt(rows.shape[1]))
        shape = rows.shape[:1]
        blocks = split(shape, b.block // rows.shape[1] or 1)
        hashes = assemble(b, lambda at: self._hash(rows[at.where]), blocks, shape, Number.int64)
        self.hashes = build_index(hashes)

        def finds_itself(block: Block) -> Array:
            is_same, _ = self._candidates(rows[block.where], hashes[block.where])
            return is_same

        # A member that shares its hash with a different, earlier one is found without hashing.
        lost = b.nonzero(~assemble(b, finds_itself, blocks, shape, Number.bool))
        self.shadowed = RankedRows(b, b.take(rows, lost), lost) if lost.shape[0] else None

    def find(self, words: Array) -> Array:
        b = self.b
        is_same, candidates = self._candidates(words, self._hash(words))
        found = or_missing(b, is_same, candidates) if self.positions else is_same
        if self.shadowed is None:
            return found
        unsure = b.nonzero(~is_same & (candidates >= 0))
        if unsure.shape[0]:
            places = self.shadowed.find(b.take(words, unsure))
            b.scatter(found, unsure, places if self.positions else places >= 0)
        return found

    def _hash(self, rows: Array) -> Array:
        return hash_columns(self.b, self.b.transposed(rows), self.salt)

    def _candidates(self, rows: Array, hashes: Array) -> tuple[Array, Array]:
        """Whether each row equals the first member with its hash, and that member's position."""
        candidates = self.b.cast(self.hashes.find(Keys(hashes)), self.b.index)
        return self._are_candidates(rows, candidates), candidates

    def _are_candidates(self, rows: Array, candidates: Array) -> Array:
        return ~self.b.any(self.b.take_or_any(self.rows, candidates) != rows, 1)


class RankedRows(Probe):
    """Rows are named by their first equal member, column after column: slow, but never misled."""

    def __init__(self, b: Backend, rows: Array, labels: Array) -> None:
        self.b = b
        self.labels = labels
        # For each column: its words, and the pairs of such a word and the name so far.
        self.steps: list[tuple[Probe, Probe]] = []
        names = b.full(labels.shape, 0, b.index)
        for column in range(rows.shape[1]):
            words = SortedMembers(b, rows[:, column], positions=True)
            pairs = names * labels.shape[0] + words.find(rows[:, column])
            known_pairs = SortedMembers(b, pairs, positions=True)
            self.steps.append((words, known_pairs))
            names = known_pairs.find(pairs)

    def find(self, words: Array) -> Array:
        b = self.b
        names = b.full(words.shape[:1], 0, b.index)
        for column, (known_words, known_pairs) in enumerate(self.steps):
            places = known_words.find(words[:, column])
            pairs = or_missing(b, places >= 0, names * self.labels.shape[0] + places)
            names = known_pairs.find(pairs)  # no member's pair is negative
        return or_missing(b, names >= 0, b.take(self.labels, names))


def column_salt(width: int, seed: int = MULTIPLIERS[0]) -> np.ndarray:
    """An odd multiplier for each column."""
    salt = np.arange(1, width + 1, dtype=np.int64) * seed
    for multiplier in MULTIPLIERS[1:3]:
        salt = (salt ^ (salt >> 31)) * multiplier
    return (salt | 1)[:, None]


def hash_columns(b: Backend, columns: Array, salt: Array) -> Array:
    mixed = columns * salt
    mixed ^= mixed >> 47  # far enough down that a sign bit alone changes most of the product
    mixed *= salt
    return b.xp.sum(mixed, axis=0)
