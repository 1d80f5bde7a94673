"""Contains and locate: elements against members."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from .._algorithms import table
from .._algorithms.common import or_missing
from .._backends import Backend
from .._blocks import Block, Keys, Stream, both, each
from .._dtypes import Array, Number
from .._plan import Kind, Plan, compare_block_factor, hashes_rows, indexes_elements
from .grouping import fold, ranks
from .index import Index, profile_of


class Job(NamedTuple):
    """A planned match. `run` takes a function to apply to each block's answer, and `out`."""

    plan: Plan
    run: Callable[[Callable[[Array], Array], Array], Array]


def match(
    b: Backend, elements: Stream, members: Stream, kind: Kind | None, *, positions: bool
) -> Job:
    """Per element: whether it is a member, or the flat position of its first match, else -1."""
    profile = profile_of(b)
    if indexes_elements(profile, elements.size, members.size, kind):
        return _match_by_streaming_members(b, elements, members, kind, positions)
    keys = members.read()
    # Narrow rows come packed in one word, whose range says nothing of the values'.
    rows = keys.words.ndim == 2 or (kind == "table" and members.array.ndim > len(members.shape))
    if rows and not hashes_rows(profile, members.size, kind):
        elements, keys = _rank_together(b, elements, keys, dense=kind == "table")
    index = Index(b, keys, elements.size, kind, positions=positions)

    def run(finish: Callable[[Array], Array], out: Array) -> Array:
        if index.plan.kind == "sort":  # sorts the members again for every block
            elements.limit = elements.size
        elif index.plan.kind == "compare" and b.host and elements.size > elements.limit:
            blocks = elements.size / elements.limit
            elements.limit *= compare_block_factor(blocks, members.size, keys.words.itemsize)
        answer = index.build() if elements.size else lambda keys: b.full((0,), 0, dtype)
        return elements.map(lambda keys: finish(answer(keys)), dtype, out)

    dtype = b.index if positions else Number.bool
    return Job(index.plan, run)


def _rank_together(b: Backend, elements: Stream, members: Keys, dense: bool) -> tuple[Stream, Keys]:
    """Reduce both sides' rows to one word each."""
    own, count = elements.read(), members.words.shape[0]
    words = fold(b, b.xp.concat([members.words, own.words]), read=b.host)
    words = ranks(b, words) if dense else words
    rest = words[count:] if elements.size else words[:0]
    valid = None if own.valid is None else b.reshape(own.valid, elements.shape)
    stream = Stream(b, b.reshape(rest, elements.shape), elements.shape, valid=valid)
    return stream, Keys(words[:count], members.valid)


def _match_by_streaming_members(
    b: Any, elements: Stream, members: Stream, kind: Kind | None, positions: bool
) -> Job:
    """Index the few elements, so that memory does not grow with the many members."""
    keys = elements.read()
    screen = Index(b, keys, members.size, kind, positions=False, swapped=not positions)

    def by_table() -> Array:
        stream = members.in_memory_order()
        found = table.contains(b, stream, *screen.bounds(), inside=False)(keys.words)
        return both(found, keys.valid)

    def by_probing() -> Array:
        is_wanted = screen.build()
        slot_of = Index(b, keys, members.size // 4, kind, positions=True).build()
        stream = members if positions else members.in_memory_order()
        first = b.full(elements.size + 1, members.size, b.index)  # the last is for slot -1
        lock = threading.Lock()

        def visit(block: Block) -> None:
            part = stream.read(block)
            hits = b.nonzero(is_wanted(part))
            if hits.shape[0]:
                slots = b.cast(slot_of(Keys(b.take(part.words, hits))), b.index)
                with lock:
                    b.scatter_min(first, slots, hits + block.start)

        each(b, visit, stream.blocks())
        found = b.take(first, slot_of(keys))
        return or_missing(b, found < members.size, found) if positions else found < members.size

    def run(finish: Callable[[Array], Array], out: Array) -> Array:
        marks = screen.plan.kind == "table" and keys.words.ndim == 1 and not positions
        find = by_table if marks else by_probing
        return b.reshape(finish(find()), elements.shape)

    reason = "far fewer elements than test values, so the two swap roles: " + screen.plan.reason
    return Job(Plan(screen.plan.kind, reason), run)
