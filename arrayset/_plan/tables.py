"""How large a table indexed by value may be."""

from __future__ import annotations

from . import MAX_TABLE_SPAN, Facts

# A table of this many bytes costs next to nothing, however few the members.
FREE_TABLE_BYTES = 1 << 16
# The most bytes that many elements repay clearing.
MOST_REPAID_BYTES = 1 << 24


def longest_table(facts: Facts) -> int:
    """A table may take the memory of a hash table, or what many elements repay clearing."""
    bytes_per_member = 80 if facts.swapped else 32  # swapped, hashing takes two tables
    repaid = min(4 * facts.elements, MOST_REPAID_BYTES)
    size = max(bytes_per_member * facts.members, repaid, FREE_TABLE_BYTES)
    bytes_per_entry = 4 if facts.positions else 1
    return min(size // bytes_per_entry, MAX_TABLE_SPAN)


def spans_whole_dtype(word_bits: int, *, positions: bool) -> bool:
    """Whether a table over every possible word is small, so that no range need be read."""
    return word_bits <= (8 if positions else 16)
