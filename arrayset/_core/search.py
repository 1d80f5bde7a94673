"""Binary search among ordered words: among all of them, or within a range for each element."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .._backends import Backend, upper_bound
from .._dtypes import Array

# From ordered words and some more words to the places of those, as `Engine.search` gives them.
Search = Callable[[Array, Array], Array]


class Ranges(NamedTuple):
    """For each element, the places from `begins` up to but not including `ends`."""

    begins: Array
    ends: Array


def search(b: Backend, ordered: Array, words: Array, within: Ranges | None) -> Array:
    """Return the first place whose word is not below each of `words`, or else the end."""
    if within is None:
        return b.searchsorted(ordered, words)
    places, ends = within
    if b.reads_are_free and words.shape[0]:
        _, longest = b.bounds(ends - places)
    else:
        longest = min(upper_bound(ordered.shape[0]), b.index.max // 2)
    # All elements try the same steps, each half as long as the one before.
    for power in reversed(range(longest.bit_length())):
        further = b.xp.minimum(places + (1 << power), ends)
        is_below = b.take_or_any(ordered, further - 1) < words
        places = places + (further - places) * b.cast(is_below, b.index)
    return places
