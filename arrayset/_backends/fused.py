"""Primitives that a backend may run as one kernel each.

None adds a rule: each is defined by the portable code that its docstring names, and the tests hold
the two equal. They take real dtypes only.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._dtypes import Array, Number
from .base import ScatterBackend


class Coding(NamedTuple):
    """How values become keys: `numbers.convert`, then `numbers.words`."""

    source: Number
    target: Number
    ordered: bool = False
    merge_nans: bool = False
    strike_nans: bool = False


class Gather(NamedTuple):
    """Answer with entries of a table in place of positions, as `_core.remap.gather` does."""

    table: Array  # its last entry is for no match
    default: Array = None  # of the result's shape: for no match, in place of that entry
    absences: Array = None  # one flag, which no match sets


class Query(NamedTuple):
    """A pass over the elements: make their keys, find them, and give the final answers."""

    values: Array  # of any shape and layout
    coding: Coding
    positions: bool
    absent: int  # the answer for no match: `missing`, or for flags `invert`
    labels: Array = None  # what to report for each member's position; -1 for no match
    out: Array = None
    gather: Gather | None = None


class FusingBackend(ScatterBackend):
    fuses = detects_overlap = True

    def may_overlap(self, first: Array, second: Array) -> bool:
        """Whether a kernel that writes one could change what it reads from the other."""
        raise NotImplementedError

    def encode(self, x: Array, coding: Coding) -> tuple[Array, Array]:
        """New words, and where they are valid."""
        raise NotImplementedError

    def decode(self, words: Array, x: Array, dtype: Number) -> Array:
        """`numbers.from_words`, with the first zero of `x` for zero."""
        raise NotImplementedError

    # `run_starts` is one too, and `Backend` holds its definition.

    # One probe, in a form for each algorithm: `IndexedMatch.run` with that algorithm's `find`.

    def probe_members(self, query: Query, members: Array) -> Array:
        raise NotImplementedError

    def probe_table(self, query: Query, entries: Array, low: int) -> Array:
        raise NotImplementedError

    def probe_levels(
        self,
        query: Query,
        ordered: Array,
        positions: Array,
        levels: Sequence[tuple[int, int, Array]] = (),
        mark: int = 0,
        members: Array = None,
    ) -> Array:
        """Hash levels as (multiplier, bits, table), then a binary search; either may be absent.

        Without `positions`, the members are in order already.
        """
        raise NotImplementedError
