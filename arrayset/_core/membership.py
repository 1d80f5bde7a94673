"""Elements against members: whether each is one, or where its first match is."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from .._backends import Backend, Coding, FusingBackend, Query, upper_bound
from .._backends.fused import Gather
from .._blocks import Block, Keys, Stream, assemble, both, each, split
from .._dtypes import Array, Number
from .._plan import (
    Facts,
    Kind,
    Plan,
    choose,
    compare_block_factor,
    compares_rows,
    expected_hits,
    hashes_rows,
    indexes_elements,
)
from .grouping import fold, ranks
from .index import Index, profile_of
from .probes.common import or_missing
from .probes.table import Table


class Question(NamedTuple):
    """What is asked of each element."""

    positions: bool = False  # the flat position of its first match, rather than a flag
    invert: bool = False  # for flags
    missing: int = -1  # for positions

    def dtype(self, b: Backend) -> Number:
        return b.index if self.positions else Number.bool

    def finish(self, b: Backend, found: Array) -> Array:
        """The answers, from what an index found."""
        if not self.positions:
            return ~found if self.invert else found
        found = b.cast(found, b.index)
        return found if self.missing == -1 else b.replace(found, found < 0, self.missing)


class Match:
    """A planned match, which `run` carries out. Subclasses say how a block is answered."""

    flipped = False  # `elements` are the transpose of what was asked about

    def __init__(self, elements: Stream, question: Question, plan: Plan) -> None:
        self.b, self.elements, self.question, self.plan = elements.b, elements, question, plan

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.elements.size} elements, {self.question}, {self.plan})"

    def start(self) -> Sequence[Block]:
        """Build what all blocks share, and return the blocks."""
        return split(self.elements.shape, self.elements.size)

    def find(self, block: Block) -> Array:
        """As `Index.find`, for the elements of a block."""
        raise NotImplementedError

    def answer(self, block: Block) -> Array:
        return self.question.finish(self.b, self.find(block))

    def run(self, out: Array = None) -> Array:
        """The answers in the elements' shape, written into `out` if there is one."""
        blocks, dtype = self.start(), self.question.dtype(self.b)
        out = out.T if self.flipped and out is not None else out
        result = assemble(self.b, self.answer, blocks, self.elements.shape, dtype, out)
        return result.T if self.flipped else result


def match(elements: Stream, members: Stream, question: Question, kind: Kind | None) -> Match:
    b, profile = elements.b, profile_of(elements.b)
    if b.sharded and is_split(elements, members):
        on_shard = partial(match, question=Question(question.positions), kind=kind)
        plan = choose(Facts(profile, 0, upper_bound(members.size), 0, False), kind, int)
        return ShardedMatch(elements, members, question, plan, 0, on_shard)
    if indexes_elements(profile, elements.size, members.size, kind):
        return SwappedMatch(elements, members, question, kind)
    keys = members.read()
    # Narrow rows come packed in one word, whose range says nothing of the values'.
    rows = keys.words.ndim == 2 or (kind == "table" and members.array.ndim > len(members.shape))
    if rows and not (
        hashes_rows(profile, upper_bound(elements.size), kind, b.capturing)
        or compares_rows(profile, upper_bound(members.size), kind)
    ):
        elements, keys = _rank_together(b, elements, keys, dense=kind == "table")
    index = Index(b, keys, elements.size, kind, positions=question.positions)
    return IndexedMatch(elements, index, question)


def _rank_together(b: Backend, elements: Stream, members: Keys, dense: bool) -> tuple[Stream, Keys]:
    """Reduce both sides' rows to one word each."""
    own, count = elements.read(), members.words.shape[0]
    words = fold(b, b.xp.concat([members.words, own.words]), read=b.host)
    words = ranks(b, words) if dense else words
    rest = words[count:] if elements.size else words[:0]
    valid = None if own.valid is None else b.reshape(own.valid, elements.shape)
    stream = Stream(b, b.reshape(rest, elements.shape), elements.shape, valid=valid)
    return stream, Keys(words[:count], members.valid)


