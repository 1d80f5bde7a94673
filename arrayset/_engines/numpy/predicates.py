"""Elementwise tests, in blocks on threads."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, OnDisk, assemble, by_tiles, split
from ..._dtypes import Array, Number
from ..._plan.host import predicate_block
from .subsets import any_block


def test_each(test: Callable[[Array], Array], x: Array, out: Array) -> Array:
    if out is None and math.prod(x.shape) <= predicate_block(NUMPY.block):
        return test(x)
    if NUMPY.is_fortran(x):
        return _fill(test, x.T, None if out is None else out.T).T
    return _fill(test, x, out)


def _fill(test: Callable[[Array], Array], x: Array, out: Array) -> Array:
    if isinstance(x, OnDisk) or isinstance(out, OnDisk):
        tiles = by_tiles(split(x.shape, predicate_block(NUMPY.block)), x)
        return assemble(NUMPY, lambda block: test(x[block.where]), tiles, x.shape, Number.bool, out)
    flags = np.empty(x.shape, bool) if out is None else out
    # A ufunc can write in place, which saves a copy. But NumPy's isnan, isinf and isfinite write
    # wrong values to a strided output.
    in_place = isinstance(test, np.ufunc) and flags.flags.c_contiguous and x.flags.c_contiguous

    def visit(block: Block) -> None:
        if in_place:
            test(x[block.where], out=flags[block.where])  # type: ignore[call-arg]
        else:
            flags[block.where] = test(x[block.where])

    NUMPY.each(visit, split(x.shape, predicate_block(NUMPY.block, in_place=in_place)))
    return flags


def test_any(test: Callable[[Array], Array], x: Array, mask: Array) -> Array:
    if NUMPY.is_fortran(x):
        x = x.T
        mask = None if mask is None else mask.T
    blocks = split(x.shape, predicate_block(NUMPY.block))

    def flags_of(block: Block) -> Array:
        flags = test(x[block.where] if len(blocks) > 1 else x)
        return flags if mask is None else flags & ~mask[block.where]

    return any_block(flags_of, by_tiles(blocks, x))
