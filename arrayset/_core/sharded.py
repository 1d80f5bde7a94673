"""Matching elements that are split over several devices."""

from __future__ import annotations

from collections.abc import Callable

from .._blocks import Block
from .._dtypes import Array
from .._keys import Stream
from .._plan import Plan
from .match import Match, Question


def is_split(elements: Stream, members: Stream) -> bool:
    """Whether the elements lie on several devices, and each side is one array."""
    is_one_array_each = type(elements) is Stream and type(members) is Stream
    return is_one_array_each and elements.b.is_split(elements.array)


class ShardedMatch(Match):
    """Each device matches the elements that it holds, with all members or those of its batches."""

    def __init__(
        self,
        elements: Stream,
        members: Stream,
        question: Question,
        plan: Plan,
        match_shard: Callable[[Stream, Stream], Match],
        batch_dims: int = 0,
    ) -> None:
        super().__init__(elements, question, plan)
        self.members = members
        self.match_shard = match_shard
        self.batch_dims = batch_dims

    def run(self, out: Array = None) -> Array:
        return self.question.finish(self.b, self._found())

    def find(self, block: Block) -> Array:
        return self.b.gathered(self.b.reshape(self._found(), (-1,)))

    def _found(self) -> Array:
        elements, members = self.elements, self.members

        def answer(shard: tuple[Array, Array], its_members: tuple[Array, Array]) -> Array:
            streams = elements.over_shard(*shard), members.over_shard(*its_members)
            return self.match_shard(*streams).run()

        return self.b.by_shard(
            answer,
            len(elements.shape),
            (elements.array, elements.valid),
            self.batch_dims,
            (members.array, members.valid),
        )
