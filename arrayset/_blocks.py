"""Walking arrays of any layout in blocks, so that temporaries stay small."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from ._backends import Backend, Coding, upper_bound
from ._dtypes import Array, DType
from ._threads import parallel_map

T = TypeVar("T")
R = TypeVar("R")
_MOST_BLOCKS = 1 << 24  # two trillion words on the host; keeping track of more takes gigabytes


class Block(NamedTuple):
    where: tuple[Any, ...]  # indexes the array
    start: int  # the range that it covers in the flattened array
    stop: int


def split(shape: tuple[int, ...], limit: int) -> Sequence[Block]:
    """Cover `shape` in row-major order with blocks of at most `limit` elements."""
    size = math.prod(shape)
    whole = upper_bound(size) is not size or size <= limit  # a symbol cannot be divided
    return [Block((...,), 0, size)] if whole else _Blocks(shape, limit)


class _Blocks(Sequence[Block]):
    """Made on demand, so that a result that cannot be allocated fails before anything grows."""

    def __init__(self, shape: tuple[int, ...], limit: int) -> None:
        axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= limit)
        self.outer, self.length, self.inner = (
            shape[:axis],
            shape[axis],
            math.prod(shape[axis + 1 :]),
        )
        parts = -(-self.length // (limit // self.inner))
        self.step = -(-self.length // parts)  # equal parts keep threads level
        self.parts = -(-self.length // self.step)
        if math.prod(self.outer) * self.parts > _MOST_BLOCKS:
            raise MemoryError(f"{math.prod(shape):,} elements are more than one call can walk")

    def __len__(self) -> int:
        return math.prod(self.outer) * self.parts

    def __getitem__(self, number: Any) -> Any:
        line, part = divmod(range(len(self))[number], self.parts)
        low, high = part * self.step, min((part + 1) * self.step, self.length)
        start, stop = ((line * self.length + edge) * self.inner for edge in (low, high))
        where: list[Any] = [slice(low, high), ...]
        for length in reversed(self.outer):
            line, place = divmod(line, length)
            where.insert(0, place)
        return Block(tuple(where), start, stop)


def each(b: Backend, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    return parallel_map(function, items) if b.host else [function(item) for item in items]


def assemble(
    b: Backend,
    compute: Callable[[Block], Array],
    blocks: Sequence[Block],
    shape: tuple[int, ...],
    dtype: DType,
    out: Array = None,
) -> Array:
    """Join the flat results of all blocks into an array of `shape`, or into `out`."""
    if out is None and len(blocks) == 1:
        return b.reshape(compute(blocks[0]), shape)
    if not b.scatters:
        return b.reshape(b.xp.concat([compute(block) for block in blocks]), shape)
    result = b.empty(shape, dtype) if out is None else out

    def fill(block: Block) -> None:
        result[block.where] = b.reshape(compute(block), result[block.where].shape)

    each(b, fill, blocks)
    return result


class Keys(NamedTuple):
    """Values as the engine sees them: signed integers for which `==` is right, and a mask."""

    words: Array  # shape (n,), or (n, width) for values that need several
    valid: Array = None  # False for values that match nothing; None if there are none


class Stream:
    """Elements of an array, encoded one block at a time.

    Elements span the axes of `shape`; one more axis, if there is one, holds their rows.
    """

    __slots__ = ("array", "b", "coding", "encode", "fresh", "limit", "shape", "size", "valid")

    def __init__(
        self,
        b: Backend,
        array: Array,
        shape: tuple[int, ...],
        encode: Callable[[Array], Keys] = Keys,
        valid: Array = None,
        weight: int = 1,
        coding: Coding | None = None,
    ) -> None:
        self.b = b
        self.array = array
        self.shape = shape
        self.encode = encode
        self.coding = coding  # `encode` as data, if a kernel can take it
        self.fresh = False  # `encode` makes new words, which may be overwritten
        self.valid = valid
        self.size = math.prod(shape)
        self.limit = b.block // weight or 1  # `weight` is roughly the words per element

    @classmethod
    def of(cls, b: Backend, keys: Keys) -> Stream:
        return cls(b, keys.words, keys.words.shape[:1], valid=keys.valid)

    def blocks(self) -> Sequence[Block]:
        return split(self.shape, self.limit)

    def read(self, block: Block | None = None) -> Keys:
        """The keys of one block, or of all elements, flattened."""
        array, valid, size = self.array, self.valid, self.size
        if block is not None and block.where[0] is not ...:
            array, size = array[block.where], block.stop - block.start
            valid = None if valid is None else valid[block.where]
        if self.b.sharded:
            array = self.b.gathered(array)
        if len(self.shape) != 1:
            array = self.b.reshape(array, (size, *self.array.shape[len(self.shape) :]))
        keys = self.encode(array)
        if valid is None:
            return keys
        return Keys(keys.words, both(keys.valid, self.b.reshape(valid, (size,))))

    def pick(self, positions: Array) -> Keys:
        """The keys at some positions of a flat stream without a mask."""
        return self.encode(self.b.take(self.array, positions))

    def flattened(self) -> Stream:
        """The same elements along one axis; this copies what is not contiguous."""
        shape = (self.size, *self.array.shape[len(self.shape) :])
        valid = None if self.valid is None else self.b.reshape(self.valid, (self.size,))
        return self._over(self.b.reshape(self.array, shape), (self.size,), valid)

    def over_shard(self, array: Array, valid: Array) -> Stream:
        """The stream of a part of `array` and of `valid`."""
        return self._over(array, array.shape[: len(self.shape)], valid)

    def _over(self, array: Array, shape: tuple[int, ...], valid: Array) -> Stream:
        stream = Stream(self.b, array, shape, self.encode, valid)
        stream.coding, stream.fresh, stream.limit = self.coding, self.fresh, self.limit
        return stream

    def in_memory_order(self) -> Stream:
        """The transposed stream if that is faster to walk, else this one."""
        if self.array.ndim != len(self.shape) or not self.b.is_fortran(self.array):
            return self
        valid = None if self.valid is None else self.valid.T
        return self._over(self.array.T, self.shape[::-1], valid)


def both(first: Array, second: Array) -> Array:
    """The conjunction of two masks, where None stands for all True."""
    if first is None or second is None:
        return second if first is None else first
    return first & second


def compress(b: Backend, x: Array, keep: Array) -> Array:
    """`x[keep]` of flat arrays; on the host by blocks, so that no positions are kept."""
    if not b.host or x.shape[0] <= b.block:
        return b.compress(x, keep)
    blocks = split(keep.shape, b.block)
    counts = [int(b.xp.count_nonzero(keep[block.where])) for block in blocks]
    result = b.xp.empty_like(x, shape=sum(counts))

    def fill(part: tuple[Block, int, int]) -> None:
        block, count, stop = part
        own = x[block.where]
        result[stop - count : stop] = (
            own if count == len(own) else b.compress(own, keep[block.where])
        )

    each(b, fill, list(zip(blocks, counts, accumulate(counts), strict=True)))
    return result
