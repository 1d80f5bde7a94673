"""How hash tables are sized, and when one is built again."""

from __future__ import annotations


def hash_table_bits(members: int, elements: int) -> int:
    """Sparse tables spare elements a second probe, until they outgrow the cache."""
    size = max(members.bit_length(), 1)
    roomy = min(size + 6, max(size + 4, 16), max(size + 1, 18))
    repaid = max(elements.bit_length(), size + 2)  # clearing slots costs time too
    return min(roomy, repaid)


def elements_at_next_level(elements: int, moved: int, members: int) -> int:
    return max(elements * moved // members, 1 << 14)


def most_moved(members: int, bits: int, elements: int, attempt: int) -> float:
    """How many members a hash table may pass on before another constant is tried instead.

    Evenly spaced words spread far better or worse than random ones, depending on the constant.
    Many elements repay a rebuild of any table that does worse than random words would.
    """
    as_random = members * members / (1 << bits)
    choosy = elements >= 16 * members and attempt < 4
    return min(0.75 * members, 1.1 * as_random + 8 if choosy else members)


def tries_low_bits(members: int, elements: int) -> bool:
    """A word's own low bits are the cheapest slot, and a wasted try is cheap for a small set."""
    return members < 1 << 13 and elements >= 64 * members
