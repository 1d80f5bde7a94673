"""Which algorithm matches elements with members, for any profile."""

from __future__ import annotations

from collections.abc import Callable

from .._backends.lengths import UNBOUNDED
from . import HANDFUL, MAX_TABLE_SPAN, Facts, Kind, Plan, Profile, device, host

# Compilers fuse so many comparisons into one pass.
FIXED_COMPARE_MEMBERS = 16
# Where shapes are fixed, the alternative for rows and batches is to sort, which costs far more.
FIXED_COMPARE_INSTEAD_OF_SORTING = 256
# So few elements pass over the members in less time than it takes to sort those.
FIXED_COMPARE_ELEMENTS = 32
# The most pairs of an element and a member that are compared in one matrix.
MOST_PAIRS_AT_ONCE = 1 << 24

HASHED_ROWS = Plan("hash", "values of several words are hashed, and matches verified")
SEARCHED_ROWS = Plan("search", "traced rows are sorted, and searched with fixed shapes")
_FIXED = Plan("search", "traced or standard-only arrays need fixed shapes and no assignment")


def choose(facts: Facts, kind: Kind | None, span: Callable[[], int]) -> Plan:
    """Plan a match. `span` reads the members' range, so it is asked only if it can decide."""
    if kind is not None:
        if kind == "table" and facts.members and span() > MAX_TABLE_SPAN:
            raise RuntimeError(
                f"kind='table' would span {span():,} values, which would exceed the maximum "
                "of 2**30; use kind='hash' or None"
            )
        return requested(kind)
    if facts.profile == "fixed":
        return choose_for_fixed_shapes(facts.members, kind)
    if facts.profile == "device":
        return device.choose_without_kernels(facts)
    if facts.profile == "cuda":
        return device.choose_with_kernels(facts, span)
    return host.choose(facts, span)


def requested(kind: Kind) -> Plan:
    return Plan(kind, f"kind={kind!r} was requested")


def choose_for_fixed_shapes(members: int, kind: Kind | None) -> Plan:
    if kind is not None:
        return requested(kind)
    return HANDFUL if members <= FIXED_COMPARE_MEMBERS else _FIXED


def expected_elements(profile: Profile) -> int:
    """What a Lookup plans for, since its queries are not known yet."""
    return host.EXPECTED_ELEMENTS if profile == "host" else device.EXPECTED_ELEMENTS


def converts_smaller_operand(profile: Profile) -> bool:
    """If not, the members are converted, since a device goes through them several times anyway."""
    return profile in ("host", "fixed")


def lookup_converts_queries(profile: Profile) -> bool:
    """If not, it keeps a table for each dtype: converting would cost a device several passes."""
    return profile != "device"


def lookup_prepares_positions(profile: Profile) -> bool:
    """Whether `index_of` gets its table at once, so that even the first query is one launch."""
    return profile == "cuda"


def members_at_once(profile: Profile, elements: int, block: int) -> int:
    """How many members to compare in one matrix of pairs; for too few, a call each costs less."""
    count = min(block, MOST_PAIRS_AT_ONCE) // (elements or 1)
    fewest = 32 if profile == "host" else 3
    return count if count >= fewest else 1


def hashes_rows(profile: Profile, elements: int, kind: Kind | None, *, capturing: bool) -> bool:
    """Whether rows are matched by a verified hash, rather than ranked with each other."""
    if kind is not None:
        return kind == "hash"
    if profile in ("host", "fixed"):
        return profile == "host"
    return elements >= device.READ_BACK_ELEMENTS and not capturing


def compares_rows(profile: Profile, elements: int, members: int, kind: Kind | None) -> bool:
    """Whether rows are compared with each member as they are."""
    if profile != "fixed":
        return False
    if kind is not None:
        return kind == "compare"
    return members <= FIXED_COMPARE_INSTEAD_OF_SORTING or elements <= FIXED_COMPARE_ELEMENTS


def searches_sorted_keys(members: int, *, rows: bool) -> bool:
    """Whether a graph searches a lookup's sorted keys. A few are compared, which needs no order."""
    return members > (FIXED_COMPARE_INSTEAD_OF_SORTING if rows else FIXED_COMPARE_MEMBERS)


def searches_rows(elements: int, members: int, kind: Kind | None, *, traced: bool) -> bool:
    """Whether only the members' rows are sorted, rather than ranked together with the elements'.

    The steps of the search are many small operations, which only a compiler makes cheap. It is not
    asked to where both lengths are symbols, since it would then get the steps for any length.
    """
    return traced and kind in (None, "search") and min(elements, members) < UNBOUNDED
