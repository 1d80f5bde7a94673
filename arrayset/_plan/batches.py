"""How each batch meets its own set."""

from __future__ import annotations

from . import MAX_TABLE_SPAN, Kind, Plan, Profile, host, membership

# Per batch, comparing beats building a table up to this many test values.
COMPARE_MEMBERS = 128
# On the host, a batch with this many values repays a match of its own.
LARGE_BATCH = 10_000

BATCH_COMPARE = Plan("compare", "few test values in each batch")
_BATCH_SEARCH = Plan("search", "all batches are searched at once, with fixed shapes")


def matches_each_batch(profile: Profile, elements: int, members: int, kind: Kind | None) -> bool:
    """Tagging costs more per value than a plain match, which has its own set-up to repay."""
    return profile == "host" and kind is None and elements + members >= LARGE_BATCH


def plan_batches(
    profile: Profile, batches: int, elements: int, members: int, kind: Kind | None, *, rows: bool
) -> Plan | None:
    """For so many values in each batch. None if one match of tagged keys is to serve them all."""
    if rows:
        return BATCH_COMPARE if membership.compares_rows(profile, elements, members, kind) else None
    if kind is not None:
        return BATCH_COMPARE if kind == "compare" else None
    if profile == "fixed" and elements <= membership.FIXED_COMPARE_ELEMENTS:
        return BATCH_COMPARE
    sort_dominates = profile == "fixed" and elements <= 4 * members
    most = membership.FIXED_COMPARE_INSTEAD_OF_SORTING if sort_dominates else COMPARE_MEMBERS
    # The batches are the host's inner loop, so a few are compared slowly.
    compares_well = profile != "host" or batches >= 32 or elements * members <= host.TINY_PAIRS
    if members <= most and compares_well:
        return BATCH_COMPARE
    is_countable = members <= MAX_TABLE_SPAN  # not a symbol: the steps of the search are unrolled
    return _BATCH_SEARCH if profile == "fixed" and is_countable else None
