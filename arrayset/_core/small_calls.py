"""What an engine and an operation say to each other about a small call."""

from __future__ import annotations

from typing import Literal, Protocol

from .._dtypes import Array
from .._plan import Plan

# The values in both operands, only in the first, or in either one but not the other.
Overlap = Literal["both", "first", "either"]


class SmallMatch(Protocol):
    """A planned `isin` whose result needs no further handling."""

    @property
    def plan(self) -> Plan: ...

    def run(self, *, invert: bool) -> Array: ...
