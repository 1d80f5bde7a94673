"""Keys of several columns: the words of each, side by side."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from .._backends import Backend
from .._blocks import Block
from .._dtypes import Array
from .masks import both
from .stream import Keys, Stream


def join_words(b: Backend, *parts: Array) -> Array:
    """Put words side by side as rows of one dtype, the most significant first."""
    widest = max((b.dtype_of(part) for part in parts), key=lambda dtype: dtype.bits)
    columns = [b.cast(part[:, None] if part.ndim == 1 else part, widest) for part in parts]
    return b.xp.concat(columns, axis=1)


def zeroed_at(b: Backend, words: Array, mask: Array) -> Array:
    """Return the words with zeros for the elements in `mask`, so that those are all alike."""
    kept = ~mask if words.ndim == 1 else ~mask[:, None]
    return b.where(kept, words, 0)


def _refuse_to_encode(x: Array) -> Keys:
    raise TypeError("no one array holds the keys of several columns; use read() or pick()")


class JoinedStream(Stream):
    """Streams of one shape, walked together. A key is valid if it is so in all of them."""

    __slots__ = ("parts",)

    def __init__(self, parts: Sequence[Stream], valid: Array = None) -> None:
        first = parts[0]
        super().__init__(first.b, first.array, first.shape, _refuse_to_encode, valid)
        self.parts = parts
        words_per_block = first.b.block
        words_per_element = sum(words_per_block // part.block_size for part in parts)
        self.block_size = words_per_block // words_per_element or 1

    def read(self, block: Block | None = None) -> Keys:
        keys = self._joined([part.read(block) for part in self.parts])
        if self.valid is None:
            return keys
        valid = self.valid if block is None else self.valid[block.where]
        return Keys(keys.words, both(keys.valid, self.b.reshape(valid, (-1,))))

    def pick(self, positions: Array) -> Keys:
        return self._joined([part.pick(positions) for part in self.parts])

    def flattened(self) -> Stream:
        valid = None if self.valid is None else self.b.reshape(self.valid, (-1,))
        return JoinedStream([part.flattened() for part in self.parts], valid)

    def in_memory_order(self) -> Stream:
        return self

    def _joined(self, keys: list[Keys]) -> Keys:
        if len(keys) == 1:
            return keys[0]
        words = join_words(self.b, *(part.words for part in keys))
        return Keys(words, reduce(both, (part.valid for part in keys)))
