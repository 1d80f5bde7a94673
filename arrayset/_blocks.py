"""Walking arrays of any layout in blocks, so that temporaries stay small.

A chunk of an array on disk is decoded whole. So such an array is walked one tile after another,
where a tile is a box of whole chunks, and only the blocks of one tile are worked on at a time.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ._backends import Backend, upper_bound
from ._dtypes import Array, DType

_MOST_BLOCKS = 1 << 24  # two trillion words on the host; keeping track of more takes gigabytes
_TILE_BYTES = 1 << 23  # a tile takes as many chunks as fit in this, and at least one
_MOST_SHARED_TILES = 8  # how many times larger a tile may grow to suit the chunks of several arrays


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
        self.shape = shape
        self.limit = limit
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


class OnDisk:
    """An array that is best read or written in whole chunks."""

    chunk_shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def write(self, tile: tuple[slice, ...], values: np.ndarray) -> None:
        """Store the values of a box, which has a slice for each of the leading axes."""
        raise NotImplementedError


class IndexInTile(tuple[Any, ...]):
    """The `where` of a block that lies in a tile, whose `start` and `stop` count within that tile.

    It indexes an array in memory as any tuple does. One on disk reads `tile`, and keeps it.
    """

    tile: tuple[slice, ...]
    within_tile: tuple[Any, ...]


class _Tiles(Sequence[Block]):
    """Boxes of whole chunks. Their `start` is 0, since they are no ranges of the flat array."""

    def __init__(self, blocks: _Blocks, arrays: Sequence[OnDisk]) -> None:
        self.blocks = blocks
        self.arrays = arrays
        self.tile_shape = _tile_shape(blocks.shape, arrays)
        self.counts = tuple(map(divide_up, blocks.shape, self.tile_shape))

    def __len__(self) -> int:
        return math.prod(self.counts)

    def __getitem__(self, number: Any) -> Any:
        number = range(len(self))[number]  # raises IndexError, which ends an iteration
        corner = map(int, np.unravel_index(number, self.counts))
        tile = tuple(
            slice(index * step, min((index + 1) * step, length))
            for index, step, length in zip(corner, self.tile_shape, self.blocks.shape, strict=True)
        )
        return Block(tile, 0, math.prod(_shape_of(tile)))

    def blocks_in(self, tile: tuple[slice, ...]) -> list[Block]:
        blocks = split(_shape_of(tile), self.blocks.limit)
        return [block._replace(where=_index_in(tile, block.where)) for block in blocks]


def _tile_shape(shape: tuple[int, ...], arrays: Sequence[OnDisk]) -> tuple[int, ...]:
    """Return the shape of a box that is made of whole chunks, if possible of all the arrays."""
    chunk_shapes = [tuple(map(min, array.chunk_shape, shape)) for array in arrays]
    largest = max(chunk_shapes, key=math.prod)
    most = _TILE_BYTES // max(array.dtype.itemsize for array in arrays)
    tile = list(map(min, map(math.lcm, *chunk_shapes), shape))
    if math.prod(tile) > _MOST_SHARED_TILES * max(most, math.prod(largest)):
        tile = list(largest)
    for axis in reversed(range(len(shape))):
        repeats = max(1, most // math.prod(tile))
        tile[axis] = min(tile[axis] * repeats, shape[axis])
    return tuple(tile)


def _shape_of(tile: tuple[slice, ...]) -> tuple[int, ...]:
    return tuple(span.stop - span.start for span in tile)


def _index_in(tile: tuple[slice, ...], within_tile: tuple[Any, ...]) -> IndexInTile:
    """Turn the index of a block of a tile into one of the whole array."""
    where: list[Any] = list(tile)
    for axis, index in enumerate(within_tile[:-1]):
        offset = tile[axis].start
        if isinstance(index, slice):
            where[axis] = slice(offset + index.start, offset + index.stop)
        else:
            where[axis] = offset + index
    result = IndexInTile((*where, ...))
    result.tile = tile
    result.within_tile = within_tile
    return result


def by_tiles(blocks: Sequence[Block], *arrays: Array) -> Sequence[Block]:
    """Return tiles in place of what `split` gave, if any of the arrays is on disk.

    Only `groups_of`, `each_block` and `assemble` walk tiles in blocks.
    """
    if not isinstance(blocks, (_Blocks, _Tiles)):
        return blocks
    on_disk = [array for array in arrays if isinstance(array, OnDisk)]
    if not on_disk:
        return blocks
    if isinstance(blocks, _Tiles):
        return _Tiles(blocks.blocks, [*on_disk, *blocks.arrays])
    return _Tiles(blocks, on_disk)


def whole_tiles(array: OnDisk, shape: tuple[int, ...]) -> Iterator[Block]:
    """Yield a block for each tile of an array on disk."""
    for tile in _Tiles(_Blocks(shape, math.prod(shape)), [array]):
        yield tile._replace(where=_index_in(tile.where, (...,)))


def groups_of(blocks: Sequence[Block]) -> Iterator[Sequence[Block]]:
    """Yield the blocks that may be worked on at once: all of them, or those of each tile."""
    if isinstance(blocks, _Tiles):
        for tile in blocks:
            yield blocks.blocks_in(tile.where)
    else:
        yield blocks


def each_block(b: Backend, visit: Callable[[Block], None], blocks: Sequence[Block]) -> None:
    """Call a function on every block, or on the blocks of one tile after another."""
    for group in groups_of(blocks):
        b.each(visit, group)


def flat_positions(block: Block, positions: Array, shape: tuple[int, ...]) -> Array:
    """Turn positions in a block into those in the flattened array, which has this shape."""
    positions = positions + block.start
    if not isinstance(block.where, IndexInTile):
        return positions
    tile = block.where.tile
    in_tile = np.unravel_index(positions, _shape_of(tile))
    in_array = [index + span.start for index, span in zip(in_tile, tile, strict=True)]
    return np.ravel_multi_index(in_array, shape)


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
    if out is None and len(blocks) == 1 and not isinstance(blocks, _Tiles):
        return b.reshape(compute(blocks[0]), shape)
    if isinstance(out, OnDisk):
        _write_by_tiles(b, compute, by_tiles(blocks, out), shape, dtype, out)
        return out
    if not b.scatters:
        return b.reshape(b.xp.concat([compute(block) for block in blocks]), shape)
    result = b.empty(shape, dtype) if out is None else out

    def fill(block: Block) -> None:
        result[block.where] = b.reshape(compute(block), result[block.where].shape)

    each_block(b, fill, blocks)
    return result


def _write_by_tiles(
    b: Backend,
    compute: Callable[[Block], Array],
    tiles: Sequence[Block],
    shape: tuple[int, ...],
    dtype: DType,
    out: OnDisk,
) -> None:
    """Fill each tile in memory and then store it, so that no two threads write to one chunk."""
    if not isinstance(tiles, _Tiles):
        out.write((), assemble(b, compute, tiles, shape, dtype))
        return

    def fill(values: Array, block: Block) -> None:
        assert isinstance(block.where, IndexInTile)
        target = values[block.where.within_tile]
        target[...] = b.reshape(compute(block), target.shape)

    for tile, _, _ in tiles:
        values = b.empty(_shape_of(tile) + shape[len(tile) :], dtype)
        b.each(partial(fill, values), tiles.blocks_in(tile))
        out.write(tile, values)
