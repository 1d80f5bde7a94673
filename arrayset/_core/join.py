"""Every pair of equal keys: group the members with their order, locate, and repeat."""

from __future__ import annotations

from typing import Literal, NamedTuple

from .._backends import Backend, NumpyBackend
from .._blocks import Block, Keys, Stream, each, split
from .._dtypes import Array, Number
from .grouping import places_by_group
from .membership import IndexedMatch, Question, match

How = Literal["inner", "left", "outer"]
_LOCATE = Question(positions=True)


class Stretches(NamedTuple):
    """For each row of a join, the stretch of `partners` that it is paired with."""

    partners: Array  # right positions, and -1
    begins: Array
    counts: Array
    left_rows: int  # later rows are the right positions, which have no left partner


def stretches(elements: Stream, members: Stream, how: How) -> Stretches:
    b, count = elements.b, members.size
    keys = members.read()
    members = Stream.of(b, keys)
    located = match(elements.flattened(), members, _LOCATE, None)
    found = located.run()
    # A group of equal members is named by its first.
    if b.host and isinstance(located, IndexedMatch) and keys.words.ndim == 1:
        groups = IndexedMatch(members, located.index, _LOCATE).run()
    else:
        groups = match(members, members, _LOCATE, None).run()
    order, edges = places_by_group(b, b.replace(groups, groups < 0, count), count)
    # An unmatched element has the position -1, and so reads the entry that is appended here.
    begins = b.take(_with_last(b, edges[:count], count), found)
    counts = b.take(_with_last(b, edges[1:] - edges[:count], int(how != "inner")), found)
    partners = _with_last(b, order, -1)
    if how == "outer":
        hit = Stream.of(b, Keys(found, found >= 0))
        lonely = match(Stream.of(b, Keys(groups)), hit, Question(invert=True), None).run()
        partners = b.xp.concat([partners, b.arange(count)])
        begins = b.xp.concat([begins, b.arange(count) + (count + 1)])
        counts = b.xp.concat([counts, b.cast(lonely, b.index)])
    return Stretches(partners, begins, counts, elements.size)


def _with_last(b: Backend, entries: Array, last: int) -> Array:
    return b.xp.concat([entries, b.full((1,), last, b.index)])


def pairs(b: Backend, rows: Stretches, size: int | None) -> tuple[Array, Array]:
    """The left and right positions, cut or padded with -1 to `size` if there is one."""
    counts = rows.counts
    if size is not None:  # a last row owns the padding
        counts = _with_last(b, b.where(counts < size, counts, size), size)
    ends = b.xp.cumulative_sum(counts) if counts.shape[0] else counts
    if size is not None:  # past `size` the sum may overflow
        ends = b.replace(ends, b.running_count((ends >= size) | (ends < 0)) > 0, size)
    total = size if size is not None else int(ends[-1]) if ends.shape[0] else 0
    starts = b.xp.concat([b.full((1,), 0, b.index), ends])
    shifts = rows.begins - starts[: rows.begins.shape[0]]
    last_row = rows.begins.shape[0]
    shifts = _with_last(b, shifts, 0)

    def compute(block: Block) -> tuple[Array, Array]:
        places = b.arange(block.stop - block.start) + block.start
        left = _owners(b, starts, ends, places)
        places = places + b.take(shifts, left)
        if size is not None:
            places = b.replace(places, left == last_row, (rows.partners.shape[0] - 1) // 2)
        right = b.take(rows.partners, places)
        if size is not None:
            right = b.replace(right, left == last_row, -1)
        padded = size is not None or last_row > rows.left_rows
        return b.replace(left, left >= rows.left_rows, -1) if padded else left, right

    if not total:
        return b.full((0,), -1, b.index), b.full((0,), -1, b.index)
    if not b.scatters:
        if b.concrete:
            _allocate(b, total)  # only to learn that it can be
        return compute(Block((...,), 0, total))
    both = _allocate(b, total)

    def fill(block: Block) -> None:
        both[0, block.start : block.stop], both[1, block.start : block.stop] = compute(block)

    each(b, fill, split((total,), b.block))
    return both[0], both[1]


def _owners(b: Backend, starts: Array, ends: Array, places: Array) -> Array:
    """The row that each of some consecutive places of the result belongs to."""
    if not isinstance(b, NumpyBackend):
        return b.searchsorted(ends, places + 1)
    first, last = ends.searchsorted(places[[0, -1]], "right")
    edges = starts[first : last + 2].clip(places[0], places[-1] + 1)
    return b.xp.arange(first, last + 1).repeat(edges[1:] - edges[:-1])


def _allocate(b: Backend, total: int) -> Array:
    """In one piece: the system would promise two halves that it cannot give both of."""
    if not 0 <= total <= min(b.index.max, Number.int64.max >> 16):
        raise _too_many(total)
    try:
        return b.empty((2, total), b.index)
    except (MemoryError, RuntimeError):  # torch raises the second
        raise _too_many(total) from None


def _too_many(total: int) -> MemoryError:
    return MemoryError(
        f"the result has {total:,} pairs, which do not fit in memory; "
        "remove repeated keys, join in parts, or pass a smaller size="
    )
