"""The planner: plain facts in, choices out. Every threshold that chooses a method is here.

This module plans matches. Its host figures come from `python -m benchmarks sweep` on two cores of
AMD EPYC and Intel Xeon processors.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from . import device

Kind = Literal["compare", "table", "hash", "search", "sort"]
KINDS = ("compare", "table", "hash", "search", "sort")
# host: free reads, cache-sized blocks. device: reads stall, and every operation is a pass through
# memory. fused: a device with a one-pass probe. fixed: no reads and no scatter.
Profile = Literal["host", "device", "fused", "fixed"]

MAX_TABLE_SPAN = 1 << 30
# So many rows usually show a range to be too wide for packing.
ROWS_AT_A_GLANCE = 64


@dataclass(frozen=True, slots=True)
class Plan:
    """The algorithm that a call runs, and why.

    Attributes:
        kind: One of the values of `kind=`.
        reason: A sentence for people; its wording may change.
    """

    kind: Kind
    reason: str


class Facts(NamedTuple):
    profile: Profile
    elements: int
    members: int
    word_bits: int
    positions: bool  # the first match is wanted, not only whether there is one
    swapped: bool = False  # the elements will mark the members that they match
    capturing: bool = False  # a graph is being recorded, so nothing can be read back


# Comparing all pairs at once beats any set-up below this many pairs.
_TINY_PAIRS = 12_000
# One comparison pass per test value, against the cost of a table probe; by word width.
_COMPARE_MEMBERS = {8: 24, 16: 16, 32: 10, 64: 6}
# Up to this many elements, a sort and a binary search cost less than building tables. Sorting
# eight test values costs as much as searching for one element.
_SEARCH_VALUES = 2_000
# Compilers fuse the comparisons into one pass.
_FIXED_COMPARE_MEMBERS = 16
# Per batch, comparing beats building a table up to this many test values.
_BATCH_COMPARE_MEMBERS = 128
# Where shapes are fixed, the alternative for rows and batches is to sort, which costs far more.
_FIXED_COMPARE_INSTEAD_OF_SORTING = 256
# On the host, a batch with this many values repays a match of its own.
_LARGE_BATCH = 10_000

_TINY = Plan("compare", "so few pairs that comparing them all beats any set-up")
HANDFUL = Plan("compare", "a handful of test values")
_SMALL = Plan("search", "too few values to repay building a table")
_FIXED = Plan("search", "traced or standard-only arrays need fixed shapes and no assignment")
_NO_READ_BACK = Plan("search", "a search reads nothing back, and no table would repay doing so")
_NARROW = Plan("table", "the test values lie in a narrow range")
_GENERAL = Plan("hash", "many test values, over a wide range")
_RARE_MATCHES = Plan("hash", "matches will be too rare to repay marking a table")
HASHED_ROWS = Plan("hash", "values of several words are hashed, and matches verified")
BATCH_COMPARE = Plan("compare", "few test values in each batch")
BATCH_SEARCH = Plan("search", "all batches are searched at once, with fixed shapes")


def choose(facts: Facts, kind: Kind | None, span: Callable[[], int]) -> Plan:
    """Plan a match. `span` reads the members' range, so it is asked only if it can decide."""
    profile, elements, members, word_bits, positions, swapped, _ = facts
    if kind is not None:
        if kind == "table" and members and span() > MAX_TABLE_SPAN:
            raise RuntimeError(
                f"kind='table' would span {span():,} values, which would exceed the maximum "
                "of 2**30; use kind='hash' or None"
            )
        return Plan(kind, f"kind={kind!r} was requested")
    if profile == "fixed":
        return HANDFUL if members <= _FIXED_COMPARE_MEMBERS else _FIXED
    if profile == "device":  # tables and hashing would take more passes than a search
        return HANDFUL if device.unfused_compares(elements, members, positions) else _NO_READ_BACK
    if profile == "fused":
        return _fused(facts, span)
    if swapped and word_bits <= 16 and members > 4:  # narrow words match too often to screen
        return _NARROW
    if plan := _without_tables(elements, members, word_bits, positions):
        return plan
    if swapped and members < elements >> 12:
        return _RARE_MATCHES
    return _NARROW if word_bits <= 16 or span() <= _table_limit(facts) else _GENERAL


def _fused(facts: Facts, span: Callable[[], int]) -> Plan:
    if device.fused_compares(facts.elements, facts.members, facts.capturing):
        return HANDFUL
    if spans_whole_dtype(facts.word_bits, facts.positions):
        return _NARROW
    if facts.capturing:
        return _NO_READ_BACK
    kind = device.fused_structure(
        facts.elements, facts.members, lambda: span() <= _table_limit(facts)
    )
    return {"table": _NARROW, "hash": _GENERAL, "search": _NO_READ_BACK}[kind]


def expected_elements(profile: Profile) -> int:
    """What a Lookup plans for, since its queries are not known yet."""
    return 1 << 22 if profile == "host" else device.EXPECTED_ELEMENTS


def _without_tables(elements: int, members: int, word_bits: int, positions: bool) -> Plan | None:
    """The plan for a host call that would not repay building a table."""
    if elements * members <= _TINY_PAIRS:
        return _TINY
    if elements + members // 8 <= _SEARCH_VALUES and members > _COMPARE_MEMBERS[word_bits]:
        return _SMALL
    few = members <= _compare_limit(elements, word_bits) // (3 if positions else 1)
    return HANDFUL if few else None


