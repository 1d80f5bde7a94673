"""One set per batch, with no Python loop over batches."""

from __future__ import annotations

import math
from collections.abc import Sequence

from .._algorithms.common import or_missing
from .._algorithms.compare import Comparison
from .._backends import Backend
from .._blocks import Block, Keys, Stream, split
from .._dtypes import Array
from .._keys import join
from .._plan import BATCH_COMPARE, Kind, compares_batches
from .grouping import fold
from .match import Match, Question, match


class BatchedMatch(Match):
    """A match within each batch, of which none is empty. Positions count from its start.

    A block holds whole batches, and `start` and `stop` count batches.
    """

    def __init__(
        self, elements: Stream, members: Stream, question: Question, kind: Kind | None, dims: int
    ) -> None:
        super().__init__(elements, question, BATCH_COMPARE)
        self.members, self.kind = members, kind
        self.own, self.other = math.prod(elements.shape[dims:]), math.prod(members.shape[dims:])
        limit = min(elements.limit, members.limit) * 2 // (self.own + self.other)
        self.blocks = split(elements.shape[:dims], limit or 1)
        self.first = self._match(self.blocks[0])
        self.plan = self.first.plan

    def start(self) -> Sequence[Block]:
        return self.blocks

    def find(self, block: Block) -> Array:
        inner = self.first if block.start == 0 else self._match(block)
        found = inner.run()
        if self.question.positions and not isinstance(inner, _ComparedBatches):
            return or_missing(self.b, found >= 0, found % self.other)
        return found

    def _match(self, block: Block) -> Match:
        b, own, other, question = self.b, self.own, self.other, Question(self.question.positions)
        keys = self.elements.read(Block(block.where, block.start * own, block.stop * own))
        sets = self.members.read(Block(block.where, block.start * other, block.stop * other))
        if sets.words.ndim == 1 and compares_batches(other, self.kind):
            return _ComparedBatches(Stream.of(b, keys), sets, question, block.stop - block.start)
        return match(_tagged(b, keys, own), _tagged(b, sets, other), question, self.kind)


class _ComparedBatches(Match):
    def __init__(self, elements: Stream, members: Keys, question: Question, batches: int) -> None:
        super().__init__(elements, question, BATCH_COMPARE)
        self.members, self.batches = members, batches

    def find(self, block: Block) -> Array:
        b, (words, valid), positions = self.b, self.elements.read(), self.question.positions
        members, usable = (None if x is None else self._batches_last(x) for x in self.members)
        probe = Comparison(b, members, positions or usable is not None, usable)
        found = b.reshape(probe.find(self._batches_last(words)).T, (-1,))
        found = found >= 0 if probe.positions and not positions else found
        if valid is None:
            return found
        return or_missing(b, valid, found) if positions else found & valid

    def _batches_last(self, flat: Array) -> Array:
        """This makes the inner loops long."""
        return self.b.transposed(self.b.reshape(flat, (self.batches, -1)))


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
