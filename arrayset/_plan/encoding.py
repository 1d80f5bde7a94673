"""How text and objects are held and turned into words."""

from __future__ import annotations

# Padding text to its longest string may take this many bytes, or times its own, and no more.
_FREE_PADDING, _MOST_PADDING = 1 << 24, 16
# A bytearray takes the codes of so few objects, and fills a third faster than an array.
BYTE_CODES = 128
# From so many objects on, a sample of them shows whether a dict should number them.
MANY_OBJECTS, OBJECT_SAMPLE = 1 << 16, 1 << 12


def outgrows_dict(sampled: int, distinct: int) -> bool:
    """Whether more than about 30,000 objects are distinct."""
    return 16 * distinct >= 15 * sampled


def pads_too_much(count: int, longest: int, total: int) -> bool:
    """Whether one width for all strings would waste memory. Lengths are in bytes."""
    return count * longest > max(_FREE_PADDING, _MOST_PADDING * (total + 8 * count))


def longest_in_words(mean_length: int) -> int:
    """Strings far longer than the rest get codes, so that they widen no other."""
    return 4 * (mean_length + 8)