class IndexedMatch(Match):
    """The elements stream past an index of the members."""

    def __init__(self, elements: Stream, index: Index, question: Question) -> None:
        super().__init__(elements, question, index.plan)
        self.index = index

    def run(self, out: Array = None) -> Array:
        """Where the backend fuses the probe, one kernel does all, so there are no blocks."""
        if self.is_one_kernel():
            return self.launch(out)
        return Match.run(self, out)  # Paddle's bytecode tracer fails on `super()`

    def launch(self, out: Array, gather: Gather | None = None) -> Array:
        b, elements, index = self.b, self.elements, self.index
        values, coding = elements.array, elements.coding
        if coding is None:  # they are words already
            coding = Coding(b.dtype_of(values), b.dtype_of(values))
        positions, invert, missing = self.question
        probe = index.build().probe
        assert probe is not None
        assert isinstance(b, FusingBackend)
        option = missing if positions else invert
        return probe.launch(b, Query(values, coding, positions, option, index.labels, out, gather))

    def is_one_kernel(self) -> bool:
        if not self.b.fuses:
            return False
        elements, words = self.elements, self.index.words
        plain = elements.valid is None and (elements.coding is not None or elements.encode is Keys)
        probed = words.ndim == 1 and words.shape[0] > 0 and self.plan.kind != "sort"
        return plain and probed

    def start(self) -> Sequence[Block]:
        elements, index = self.elements, self.index
        size, limit = elements.size, elements.limit
        if size:
            index.build()
        if index.plan.kind == "sort" or self.b.traced:  # each block would sort the members again
            limit = size
        elif index.plan.kind == "compare" and self.b.host and size > limit:
            limit *= compare_block_factor(size / limit, len(index.words), index.words.itemsize)
        if (
            limit is not size
            and size > limit
            and (transposed := elements.in_memory_order()) is not elements
        ):
            self.elements, self.flipped = transposed, True
        return split(self.elements.shape, limit)

    def find(self, block: Block) -> Array:
        return self.index.find(self.elements.read(block))


def is_split(elements: Stream, members: Stream) -> bool:
    """Whether the elements lie on several devices, and each side is one array."""
    return type(elements) is type(members) is Stream and elements.b.is_split(elements.array)


class ShardedMatch(Match):
    """Each device matches the elements that it holds, with all members or those of its batches."""

    def __init__(
        self,
        elements: Stream,
        members: Stream,
        question: Question,
        plan: Plan,
        dims: int,
        on_shard: Callable[[Stream, Stream], Match],
    ) -> None:
        super().__init__(elements, question, plan)
        self.members, self.dims, self.on_shard = members, dims, on_shard

    def run(self, out: Array = None) -> Array:
        return self.question.finish(self.b, self._found())

    def find(self, block: Block) -> Array:
        return self.b.gathered(self.b.reshape(self._found(), (-1,)))

    def _found(self) -> Array:
        def answer(own: tuple[Array, Array], others: tuple[Array, Array]) -> Array:
            return self.on_shard(elements.over_shard(*own), members.over_shard(*others)).run()

        elements, members = self.elements, self.members
        own, others = (elements.array, elements.valid), (members.array, members.valid)
        return self.b.by_shard(answer, len(elements.shape), own, self.dims, others)


class SwappedMatch(Match):
    """The few elements are indexed, so that memory does not grow with the many members."""

    def __init__(
        self, elements: Stream, members: Stream, question: Question, kind: Kind | None
    ) -> None:
        b, self.keys, self.kind = elements.b, elements.read(), kind
        marks = not question.positions  # order does not matter then
        self.members = members.in_memory_order() if marks else members
        self.screen = Index(b, self.keys, members.size, kind, positions=False, swapped=marks)
        reason = "far fewer elements than test values, so the two swap roles: "
        plan = Plan(self.screen.plan.kind, reason + self.screen.plan.reason)
        super().__init__(elements, question, plan)

    def find(self, block: Block) -> Array:
        b, (words, valid), count = self.b, self.keys, self.members.size
        if self.plan.kind == "table" and words.ndim == 1 and not self.question.positions:
            table = Table.of_flags(b, self.members, *self.screen.bounds(), inside=False)
            return both(table.find(words), valid)
        first = self._first_matches()
        return or_missing(b, first < count, first) if self.question.positions else first < count

    def _first_matches(self) -> Array:
        """Each element's first position among the members, else their count."""
        b, members, screen, lock = self.b, self.members, self.screen.build(), threading.Lock()
        slots = Index(b, self.keys, expected_hits(members.size), self.kind, positions=True).build()
        first = b.full(self.elements.size + 1, members.size, b.index)  # the last is for slot -1

        def visit(block: Block) -> None:
            keys = members.read(block)
            hits = b.nonzero(screen.find(keys))
            if hits.shape[0]:
                found = b.cast(slots.find(Keys(b.take(keys.words, hits))), b.index)
                with lock:
                    b.scatter_min(first, found, hits + block.start)

        each(b, visit, members.blocks())
        return b.take(first, slots.find(self.keys))
