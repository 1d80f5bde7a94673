"""Numbering equal keys in order of their first appearance."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from .._dtypes import Array
from .._keys import Stream
from .groups import Fields, Groups

if TYPE_CHECKING:
    from .engine import Engine


class Numbered(NamedTuple):
    """Groups in order of first appearance. Fields that are not wanted may be None."""

    first: Array  # the position of each group's first element; these ascend
    inverse: Array = None  # flat, by element: its group
    counts: Array = None


def number(engine: Engine, stream: Stream, wanted: Fields) -> Numbered:
    """Where shapes are fixed, groups that mean nothing follow the real ones."""
    groups = engine.group(stream, wanted._replace(first=True))
    numbered, _ = by_appearance(engine, groups, wanted, stream.size)
    return numbered


def by_appearance(
    engine: Engine, groups: Groups, wanted: Fields, size: int
) -> tuple[Numbered, Array]:
    """Reorder ascending groups of `size` elements. Also return each group's new number."""
    b = engine.b
    places = b.arange(groups.first.shape[0])
    sort_keys = groups.first
    if groups.real_count is not None:  # the padding stays last
        sort_keys = b.where(places < groups.real_count, groups.first, size)
    order = b.argsort(sort_keys)
    new_numbers = b.unpermute(places, order)
    numbered = Numbered(
        first=b.take(groups.first, order),
        inverse=engine.take(new_numbers, groups.inverse) if wanted.inverse else None,
        counts=b.take(groups.counts, order) if wanted.counts else None,
    )
    return numbered, new_numbers
