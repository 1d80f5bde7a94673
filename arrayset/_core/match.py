"""A match: what is asked about each element, and the planned work that answers it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .._backends import Backend
from .._blocks import Block, assemble, by_tiles, split
from .._dtypes import Array, Number
from .._keys import Stream
from .._keys.parts import JoinedStream
from .._plan import Kind, Plan


@dataclass(frozen=True, kw_only=True)
class MatchRequest:
    """The options of a call that say how its elements meet its members."""

    equal_nan: bool = False
    kind: Kind | None = None
    batch_dims: int = 0
    assume_sorted: bool = False  # the members ascend
    both_sorted: bool = False  # and so do the elements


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


LOCATE = Question(positions=True)


def blocks_in_any_order(stream: Stream, block_size: int) -> Sequence[Block]:
    """Return a stream's blocks, or its tiles if it reads from disk."""
    parts = stream.parts if isinstance(stream, JoinedStream) else [stream]
    return by_tiles(split(stream.shape, block_size), *(part.array for part in parts))


class Match:
    """A planned match, which `run` carries out. Subclasses say how a block is answered."""

    transposed = False  # `elements` are the transpose of what was asked about

    def __init__(self, elements: Stream, question: Question, plan: Plan) -> None:
        self.b = elements.b
        self.elements = elements
        self.question = question
        self.plan = plan

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.elements.size} elements, {self.question}, {self.plan})"

    def start(self) -> Sequence[Block]:
        """Build what all blocks share, and return the blocks. By default there is one."""
        return split(self.elements.shape, self.elements.size)

    def find(self, block: Block) -> Array:
        """As `Index.find`, for the elements of a block."""
        raise NotImplementedError

    def answer(self, block: Block) -> Array:
        return self.question.finish(self.b, self.find(block))

    def run(self, out: Array = None) -> Array:
        """The answers in the elements' shape, written into `out` if there is one."""
        blocks = self.start()
        if self.transposed and out is not None:
            out = out.T
        result = self._answer_blocks(blocks, out)
        return result.T if self.transposed else result

    def _answer_blocks(self, blocks: Sequence[Block], out: Array) -> Array:
        dtype = self.question.dtype(self.b)
        return assemble(self.b, self.answer, blocks, self.elements.shape, dtype, out)
