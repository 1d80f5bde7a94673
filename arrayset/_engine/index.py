"""Members, planned and then built into a probe by one of the algorithms."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._algorithms import compare, hash, hashed_rows, packed_rows, search, sort, table
from .._algorithms.common import Probe, or_missing
from .._backends import Backend
from .._blocks import Keys, Stream, both
from .._dtypes import Array, Number
from .._plan import Facts, Kind, Plan, Profile, choose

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
        "_pack",
        "_positions",
        "_words",
        "plan",
    )

    def __init__(
        self,
        b: Any,
        members: Keys,
        elements: int,
        kind: Kind | None,
        *,
        positions: bool,
        swapped: bool = False,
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
        packable = words.ndim == 2 and b.host and kind is None and words.shape[0]
        self._pack = packed_rows.packer(b, words) if packable else None
        self._words = words = self._pack(words) if self._pack else words
        if words.ndim == 2:
            self.plan = Plan("hash", "values of several words are hashed, and matches verified")
        else:
            bits = 0 if kind else b.dtype_of(words).bits
            facts = Facts(profile_of(b), elements, words.shape[0], bits, positions, swapped)
            self.plan = choose(facts, kind, self._span)

    def bounds(self) -> tuple[int, int]:
        """A range that holds the members. All of a narrow dtype needs no read and no clamp."""
        if self._bounds is None:
            dtype = self._b.dtype_of(self._words)
            narrow = dtype.bits <= (8 if self._positions else 16)
            self._bounds = (dtype.min, dtype.max) if narrow else self._b.bounds(self._words)
        return self._bounds

    def _span(self) -> int:
        low, high = self.bounds()
        return high - low + 1

    def build(self, *, all_present: bool = False) -> Callable[[Keys], Array]:
        b, positions, any_valid = self._b, self._positions, self._any_valid
        if not self._words.shape[0]:
            value, dtype = (-1, b.index) if positions else (False, Number.bool)
            return lambda keys: b.full(keys.words.shape[:1], value, dtype)
        probe, pack = self._probe(all_present), self._pack
        origin = self._origin if positions else None

        def answer(keys: Keys) -> Array:
            result = probe(pack(keys.words) if pack else keys.words)
            valid = both(keys.valid, any_valid)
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
            return hashed_rows.probe(b, words, self._locate_hashes, positions=positions)
        if kind == "table" and positions:
            return table.locate(b, words, *self.bounds())
        if kind == "table":
            return table.contains(b, Stream.of(b, Keys(words)), *self.bounds(), inside=True)
        if kind == "hash" and positions:
            return hash.locate(b, words, self._elements, all_present=all_present)
        if kind == "hash":
            return hash.contains(b, words, self._elements)
        algorithm = _STANDARD_ONLY[kind]
        probe: Probe = (algorithm.locate if positions else algorithm.contains)(b, words)
        return probe

    def _locate_hashes(self, hashes: Array) -> Probe:
        find = Index(self._b, Keys(hashes), self._elements, None, positions=True).build()
        return lambda keys: find(Keys(keys))
