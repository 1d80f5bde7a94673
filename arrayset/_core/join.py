"""Every pair of equal keys: group the members with their order, locate, and repeat."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from .._backends import Backend
from .._blocks import Block, split
from .._dtypes import Array, Number
from .._keys import Keys, Stream
from .match import LOCATE, Question
from .membership import IndexedMatch

if TYPE_CHECKING:
    from .engine import Engine

How = Literal["inner", "left", "outer"]


class Stretches(NamedTuple):
    """For each row of a join, the stretch of `partners` that it is paired with."""

    partners: Array  # right positions, and one -1
    begins: Array
    counts: Array
    left_rows: int  # later rows are the right positions, which have no left partner
    # If there are these, rows share stretches, and each has the number of its own; -1 is the last.
    numbers: Array = None
    fewest: int = 0  # pairs of such a row: with 1, one whose stretch is empty gets the -1

    def by_row(self, b: Backend) -> Stretches:
        """The same, with an entry of `begins` and `counts` for each row."""
        if self.numbers is None:
            return self
        begins, counts = b.take(self.begins, self.numbers), b.take(self.counts, self.numbers)
        if self.fewest:
            counts = b.replace(counts, self.numbers < 0, self.fewest)
        return Stretches(self.partners, begins, counts, self.left_rows)


class RightGroups(NamedTuple):
    """The right side's equal keys. A group is named by the position of its first.

    All fields but `first_equals` have one more entry, which the position -1 reads.
    """

    first_equals: Array  # each key's group, or -1 if it matches nothing
    partners: Array  # the positions, group by group
    begins: Array  # where in `partners` each group begins
    counts: Array


def located_in_groups(engine: Engine, left: Stream, right: Stream) -> tuple[Array, RightGroups]:
    """Return each left key's first position on the right, and the groups of the right."""
    right_keys = right.read()
    right = Stream.of(engine.b, right_keys)
    located = engine.match_keys(left.flattened(), right, LOCATE)
    found = located.run()
    if isinstance(located, IndexedMatch) and right_keys.words.ndim == 1:
        first_equals = engine.ask(located.index, right, LOCATE).run()
    else:
        first_equals = engine.match_keys(right, right, LOCATE).run()
    return found, grouped(engine, first_equals)


def grouped(engine: Engine, first_equals: Array) -> RightGroups:
    b = engine.b
    count = first_equals.shape[0]
    order, edges = engine.order_by_group(b.replace(first_equals, first_equals < 0, count), count)
    return RightGroups(
        first_equals,
        partners=_with_last(b, order, -1),
        begins=_with_last(b, edges[:count], count),
        counts=_with_last(b, edges[1:] - edges[:count], 0),
    )


def stretches(engine: Engine, found: Array, groups: RightGroups, how: How) -> Stretches:
    """Pair each left row with the group that was found for it."""
    b = engine.b
    rows = Stretches(
        groups.partners,
        groups.begins,
        groups.counts,
        left_rows=found.shape[0],
        numbers=found,
        fewest=0 if how == "inner" else 1,
    )
    if how != "outer":
        return rows
    matched = Stream.of(b, Keys(found, found >= 0))
    right_groups = Stream.of(b, Keys(groups.first_equals))
    unmatched = engine.match_keys(right_groups, matched, Question(invert=True))
    return with_unmatched_right(b, rows, unmatched.run())


def with_unmatched_right(b: Backend, rows: Stretches, is_unmatched: Array) -> Stretches:
    """Make the rows of a left join those of an outer one."""
    rows = rows.by_row(b)
    positions = b.arange(is_unmatched.shape[0])
    return rows._replace(
        partners=b.xp.concat([rows.partners, positions]),
        begins=b.xp.concat([rows.begins, positions + rows.partners.shape[0]]),
        counts=b.xp.concat([rows.counts, b.cast(is_unmatched, b.index)]),
    )


def order_by_group(b: Backend, groups: Array, count: int) -> tuple[Array, Array]:
    order = b.argsort(groups)
    return order, b.searchsorted(b.take(groups, order), b.arange(count + 1))


def pairs(engine: Engine, rows: Stretches, size: int | None) -> tuple[Array, Array]:
    """The left and right positions, cut or padded with -1 to `size` if there is one."""
    b = engine.b
    rows = rows.by_row(b)
    edges = _edges_in_result(b, rows.counts, size)
    total = _pair_count(b, edges) if size is None else size
    if not total:
        return b.full((0,), -1, b.index), b.full((0,), -1, b.index)
    padding_row = rows.begins.shape[0]
    # From a place in the result to its partner, by row.
    shifts = _with_last(b, rows.begins - edges[:padding_row], 0)

    def compute(block: Block) -> tuple[Array, Array]:
        places = b.arange(block.stop - block.start) + block.start
        left = engine.owners(edges, places)
        partner_places = places + b.take(shifts, left)
        if size is None:
            right = b.take(rows.partners, partner_places)
        else:
            is_padding = left == padding_row
            right = b.take(rows.partners, b.replace(partner_places, is_padding, 0))
            right = b.replace(right, is_padding, -1)
        if size is not None or padding_row > rows.left_rows:
            left = b.replace(left, left >= rows.left_rows, -1)
        return left, right

    if not b.scatters:
        if b.concrete:
            allocate_pairs(b, total)  # only to learn that it can be
        return compute(Block((...,), 0, total))
    result = allocate_pairs(b, total)

    def fill(block: Block) -> None:
        left, right = compute(block)
        result[0, block.start : block.stop] = left
        result[1, block.start : block.stop] = right

    b.each(fill, split((total,), b.block))
    return result[0], result[1]


def _edges_in_result(b: Backend, counts: Array, size: int | None) -> Array:
    """Where the pairs of each row begin, and last where they all end.

    With `size`, one more row owns the padding, and no edge lies beyond `size`.
    """
    if size is None:
        ends = b.xp.cumulative_sum(counts) if counts.shape[0] else counts
    else:
        ends = b.xp.cumulative_sum(_with_last(b, b.where(counts < size, counts, size), size))
        has_passed_size = b.running_count((ends >= size) | (ends < 0)) > 0  # later sums may wrap
        ends = b.replace(ends, has_passed_size, size)
    return b.xp.concat([b.full((1,), 0, b.index), ends])


def _pair_count(b: Backend, edges: Array) -> int:
    """The last edge as it would be if no sum had wrapped, which those of 32 bits soon do."""
    last = int(edges[-1])
    if b.index is Number.int64:
        return last
    wraps = int(b.count(edges[1:] < edges[:-1]))  # no count is negative
    return last + (wraps << b.index.bits)


def _with_last(b: Backend, entries: Array, last: int) -> Array:
    return b.xp.concat([entries, b.full((1,), last, b.index)])


def allocate_pairs(b: Backend, total: int) -> Array:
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
