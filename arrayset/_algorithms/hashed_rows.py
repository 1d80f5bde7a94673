"""Match keys of several words by a hash, then check each candidate word for word."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .._backends import ScatterBackend
from .._blocks import Block, assemble, split
from .._dtypes import Array, Number
from .common import Probe, or_missing
from .hash import MULTIPLIERS

# Among a billion distinct rows, one salt in thirty gives two of them the same hash.
_SALTS = 32


def probe(
    b: ScatterBackend, rows: Array, locate: Callable[[Array], Probe], *, positions: bool
) -> Probe:
    """`locate` builds a probe of positions over one-word keys."""
    members = b.transposed(rows)
    blocks = split(rows.shape[:1], b.block // rows.shape[1] or 1)

    def attempt(seed: int) -> Probe | None:
        salt = b.from_host(_salt(seed, rows.shape[1]))
        hashes = assemble(
            b,
            lambda block: _hash_columns(b, members[:, block.start : block.stop], salt),
            blocks,
            rows.shape[:1],
            Number.int64,
        )
        find = locate(hashes)

        def match(columns: Array, hashes: Array) -> Array:
            candidates = b.cast(find(hashes), b.index)
            same = b.xp.all(b.take(members, candidates, axis=1) == columns, axis=0)
            return or_missing(b, same, candidates) if positions else same

        def finds_itself(block: Block) -> Array:
            found = match(members[:, block.start : block.stop], hashes[block.where])
            return found >= 0 if positions else found

        # A member that shares its hash with a different, earlier one would never be found.
        if not b.xp.all(assemble(b, finds_itself, blocks, rows.shape[:1], Number.bool)):
            return None

        def answer(words: Array) -> Array:
            columns = b.transposed(words)
            return match(columns, _hash_columns(b, columns, salt))

        return answer

    for seed in range(_SALTS):
        if (found := attempt(seed)) is not None:
            return found
    raise RuntimeError(f"these rows collide under {_SALTS} different hashes; use kind='search'")


def _salt(seed: int, width: int) -> np.ndarray:
    """An odd multiplier for each column."""
    salt = (np.arange(1, width + 1) + seed * width) * MULTIPLIERS[0]
    for multiplier in MULTIPLIERS[1:3]:
        salt = (salt ^ (salt >> 31)) * multiplier
    return (salt | 1)[:, None]


def _hash_columns(b: ScatterBackend, columns: Array, salt: Array) -> Array:
    mixed = columns * salt
    mixed ^= mixed >> 32
    mixed *= salt
    return b.xp.sum(mixed, axis=0)
