"""Locate each element and take its entry of a table, block by block."""

from __future__ import annotations

from typing import NamedTuple

from .._blocks import Block, assemble, by_tiles
from .._dtypes import Array
from .match import Match


class AbsentError(Exception):
    """Some element has no match."""


class Gather(NamedTuple):
    """What the elements of a match are to be replaced by."""

    table: Array  # an entry for each member, and a last one for an element that has no match
    # Of the result's shape, in place of that last entry. Its integers may be narrower.
    default: Array = None
    out: Array = None  # may be the elements or `default` themselves
    strict: bool = False  # an element without a match raises `AbsentError`


def gather(match: Match, request: Gather) -> Array:
    b = match.b
    dtype = b.dtype_of(request.table)
    entry_shape = tuple(request.table.shape[1:])
    blocks = match.start()
    defaults = as_walked(match, request.default)
    blocks = by_tiles(blocks, defaults)

    def compute(block: Block) -> Array:
        places = match.answer(block)
        entries = b.take(request.table, places)  # -1 takes the last
        if not request.strict and defaults is None:
            return entries
        absent = places < 0
        if request.strict and b.any(absent):
            raise AbsentError
        if request.strict or b.surely_none(absent):
            return entries
        absent = b.reshape(absent, (absent.shape[0], *[1] * len(entry_shape)))
        own_defaults = b.reshape(b.cast(defaults[block.where], dtype), entries.shape)
        return b.xp.where(absent, own_defaults, entries)

    shape = match.elements.shape + entry_shape
    result = assemble(b, compute, blocks, shape, dtype, as_walked(match, request.out))
    return as_walked(match, result)


def as_walked(match: Match, array: Array) -> Array:
    """Reverse the axes of the elements, if the match walks their transpose. It undoes itself."""
    if array is None or not match.transposed:
        return array
    rank = len(match.elements.shape)
    return match.b.xp.permute_dims(array, (*reversed(range(rank)), *range(rank, array.ndim)))
