"""What is asked of a grouping, and what it gives."""

from __future__ import annotations

from typing import NamedTuple

from .._dtypes import Array


class Fields(NamedTuple):
    """What is wanted of `Groups`, beyond their words."""

    first: bool = False
    inverse: bool = False
    counts: bool = False
    never_equal: int | None = None  # a word of which each occurrence is a group of its own

    @property
    def need_order(self) -> bool:
        return self.first or self.inverse

    @property
    def only_words(self) -> bool:
        return not (self.first or self.inverse or self.counts)


class Groups(NamedTuple):
    """An entry for each group, in ascending order. Fields that are not wanted may be None."""

    words: Array
    first: Array = None  # the position of its first element
    inverse: Array = None  # flat, by element: its group
    counts: Array = None
    # Where shapes are fixed, there is an entry per element and only this many mean anything.
    real_count: Array = None
