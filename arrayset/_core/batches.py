"""One set per batch, with no Python loop over batches."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from .._backends import Backend, upper_bound
from .._blocks import Block, split
from .._dtypes import Array
from .._keys import Keys, Stream, join_words
from .._plan import Kind, Plan, Profile
from .._plan.batches import BATCH_COMPARE, matches_each_batch, plan_batches
from .match import Match, Question
from .probes.batch_search import SortedBatches
from .probes.common import or_missing
from .probes.compare import Comparison
from .sharded import ShardedMatch, is_split

if TYPE_CHECKING:
    from .engine import Engine


class BatchedMatch(Match):
    """A match within each batch, of which none is empty. Positions count from its start.

    A block holds whole batches, and its `start` and `stop` count batches.
    """

    def __init__(
        self,
        engine: Engine,
        elements: Stream,
        members: Stream,
        question: Question,
        kind: Kind | None,
        batch_dims: int,
    ) -> None:
        super().__init__(elements, question, BATCH_COMPARE)
        self.engine = engine
        self.members = members
        self.kind = kind
        self.batch_dims = batch_dims
        self.elements_per_batch = math.prod(elements.shape[batch_dims:])
        self.members_per_batch = math.prod(members.shape[batch_dims:])
        self.one_batch_a_block = matches_each_batch(engine.profile, *self._batch_sizes(), kind)
        self.blocks = split(elements.shape[:batch_dims], self._batches_per_block())
        self.is_sharded = is_split(elements, members)
        if not self.is_sharded:
            self.first_match = self._match_block(self.blocks[0])
            self.plan = self.first_match.plan

    def run(self, out: Array = None) -> Array:
        if not self.is_sharded:
            return super().run(out)
        match_shard = partial(
            BatchedMatch,
            self.engine,
            question=Question(self.question.positions),
            kind=self.kind,
            batch_dims=self.batch_dims,
        )
        return ShardedMatch(
            self.elements, self.members, self.question, self.plan, match_shard, self.batch_dims
        ).run()

    def start(self) -> Sequence[Block]:
        return self.blocks

    def find(self, block: Block) -> Array:
        is_planned = not self.is_sharded and block == self.blocks[0]
        match = self.first_match if is_planned else self._match_block(block)
        found = match.run()
        counts_from_batch = self.one_batch_a_block or isinstance(match, _SideBySide)
        if self.question.positions and not counts_from_batch:
            return or_missing(self.b, found >= 0, found % self.members_per_batch)
        return found

    def _batch_sizes(self) -> tuple[int, int]:
        return upper_bound(self.elements_per_batch), upper_bound(self.members_per_batch)

    def _batches_per_block(self) -> int:
        if self.b.traced:
            return self.b.block
        if self.one_batch_a_block:
            return 1
        block_size = min(self.elements.block_size, self.members.block_size)
        return 2 * block_size // sum(self._batch_sizes()) or 1

    def _match_block(self, block: Block) -> Match:
        engine, b, kind = self.engine, self.b, self.kind
        question = Question(self.question.positions)
        elements = _read_batches(self.elements, block, self.elements_per_batch)
        members = _read_batches(self.members, block, self.members_per_batch)
        if self.one_batch_a_block:
            return engine.match_keys(Stream.of(b, elements), Stream.of(b, members), question, kind)
        batches = block.stop - block.start
        has_rows = members.words.ndim == 2
        plan = plan_batches(
            engine.profile, upper_bound(batches), *self._batch_sizes(), kind, rows=has_rows
        )
        if plan is None:
            tagged_elements = _tagged(b, elements, self.elements_per_batch)
            tagged_members = _tagged(b, members, self.members_per_batch)
            return engine.match_keys(tagged_elements, tagged_members, question, kind)
        return _SideBySide(
            Stream.of(b, elements),
            members,
            question,
            plan,
            engine.profile,
            element_shape=(batches, self.elements_per_batch),
            member_shape=(batches, self.members_per_batch),
        )


def _read_batches(stream: Stream, batches: Block, per_batch: int) -> Keys:
    return stream.read(Block(batches.where, batches.start * per_batch, batches.stop * per_batch))


def _tagged(b: Backend, keys: Keys, per_batch: int) -> Stream:
    """Return keys that also hold their batch's number, so that one match serves all batches."""
    batch = b.arange(keys.words.shape[0]) // per_batch
    return Stream.of(b, Keys(join_words(b, batch, keys.words), keys.valid))


class _SideBySide(Match):
    """All batches are compared, or searched, along an axis of their own."""

    def __init__(
        self,
        elements: Stream,
        members: Keys,
        question: Question,
        plan: Plan,
        profile: Profile,
        element_shape: tuple[int, int],
        member_shape: tuple[int, int],
    ) -> None:
        super().__init__(elements, question, plan)
        self.members = members
        self.profile = profile
        self.element_shape = element_shape
        self.member_shape = member_shape

    def find(self, block: Block) -> Array:
        b, positions = self.b, self.question.positions
        keys = self.elements.read()
        words = self._by_batch(keys.words, self.element_shape)
        members = self._by_batch(self.members.words, self.member_shape)
        usable = None
        if self.members.valid is not None:
            usable = self._by_batch(self.members.valid, self.member_shape)
        if self.plan.kind == "compare":
            comparison = Comparison(
                b, members, self.profile, positions=positions, valid=usable, rows=words.ndim == 3
            )
            found = comparison.find(words).T
        else:
            found = SortedBatches(b, members, positions=positions, valid=usable).find(words)
        found = b.reshape(found, (-1,))
        if keys.valid is None:
            return found
        return or_missing(b, keys.valid, found) if positions else found & keys.valid

    def _by_batch(self, flat: Array, shape: tuple[int, int]) -> Array:
        """Give the batches an axis. For comparing it comes second, which makes inner loops long."""
        b = self.b
        x = b.reshape(flat, (*shape, *flat.shape[1:]))
        if self.plan.kind != "compare":
            return x
        return b.transposed(x) if x.ndim == 2 else b.xp.permute_dims(x, (1, 0, 2))
