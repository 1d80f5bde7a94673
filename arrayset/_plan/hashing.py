"""How hash tables are sized, and when one is built again."""

from __future__ import annotations

from . import Profile, device


def hash_table_bits(members: int, elements: int) -> int:
    """Return the log of a table's size.

    Sparse tables spare elements a second probe, until they outgrow the cache.
    """
    member_bits = max(members.bit_length(), 1)
    # 64 slots a member, falling to 16 at 2**16 slots, and to 2 at 2**18.
    roomy = min(member_bits + 6, max(member_bits + 4, 16), max(member_bits + 1, 18))
    repaid = max(elements.bit_length(), member_bits + 2)  # clearing slots costs time too
    return min(roomy, repaid)


def elements_at_next_level(elements: int, moved: int, members: int) -> int:
    """Estimate how many elements reach the level that holds the members that were moved on."""
    return max(elements * moved // members, 1 << 14)


def most_attempts(profile: Profile) -> int | None:
    """How many constants are tried before the members that are left are searched; None for all."""
    return None if profile == "host" else device.HASH_ATTEMPTS


def is_choosy(profile: Profile, members: int, elements: int, attempt: int) -> bool:
    """Whether to build a first table again if it does worse than random words would.

    Evenly spaced words spread far better or worse than random ones, depending on the constant.
    """
    return profile == "host" and elements >= 16 * members and attempt < 4


def most_moved(members: int, bits: int, *, choosy: bool) -> float:
    """How many members a hash table may pass on before another constant is tried instead."""
    if not choosy:
        return 0.75 * members
    as_random = members * members / (1 << bits)
    return min(0.75 * members, 1.1 * as_random + 8)


def tries_low_bits(profile: Profile, members: int, elements: int) -> bool:
    """Whether to try a word's own low bits as its slot before any constant.

    They are the cheapest slot, and a wasted try costs little for a small set.
    """
    return profile == "host" and members < 1 << 13 and elements >= 64 * members
