"""One set per batch, with no Python loop over batches."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from .._backends import Backend, upper_bound
from .._blocks import Block, Keys, Stream, split
from .._dtypes import Array
from .._keys import join
from .._plan import BATCH_COMPARE, Kind, Plan, matches_each_batch, plan_batches
from .grouping import fold
from .index import profile_of
from .membership import Match, Question, ShardedMatch, is_split, match
from .probes.batch_search import SortedBatches
from .probes.common import or_missing
from .probes.compare import Comparison


class BatchedMatch(Match):
    """A match within each batch, of which none is empty. Positions count from its start.

    A block holds whole batches, and `start` and `stop` count batches.
    """

    def __init__(
        self, elements: Stream, members: Stream, question: Question, kind: Kind | None, dims: int
    ) -> None:
        super().__init__(elements, question, BATCH_COMPARE)
        self.members, self.kind, self.dims = members, kind, dims
        self.own, self.other = math.prod(elements.shape[dims:]), math.prod(members.shape[dims:])
        values = upper_bound(self.own + self.other)
        sizes = upper_bound(self.own), upper_bound(self.other)
        self.singly = matches_each_batch(profile_of(self.b), *sizes, kind)
        limit = 1 if self.singly else min(elements.limit, members.limit) * 2 // values
        self.blocks = split(elements.shape[:dims], self.b.block if self.b.traced else limit or 1)
        self.by_shard = self.b.sharded and is_split(elements, members)
        if not self.by_shard:
            self.first = self._match(self.blocks[0])
            self.plan = self.first.plan

    def run(self, out: Array = None) -> Array:
        if not self.by_shard:
            return super().run(out)
        question = Question(self.question.positions)
        on_shard = partial(BatchedMatch, question=question, kind=self.kind, dims=self.dims)
        return ShardedMatch(
            self.elements, self.members, self.question, self.plan, self.dims, on_shard
        ).run()

    def start(self) -> Sequence[Block]:
        return self.blocks

    def find(self, block: Block) -> Array:
        inner = self.first if block.start == 0 and not self.by_shard else self._match(block)
        found = inner.run()
        if self.question.positions and not (self.singly or isinstance(inner, _SideBySide)):
            return or_missing(self.b, found >= 0, found % self.other)
        return found

    def _match(self, block: Block) -> Match:
        b, own, other, question = self.b, self.own, self.other, Question(self.question.positions)
        keys = self.elements.read(Block(block.where, block.start * own, block.stop * own))
        sets = self.members.read(Block(block.where, block.start * other, block.stop * other))
        if self.singly:
            return match(Stream.of(b, keys), Stream.of(b, sets), question, self.kind)
        batches = block.stop - block.start
        sizes = upper_bound(batches), upper_bound(own), upper_bound(other)
        if plan := plan_batches(profile_of(b), *sizes, self.kind, sets.words.ndim == 2):
            shapes = [(batches, count) for count in (own, other)]
            return _SideBySide(Stream.of(b, keys), sets, question, plan, *shapes)
        return match(_tagged(b, keys, own), _tagged(b, sets, other), question, self.kind)


class _SideBySide(Match):
    """All batches are compared, or searched, along an axis of their own."""

    def __init__(
        self,
        elements: Stream,
        members: Keys,
        question: Question,
        plan: Plan,
        *shapes: tuple[int, int],
    ) -> None:
        super().__init__(elements, question, plan)
        self.members, (self.own, self.other) = members, shapes

    def find(self, block: Block) -> Array:
        b, (words, valid), positions = self.b, self.elements.read(), self.question.positions
        members, usable = (None if x is None else self._laid(x, self.other) for x in self.members)
        words = self._laid(words, self.own)
        if self.plan.kind == "compare":
            found = Comparison(b, members, positions, usable, words.ndim == 3).find(words).T
        else:
            found = SortedBatches(b, members, positions, usable).find(words)
        found = b.reshape(found, (-1,))
        if valid is None:
            return found
        return or_missing(b, valid, found) if positions else found & valid

    def _laid(self, flat: Array, shape: tuple[int, int]) -> Array:
        """For comparing, the batches come last, which makes the inner loops long."""
        b, x = self.b, self.b.reshape(flat, (*shape, *flat.shape[1:]))
        if self.plan.kind != "compare":
            return x
        return b.transposed(x) if x.ndim == 2 else b.xp.permute_dims(x, (1, 0, 2))


def _tagged(b: Backend, keys: Keys, per_batch: int) -> Stream:
    """Keys that also hold their batch's number, so that one match serves all batches."""
    batch = b.arange(keys.words.shape[0]) // per_batch
    return Stream.of(b, Keys(join(b, batch, keys.words), keys.valid))


def count_per_batch(b: Backend, stream: Stream, batch_shape: tuple[int, ...]) -> Array:
    """How many distinct keys each batch holds."""
    if not stream.size:
        return b.full(batch_shape, 0, b.index)
    words = fold(b, stream.read().words, read=b.scatters)
    ordered = b.sort(b.reshape(words, (*batch_shape, -1)))
    return b.count(ordered[..., 1:] != ordered[..., :-1], -1) + 1
