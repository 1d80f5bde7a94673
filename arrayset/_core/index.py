"""An index: members, planned and then built into a probe by one of the algorithms."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._backends import upper_bound
from .._dtypes import Array, Number
from .._keys import Keys, both
from .._plan import HANDFUL, Facts, Kind, Plan
from .._plan import membership as plan
from .._plan.tables import spans_whole_dtype
from .probes.common import Probe, or_missing
from .probes.compare import Comparison
from .probes.hash import PositionTable, WordTable
from .probes.hashed_rows import HashedRows
from .probes.search import Intervals, SortedMembers
from .probes.sort import JointSort
from .probes.sorted_rows import SortedRows
from .probes.table import Table
from .rows import fold

if TYPE_CHECKING:
    from .engine import Engine


class Index:
    """Finds keys among the members: whether they are there or, with `positions`, where first.

    Making one only plans, for so many `elements`; `build` does the work.
    """

    def __init__(
        self, engine: Engine, members: Keys, elements: int, kind: Kind | None, *, positions: bool
    ) -> None:
        self.engine = engine
        self.b = engine.b
        self.elements = elements
        self.positions = positions
        self.words = members.words
        self.probe: Probe | None = None
        # Members that are not valid are dealt with in one of two ways. A comparison is told which
        # are `usable`. Else they go, and `labels` says where each of the rest stood among all.
        self.usable: Array = None
        self.labels: Array = None
        self.has_stand_ins = False
        self._bounds: tuple[int, int] | None = None

        comparison = self._comparison_of_fixed_shapes(kind)
        if comparison is not None:
            self.usable = members.valid
            self.plan = comparison
            return
        valid = members.valid
        if valid is not None and self.words.shape[0] and not self.b.surely_all(valid):
            self._remove_invalid(valid)
        self.plan = self._choose(kind)

    def __repr__(self) -> str:
        return f"Index({self.words.shape[0]} members, {self.plan}, probe={self.probe})"

    def build(self, *, all_present: bool = False) -> Index:
        """`all_present` promises that only members will be looked for."""
        if self.probe is None and self.words.shape[0]:
            self.probe = self._build_probe(all_present=all_present)
        return self

    def find(self, keys: Keys) -> Array:
        """Flags, or positions of any integer dtype with -1 for what is absent."""
        b, labels, valid = self.b, self.labels, keys.valid
        if self.probe is None:  # there are no members
            absent, dtype = (-1, b.index) if self.positions else (False, Number.bool)
            return b.full(keys.words.shape[:1], absent, dtype)
        found = self.probe.find(keys.words)
        if not self.positions:
            if self.has_stand_ins and labels is not None:
                valid = both(valid, labels[:1] >= 0)  # False if no member at all is valid
            return both(found, valid)
        if labels is not None:
            found = b.cast(found, b.index)
            valid = both(valid, found >= 0)
            found = b.take(labels, found)
        return found if valid is None else or_missing(b, valid, found)

    def bounds(self) -> tuple[int, int]:
        """A range that holds the members."""
        if self._bounds is None:
            dtype = self.b.dtype_of(self.words)
            if spans_whole_dtype(dtype.bits, positions=self.positions):
                self._bounds = dtype.min, dtype.max
            else:
                self._bounds = self.b.bounds(self.words)
        return self._bounds

    def _span(self) -> int:
        low, high = self.bounds()
        return high - low + 1

    def _comparison_of_fixed_shapes(self, kind: Kind | None) -> Plan | None:
        """The plan, if shapes are fixed and are to be compared. They then need no gather at all."""
        if self.engine.profile != "fixed":
            return None
        count = upper_bound(self.words.shape[0])
        if self.words.ndim == 2:
            compares = plan.compares_rows("fixed", upper_bound(self.elements), count, kind)
            return HANDFUL if compares else None
        chosen = plan.choose_for_fixed_shapes(count, kind)
        return chosen if chosen.kind == "compare" else None

    def _remove_invalid(self, valid: Array) -> None:
        """Dropping members would change a shape, so the first valid one stands in for the others.

        If none is valid, every label is -1.
        """
        b = self.b
        first_valid = b.first_true(valid)
        sources = b.xp.where(valid, b.arange(self.words.shape[0]), first_valid)
        self.labels = b.where(b.take(valid, first_valid), sources, -1)
        self.words = b.take(self.words, sources)
        self.has_stand_ins = True

    def _facts(self) -> Facts:
        return Facts(
            profile=self.engine.profile,
            elements=self.elements,
            members=upper_bound(self.words.shape[0]),
            word_bits=self.b.dtype_of(self.words).bits,
            positions=self.positions,
            capturing=self.b.capturing,
        )

    def _choose(self, kind: Kind | None) -> Plan:
        if self.words.ndim == 2:
            return plan.SEARCHED_ROWS if self.b.traced else plan.HASHED_ROWS
        return self._choose_for_words(kind)

    def _choose_for_words(self, kind: Kind | None) -> Plan:
        return plan.choose(self._facts(), kind, self._span)

    def _build_probe(self, *, all_present: bool) -> Probe:
        b, words, positions = self.b, self.words, self.positions
        kind, profile = self.plan.kind, self.engine.profile
        if kind == "compare":
            has_rows = words.ndim == 2
            return Comparison(
                b, words, profile, positions=positions, valid=self.usable, rows=has_rows
            )
        if words.ndim == 2 and kind == "search":
            order = b.argsort(fold(self.engine, words, may_read=False))
            return SortedRows(b, b.take(words, order), order, positions=positions)
        if words.ndim == 2:
            return HashedRows(b, words, self._index_of_hashes, positions=positions)
        if kind == "table" and positions:
            return Table.of_positions(b, words, *self.bounds())
        if kind == "table":
            return Table.of_flags(b, words, *self.bounds())
        if kind == "hash" and positions:
            return PositionTable(b, words, self.elements, profile, all_present=all_present)
        if kind == "hash":
            return WordTable(b, words, self.elements, profile)
        if kind == "sort":
            return JointSort(b, words, positions=positions)
        if profile == "device":  # its answers hold the labels, which saves a pass
            labels, self.labels = self.labels, None
            return Intervals(b, words, positions=positions, labels=labels)
        return SortedMembers(b, words, positions=positions, search=self.engine.search)

    def _index_of_hashes(self, hashes: Array) -> Index:
        # Each candidate is checked word for word, so the index need not check it.
        return self.engine.index(Keys(hashes), self.elements, positions=True).build(
            all_present=True
        )
