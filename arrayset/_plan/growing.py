"""When a growing set is rebuilt."""

from __future__ import annotations


def is_crowded(members: int, slots: int) -> bool:
    """Each further round of probing costs a dozen calls, however few words are left."""
    return 3 * members > slots


def open_table_bits(members: int) -> int:
    """At most twelve slots a member, which keeps a set of 64-bit keys under 64 bytes a key."""
    return max((6 * members).bit_length(), 10)


def has_outsized_table(members: int, slots: int) -> bool:
    """Whether to give back the room that a large batch of repeats took. A little may stay."""
    return slots > 12 * members + (1 << 17)


def merges_runs(older: int, newer: int) -> bool:
    """Each run is over twice the next, so there are few, and a key is merged only log n times."""
    return older <= 2 * newer


def has_too_many_long(long: int, long_at_first: int, members: int) -> bool:
    """Whether to choose the width of a vocabulary's rows anew, since a long string costs a dict.

    If that did not help the last time, their number must first double.
    """
    return long > max(2 * long_at_first, members // 64)
