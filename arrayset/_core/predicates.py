"""Whether an elementwise test holds anywhere."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain

from .._backends import Backend
from .._blocks import by_tiles, groups_of, split
from .._dtypes import Array


def test_any(b: Backend, test: Callable[[Array], Array], x: Array, mask: Array) -> Array:
    """Test a block at a time, so that no array of flags is as long as a very large `x`."""
    blocks = split(() if b.shapeless else tuple(x.shape), 4 * b.block)
    hits = []
    for block in chain.from_iterable(groups_of(by_tiles(blocks, x))):
        flags = test(x[block.where] if len(blocks) > 1 else x)
        hits.append(b.any(flags if mask is None else flags & ~mask[block.where]))
    return b.any(b.xp.stack(hits))