@lru_cache(256)  # a loop asks again and again
def compares_in_one_block(elements: int, members: int, word_bytes: int, block: int) -> bool:
    """Whether a host `isin` would compare, and on a single block."""
    plan = _without_tables(elements, members, 8 * word_bytes, False)
    if plan is None or plan.kind != "compare":
        return False
    blocks = elements / block
    return blocks <= 1 or blocks <= compare_block_factor(blocks, members, word_bytes)


def values_in_a_block(value_bytes: int, block: int) -> int:
    """Values of up to 63 bytes are compared a full block at a time."""
    return block // (value_bytes // 32 or 1)


def expected_hits(members: int) -> int:
    """How many of the members that stream past indexed elements are taken to match one."""
    return members // 4


def _compare_limit(elements: int, word_bits: int) -> int:
    """Few elements allow more passes, in the 50 microseconds that building a table takes."""
    if word_bits <= 16:  # their table needs no range and no hash
        return _COMPARE_MEMBERS[word_bits]
    nanoseconds_per_pass = 1_500 + elements * word_bits // 400
    return _COMPARE_MEMBERS[word_bits] + 50_000 // nanoseconds_per_pass


def members_at_once(elements: int, block: int, host: bool) -> int:
    """How many members to compare in one matrix of pairs; for too few, a call each costs less."""
    count = min(block, 1 << 24) // (elements or 1)
    return count if count >= (32 if host else 3) else 1


def marks_privately(span: int) -> bool:
    """Whether each block of members fills a table of its own, which is then merged."""
    return span <= 1 << 14


def spans_whole_dtype(word_bits: int, positions: bool) -> bool:
    """Whether a table over every possible word is small, so that no range need be read."""
    return word_bits <= (8 if positions else 16)


def compare_block_factor(blocks: float, members: int, word_bytes: int) -> int:
    """A few comparisons are so cheap that larger blocks pay, most of all to wake no thread.

    Where threads work anyway, blocks grow less, since each comparison reads its block again.
    """
    if members > 6:
        return max(min(8 // word_bytes, 4), 1)
    if blocks <= 8:
        return 8 if members <= 3 else 4
    return 2 if word_bytes >= 8 else 4


def _table_limit(facts: Facts) -> int:
    """A table may take the memory of a hash table, or what many elements repay clearing."""
    per_member = 80 if facts.swapped else 32  # swapped, hashing takes a screen and a locator
    size = max(per_member * facts.members, min(4 * facts.elements, 1 << 24), 1 << 16)
    return min(size // 4 if facts.positions else size, MAX_TABLE_SPAN)


def indexes_elements(profile: Profile, elements: int, members: int, kind: Kind | None) -> bool:
    """Whether to build on the elements and stream the test values past them."""
    return profile == "host" and members > 2 * elements + (1 << 14) and kind in (None, "hash")


def compares_values(elements: int, members: int, dtype_kind: str) -> bool:
    """Whether the dtype's own `==` with each member is cheaper than making keys."""
    return members <= (2 if dtype_kind in "SU" else _compare_limit(elements, 64))


def hashes_rows(profile: Profile, elements: int, kind: Kind | None, capturing: bool) -> bool:
    """Whether rows are matched by a verified hash, rather than ranked with each other."""
    if kind is not None:
        return kind == "hash"
    may_read = elements >= device.READ_BACK_ELEMENTS and not capturing
    return profile == "host" or (profile != "fixed" and may_read)


def compares_rows(profile: Profile, members: int, kind: Kind | None) -> bool:
    """Whether rows are compared with each member as they are."""
    few = kind is None and members <= _FIXED_COMPARE_INSTEAD_OF_SORTING
    return profile == "fixed" and (few or kind == "compare")


def matches_each_batch(profile: Profile, elements: int, members: int, kind: Kind | None) -> bool:
    """Tagging costs more per value than a plain match, which has its own set-up to repay."""
    return profile == "host" and kind is None and elements + members >= _LARGE_BATCH


def plan_batches(
    profile: Profile, batches: int, elements: int, members: int, kind: Kind | None, rows: bool
) -> Plan | None:
    """For so many values in each batch. None if one match of tagged keys is to serve them all."""
    if rows:
        return BATCH_COMPARE if compares_rows(profile, members, kind) else None
    sort_dominates = profile == "fixed" and elements <= 4 * members
    limit = _FIXED_COMPARE_INSTEAD_OF_SORTING if sort_dominates else _BATCH_COMPARE_MEMBERS
    # The batches are the host's inner loop, so a few are compared slowly.
    compares_well = profile != "host" or batches >= 32 or elements * members <= _TINY_PAIRS
    if kind == "compare" or (kind is None and members <= limit and compares_well):
        return BATCH_COMPARE
    countable = members <= MAX_TABLE_SPAN  # not a symbol: the steps of the search are unrolled
    return BATCH_SEARCH if profile == "fixed" and kind is None and countable else None


def shares_set(set_bytes: float, chunk_bytes: int) -> bool:
    """Whether every Dask worker gets the whole set. Prepared, it takes four times its bytes."""
    return bool(4 * set_bytes <= chunk_bytes)  # False if the size is unknown
