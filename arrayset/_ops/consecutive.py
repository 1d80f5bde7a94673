"""Runs of equal neighbours: unique_consecutive, and the distinct elements of a sorted operand."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._backends import Backend
from .._blocks import Block, compress, each, split
from .._core import Fields, run_lengths
from .._core.probes.sort import true_positions
from .._dtypes import Array, Number
from .._inputs import Call, Operand, require_order
from .._keys import has_exact_equality, ordering
from .results import Selection, Sizer, check_size
from .selection import select_distinct


def unique_consecutive(
    x: Any,
    *,
    inverse: bool = False,
    counts: bool = False,
    axis: int | None = None,
    equal_nan: bool = True,
    size: int | None = None,
    fill_value: Any = None,
) -> tuple[Array, ...]:
    require_order(x=x)
    call = Call({"x": x}, axis)
    b, (operand,) = call.b, call.operands
    check_size(b, size, "unique_consecutive")
    found = select_runs(b, operand, Fields(False, inverse, counts), equal_nan=equal_nan)
    if size is not None and fill_value is None and operand.size:
        smallest = select_distinct(b, found.chosen, Fields(first=True), equal_nan=True)
        found.smallest = smallest.first[:1]
    sized = Sizer(b, found, size)
    fields = [b.reshape(found.inverse, operand.shape)] if inverse else []
    fields += [sized.padded_with(found.counts, 0)] if counts else []
    return sized.values(call, fill_value, axis), *map(call.indices, fields)


def select_runs(b: Backend, operand: Operand, wanted: Fields, *, equal_nan: bool) -> Selection:
    """The first element of each run."""
    flat, total = operand.flattened(), operand.size
    if not total:
        none = b.arange(0)
        return Selection(flat.taken(none), none, b.copy(none), b.copy(none))
    is_plain = type(flat.array) is np.ndarray and flat.row_shape is None and flat.mask is None
    by_value = is_plain and flat.dtype.kind in "biufmM" and has_exact_equality(flat.array.dtype)
    starts = _by_value(b, flat.array, equal_nan) if by_value else _by_words(b, flat, equal_nan)
    inverse = b.running_count(starts) - 1 if wanted.inverse else None
    if by_value and not (wanted.first or wanted.counts):
        values = compress(b, flat.array, starts)
        return Selection(flat.holding(values, values.shape), inverse=inverse)
    heads = b.nonzero(starts) if b.concrete else true_positions(b, starts)
    real_count = None if b.concrete else b.count(starts)
    begins = heads if real_count is None else b.where(b.arange(total) < real_count, heads, total)
    counts = run_lengths(b, begins, total) if wanted.counts else None
    return Selection(flat.taken(heads), heads, inverse, counts, real_count)


def _by_words(b: Backend, flat: Operand, equal_nan: bool) -> Array:
    words = ordering(b, flat, equal_nan=equal_nan, sorts=False).stream.read().words
    if words.ndim == 1:
        return b.run_starts(words)
    differs = b.any(words[1:, ...] != words[:-1, ...], 1)
    return b.xp.concat([b.full((1,), True, Number.bool), differs])


def _by_value(b: Backend, x: np.ndarray, equal_nan: bool) -> Array:
    """On the host, where one `!=` costs less than making words."""
    starts = np.empty(len(x), bool)
    starts[0], earlier, later = True, x[:-1], x[1:]

    def visit(block: Block) -> None:
        before, own, differs = earlier[block.where], later[block.where], starts[1:][block.where]
        np.not_equal(before, own, out=differs)
        if equal_nan and x.dtype.kind in "fmM" and (nans := own != own).any():
            differs &= ~nans | (before == before)

    each(b, visit, split(later.shape, 2 * b.block))
    return starts
