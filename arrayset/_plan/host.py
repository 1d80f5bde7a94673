"""Matching with NumPy calls."""

from __future__ import annotations

from collections.abc import Callable

from . import GENERAL, HANDFUL, NARROW, Facts, Kind, Plan
from .tables import longest_table

# A Lookup is built once, so its tables are planned as for this many elements.
EXPECTED_ELEMENTS = 1 << 22
# Comparing all pairs at once beats any set-up below this many pairs.
TINY_PAIRS = 12_000
# By word width: so many comparison passes cost as much as one probe of a table.
COMPARE_MEMBERS = {8: 24, 16: 16, 32: 10, 64: 6}
# What it takes to build even the smallest table.
TABLE_NANOSECONDS = 50_000
# Up to this many elements, a sort and a binary search cost less than building tables. Sorting
# eight test values costs as much as searching for one element.
SEARCH_ELEMENTS = 2_000
# The two sides swap roles if there are twice as many members as elements, and this many more.
SWAP_MARGIN = 1 << 14
# Up to this span, threads that wrote to one table would fight over its cache lines.
CONTESTED_SPAN = 1 << 14
# So many rows usually show a range to be too wide for packing.
ROWS_AT_A_GLANCE = 64
# A predicate is one cheap pass: a ufunc is through so many elements before a thread has helped.
PREDICATE_ELEMENTS = 1 << 21

_TINY = Plan("compare", "so few pairs that comparing them all beats any set-up")
_SMALL = Plan("search", "too few values to repay building a table")
_RARE_MATCHES = Plan("hash", "matches will be too rare to repay marking a table")


def choose(facts: Facts, span: Callable[[], int]) -> Plan:
    is_narrow = facts.word_bits <= 16
    if facts.swapped and is_narrow and facts.members > 4:  # they match too often to screen
        return NARROW
    plan = _without_tables(facts.elements, facts.members, facts.word_bits, facts.positions)
    if plan is not None:
        return plan
    if facts.swapped and facts.members < facts.elements // 4096:
        return _RARE_MATCHES
    return NARROW if is_narrow or span() <= longest_table(facts) else GENERAL


def _without_tables(elements: int, members: int, word_bits: int, positions: bool) -> Plan | None:
    """The plan for a call that would not repay building a table."""
    if elements * members <= TINY_PAIRS:
        return _TINY
    if elements + members // 8 <= SEARCH_ELEMENTS and members > COMPARE_MEMBERS[word_bits]:
        return _SMALL
    passes = 3 * members if positions else members
    return HANDFUL if passes <= _most_passes(elements, word_bits) else None


def _most_passes(elements: int, word_bits: int) -> int:
    """How many comparison passes cost as much as a table. Few elements allow more."""
    if word_bits <= 16:  # their table needs no range and no hash
        return COMPARE_MEMBERS[word_bits]
    nanoseconds_per_pass = 1_500 + elements * word_bits // 400
    return COMPARE_MEMBERS[word_bits] + TABLE_NANOSECONDS // nanoseconds_per_pass


def comparison_in_one_block(
    elements: int, members: int, word_bytes: int, block: int
) -> Plan | None:
    """The plan of an `isin` that would compare, and on a single block; else None."""
    plan = _without_tables(elements, members, 8 * word_bytes, positions=False)
    if plan is None or plan.kind != "compare":
        return None
    if elements <= block or elements <= comparison_block(elements, members, word_bytes, block):
        return plan
    return None


def comparison_block(elements: int, members: int, word_bytes: int, block: int) -> int:
    """A few comparisons are so cheap that larger blocks pay, most of all to wake no thread.

    Where threads work anyway, blocks grow less, since each comparison reads its block again.
    """
    if members > 6:
        factor = max(min(8 // word_bytes, 4), 1)
    elif elements <= 8 * block:
        factor = 8 if members <= 3 else 4
    else:
        factor = 2 if word_bytes >= 8 else 4
    return factor * block


def values_in_a_block(value_bytes: int, block: int) -> int:
    """Values of up to 63 bytes are compared a full block at a time."""
    return block // (value_bytes // 32 or 1)


def compares_values(elements: int, members: int, dtype_kind: str) -> bool:
    """Whether the dtype's own `==` with each member is cheaper than making keys."""
    return members <= (2 if dtype_kind in "SU" else _most_passes(elements, 64))


def swaps_sides(elements: int, members: int, kind: Kind | None) -> bool:
    """Whether to index the elements, and stream the members past them."""
    return members > 2 * elements + SWAP_MARGIN and kind in (None, "hash")


def expected_hits(members: int) -> int:
    """How many of the members that stream past indexed elements are taken to match one."""
    return members // 4


def marks_privately(span: int) -> bool:
    """Whether each block of members fills a table of its own, which is then merged."""
    return span <= CONTESTED_SPAN


def is_one_ufunc_call(elements: int) -> bool:
    return elements <= PREDICATE_ELEMENTS


def predicate_block(block: int, *, in_place: bool = False) -> int:
    """A predicate's blocks need not stay in the cache, least of all if they leave no temporary."""
    return (16 if in_place else 4) * block
