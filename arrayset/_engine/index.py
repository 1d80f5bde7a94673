"""Members, planned and then built into a probe by one of the algorithms."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .._algorithms import compare, hash, search, sort, table
from .._algorithms.common import Probe, or_missing
from .._backends import Backend, ScatterBackend
from .._blocks import Keys, assemble, both, split
from .._dtypes import Array, Number
from .._plan import Facts, Kind, Plan, Profile, choose

# Among a billion distinct rows, one salt in thirty gives two of them the same hash.
_SALTS = 32
_STANDARD_ONLY: dict[str, Any] = {"compare": compare, "search": search, "sort": sort}


def profile_of(b: Backend) -> Profile:
    return "host" if b.host else "device" if b.scatters else "fixed"


class Index:
    """Answers, for keys, whether they are members or (with `positions`) where the first is.

    Making one only plans; `build` does the work.
    """

    __slots__ = (
        "_any_valid",
        "_b",
        "_bounds",
        "_elements",
        "_origin",
        "_positions",
        "_words",
        "plan",
    )

    def __init__(
        self, b: Any, members: Keys, elements: int, kind: Kind | None, *, positions: bool
    ) -> None:
        self._b, self._elements, self._positions = b, elements, positions
        words, valid = members
        self._origin: Array = None  # where each usable member stood among all
        self._any_valid: Array = None
        self._bounds: tuple[int, int] | None = None
        if valid is not None and words.shape[0] and not (b.host and valid.all()):
            if b.host:
                self._origin = b.nonzero(valid)
            else:  # dropping would change a shape, so a valid member stands in
                self._origin = b.xp.where(valid, b.arange(words.shape[0]), b.first_true(valid))
                self._any_valid = b.any(valid)
            words = b.take(words, self._origin)
        self._words = words
        if words.ndim == 2:
            self.plan = Plan("hash", "values of several words are hashed, and matches verified")
        else:
            bits = 0 if kind else b.dtype_of(words).bits
            facts = Facts(profile_of(b), elements, words.shape[0], bits, positions)
            self.plan = choose(facts, kind, self._span)

    def _span(self) -> int:
        low, high = self._bounds = self._bounds or self._b.bounds(self._words)
        return int(high - low + 1)

    def build(self, *, all_present: bool = False) -> Callable[[Keys], Array]:
        b, positions, any_valid = self._b, self._positions, self._any_valid
        if not self._words.shape[0]:
            value, dtype = (-1, b.index) if positions else (False, Number.bool)
            return lambda keys: b.full(keys.words.shape[:1], value, dtype)
        probe = self._probe(all_present)
        origin = self._origin if positions else None

        def answer(keys: Keys) -> Array:
            result, valid = probe(keys.words), both(keys.valid, any_valid)
            if not positions:
                return result if valid is None else result & valid
            if origin is not None:
                result = b.cast(result, b.index)
                result, valid = b.take(origin, result), both(valid, result >= 0)
            return result if valid is None else or_missing(b, valid, result)

        return answer

    def _probe(self, all_present: bool) -> Probe:
        b, words, kind, positions = self._b, self._words, self.plan.kind, self._positions
        if words.ndim == 2:
            return _row_probe(b, words, self._elements, positions)
        if kind == "table":
            bounds = self._bounds or b.bounds(words)
            return (table.locate if positions else table.contains)(b, words, *bounds)
        if kind == "hash" and positions:
            return hash.locate(b, words, self._elements, all_present=all_present)
        if kind == "hash":
            return hash.contains(b, words, self._elements)
        algorithm = _STANDARD_ONLY[kind]
        probe: Probe = (algorithm.locate if positions else algorithm.contains)(b, words)
        return probe


def _row_probe(b: ScatterBackend, rows: Array, elements: int, positions: bool) -> Probe:
    """Match rows by a hash, then check the candidate word for word."""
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
        find = Index(b, Keys(hashes), elements, None, positions=True).build()

        def match(columns: Array, hashes: Array) -> Array:
            candidates = b.cast(find(Keys(hashes)), b.index)
            same = b.xp.all(b.take(members, candidates, axis=1) == columns, axis=0)
            return or_missing(b, same, candidates) if positions else same

        def finds_itself(block: Any) -> Array:
            found = match(members[:, block.start : block.stop], hashes[block.where])
            return found >= 0 if positions else found

        # A member that shares its hash with a different, earlier one would never be found.
        if not b.xp.all(assemble(b, finds_itself, blocks, rows.shape[:1], Number.bool)):
            return None

        def probe(words: Array) -> Array:
            columns = b.transposed(words)
            return match(columns, _hash_columns(b, columns, salt))

        return probe

    for seed in range(_SALTS):
        if (probe := attempt(seed)) is not None:
            return probe
    raise RuntimeError(f"these rows collide under {_SALTS} different hashes; use kind='search'")


def _salt(seed: int, width: int) -> np.ndarray:
    """An odd multiplier for each column."""
    salt = (np.arange(1, width + 1) + seed * width) * hash.MULTIPLIERS[0]
    for multiplier in hash.MULTIPLIERS[1:3]:
        salt = (salt ^ (salt >> 31)) * multiplier
    return (salt | 1)[:, None]


def _hash_columns(b: ScatterBackend, columns: Array, salt: Array) -> Array:
    mixed = columns * salt
    mixed ^= mixed >> 32
    mixed *= salt
    return b.xp.sum(mixed, axis=0)
