"""Members, planned and then built into a probe by one of the algorithms."""

from __future__ import annotations

from .._backends import Backend, upper_bound
from .._blocks import Keys, Stream, both
from .._dtypes import Array, Number
from .._plan import (
    HANDFUL,
    HASHED_ROWS,
    Facts,
    Kind,
    Plan,
    Profile,
    choose,
    compares_rows,
    spans_whole_dtype,
)
from .probes.common import Probe, or_missing
from .probes.compare import Comparison
from .probes.hash import PositionTable, WordTable
from .probes.hashed_rows import HashedRows
from .probes.packed_rows import Digits
from .probes.search import Intervals, SortedMembers
from .probes.sort import JointSort
from .probes.table import Table

_STANDARD_ONLY = {"search": SortedMembers, "sort": JointSort}


def profile_of(b: Backend) -> Profile:
    return "host" if b.host else "fused" if b.fuses else "device" if b.scatters else "fixed"


def _comparing(ndim: int, members: int, kind: Kind | None) -> Plan | None:
    """The plan, if fixed shapes are to be compared. They then need no gather at all."""
    if ndim == 2:
        return HANDFUL if compares_rows("fixed", members, kind) else None
    plan = choose(Facts("fixed", 0, members, 0, False), kind, int)
    return plan if plan.kind == "compare" else None


class Index:
    """Finds keys among the members: whether they are there or, with `positions`, where first.

    Making one only plans, for so many `elements`; `build` does the work.
    """

    def __init__(
        self,
        b: Backend,
        members: Keys,
        elements: int,
        kind: Kind | None = None,
        *,
        positions: bool,
        swapped: bool = False,
    ) -> None:
        self.b, self.elements, self.positions = b, elements, positions
        self.probe: Probe | None = None
        self.labels: Array = None  # where each usable member stood among all; -1 if there is none
        self.digits: Digits | None = None
        self._bounds: tuple[int, int] | None = None
        self.usable: Array = None  # which members count, where a comparison tests that itself
        words, valid = members
        profile, count = profile_of(b), upper_bound(words.shape[0])
        if profile == "fixed" and (plan := _comparing(words.ndim, count, kind)):
            self.words, self.usable, self.plan = words, valid, plan
            return
        if valid is not None and words.shape[0] and not (b.host and valid.all()):
            if b.host:
                self.labels = origin = b.nonzero(valid)
            else:  # dropping would change a shape, so a valid member stands in
                first = b.first_true(valid)
                origin = b.xp.where(valid, b.arange(words.shape[0]), first)
                self.labels = b.where(b.take(valid, first), origin, -1)
            words = b.take(words, origin)
        packable = words.ndim == 2 and b.host and kind is None and words.shape[0]
        self.digits = Digits.of(b, words) if packable else None
        self.words = words = self.digits.pack(b, words) if self.digits else words
        if words.ndim == 2:
            self.plan = HASHED_ROWS
        else:
            bits = 0 if kind else b.dtype_of(words).bits
            count = words.shape[0] if b.host else count
            facts = Facts(profile, elements, count, bits, positions, swapped, b.capturing)
            self.plan = choose(facts, kind, self._span)

    def __repr__(self) -> str:
        return f"Index({self.words.shape[0]} members, {self.plan}, probe={self.probe})"

    def bounds(self) -> tuple[int, int]:
        """A range that holds the members."""
        if self._bounds is None:
            dtype = self.b.dtype_of(self.words)
            whole = spans_whole_dtype(dtype.bits, self.positions)
            self._bounds = (dtype.min, dtype.max) if whole else self.b.bounds(self.words)
        return self._bounds

    def _span(self) -> int:
        low, high = self.bounds()
        return high - low + 1

    def build(self, *, all_present: bool = False) -> Index:
        """`all_present` promises that only members will be looked for."""
        if self.probe is None and self.words.shape[0]:
            self.probe = self._probe(all_present)
        return self

    def _probe(self, all_present: bool) -> Probe:
        b, words, kind, positions = self.b, self.words, self.plan.kind, self.positions
        if kind == "compare":
            return Comparison(b, words, positions, self.usable, words.ndim == 2)
        if words.ndim == 2:
            return HashedRows(b, words, positions, self._probe_of_hashes)
        if kind == "table" and positions:
            return Table.of_positions(b, words, *self.bounds())
        if kind == "table":
            return Table.of_flags(b, Stream.of(b, Keys(words)), *self.bounds(), inside=True)
        if kind == "hash" and positions:
            return PositionTable(b, words, self.elements, all_present)
        if kind == "hash":
            return WordTable(b, words, self.elements)
        if kind == "search" and profile_of(b) == "device":
            labels, self.labels = self.labels, None
            return Intervals(b, words, positions, labels)
        return _STANDARD_ONLY[kind](b, words, positions)

    def _probe_of_hashes(self, hashes: Array) -> Probe:
        return Index(self.b, Keys(hashes), self.elements, positions=True)._probe(True)

    def find(self, keys: Keys) -> Array:
        """Flags, or positions of any integer dtype with -1 for what is absent."""
        b = self.b
        if self.probe is None:  # there are no members
            value, dtype = (-1, b.index) if self.positions else (False, Number.bool)
            return b.full(keys.words.shape[:1], value, dtype)
        words = self.digits.pack(b, keys.words) if self.digits else keys.words
        found = self.probe.find(words)
        labels, valid = self.labels, keys.valid
        if not self.positions:
            return both(found, valid if labels is None or b.host else both(valid, labels[:1] >= 0))
        if labels is not None:
            found = b.cast(found, b.index)
            found, valid = b.take(labels, found), both(valid, found >= 0)
        return found if valid is None else or_missing(b, valid, found)
