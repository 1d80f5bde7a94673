"""When a growing set is rebuilt."""

from __future__ import annotations


def is_crowded(members: int, slots: int) -> bool:
    """Each further round of probing costs a dozen calls, however few words are left."""
    return 3 * members > slots


def open_table_bits(members: int) -> int:
    """At most twelve slots a member, which keeps a set of 64-bit keys under 64 bytes a key."""
    return max((6 * members).bit_length(), 10)


def merges_runs(older: int, newer: int) -> bool:
    """Each run is over twice the next, so there are few, and a key is merged only log n times."""
    return older <= 2 * newer
