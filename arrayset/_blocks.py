"""Walking arrays of any layout in blocks, so that temporaries stay small."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ._backends import Backend, upper_bound
from ._dtypes import Array, DType

_MOST_BLOCKS = 1 << 24  # two trillion words on the host; keeping track of more takes gigabytes


class Block(NamedTuple):
    where: tuple[Any, ...]  # indexes the array
    start: int  # the range that it covers in the flattened array
    stop: int


def split(shape: tuple[int, ...], limit: int) -> Sequence[Block]:
    """Cover `shape` in row-major order with blocks of at most `limit` elements."""
    size = math.prod(shape)
    is_symbol = upper_bound(size) is not size  # which cannot be divided
    if is_symbol or size <= limit:
        return [Block((...,), 0, size)]
    return _Blocks(shape, limit)


class _Blocks(Sequence[Block]):
    """Made on demand, so that a result that cannot be allocated fails before anything grows.

    One axis is cut into parts. A block has one index on each axis before it, and all after it.
    """

    def __init__(self, shape: tuple[int, ...], limit: int) -> None:
        axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= limit)
        self.outer_shape = shape[:axis]
        self.axis_length = shape[axis]
        self.inner_size = math.prod(shape[axis + 1 :])
        fewest_parts = divide_up(self.axis_length, limit // self.inner_size)
        self.part_length = divide_up(self.axis_length, fewest_parts)  # equal parts level threads
        self.parts = divide_up(self.axis_length, self.part_length)
        if math.prod(self.outer_shape) * self.parts > _MOST_BLOCKS:
            raise MemoryError(f"{math.prod(shape):,} elements are more than one call can walk")

    def __len__(self) -> int:
        return math.prod(self.outer_shape) * self.parts

    def __getitem__(self, number: Any) -> Any:
        number = range(len(self))[number]  # raises IndexError, which ends an iteration
        outer_position, part = divmod(number, self.parts)
        low = part * self.part_length
        high = min(low + self.part_length, self.axis_length)
        start = (outer_position * self.axis_length + low) * self.inner_size
        where: list[Any] = [slice(low, high), ...]
        for length in reversed(self.outer_shape):
            outer_position, index = divmod(outer_position, length)
            where.insert(0, index)
        return Block(tuple(where), start, start + (high - low) * self.inner_size)


def divide_up(total: int, divisor: int) -> int:
    return -(-total // divisor)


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

    b.each(fill, blocks)
    return result
