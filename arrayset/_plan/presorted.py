"""What to make of operands that are sorted, or that come in runs."""

from __future__ import annotations

from . import Plan, Profile

SEARCHED_IN_PLACE = Plan("search", "the test values are sorted, so they are searched as they lie")
MERGED = Plan("sort", "both operands are sorted, so each block meets only its own stretch")
# Setting up an index costs the host as much as indexing this many members does.
INDEX_OVERHEAD = 2048


def searches_in_place(profile: Profile, elements: int, members: int) -> bool:
    """On the host, a search costs as much as indexing sixteen members does."""
    if profile == "host":
        return 16 * elements <= members + INDEX_OVERHEAD
    return members > 16


def merges(members: int, block: int) -> bool:
    """Whether an index of all members would outgrow the cache."""
    return members > 2 * block


def merges_block(elements: int, members: int) -> bool:
    """Whether a block of elements is merged with its stretch of members, or searched in it."""
    return members <= 8 * elements
