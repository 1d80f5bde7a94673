"""Which elements of an operand are distinct, and which repeat another."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import Backend
from .._blocks import Keys, Stream, both, compress
from .._core import Fields, Groups, firsts, group
from .._dtypes import Array
from .._inputs import Operand
from .._keys import either, join, least_complex_nan, missing_elements, ordering
from .._keys.ordering import Ordering
from .._plan.grouping import ranks_by_lead, sets_gaps_aside
from .promotion import concat
from .results import Selection


def select_distinct(
    b: Backend,
    operand: Operand,
    wanted: Fields,
    *,
    equal_nan: bool,
    by_appearance: bool = False,
    drop_masked: bool = False,
) -> Selection:
    """With `drop_masked`, what a fixed shape kept under a mask is no value."""
    floats = operand.dtype.kind == "f" and operand.row_shape is None and operand.mask is None
    if floats and not (equal_nan or b.host):  # numbering the NaNs would take six passes
        wanted = wanted._replace(never_equal=operand.dtype.nan_bits)
    only_values = not (any(wanted) or by_appearance) and operand.row_shape is None
    may_have_gaps = b.host and only_values and (operand.mask is not None or not equal_nan)
    may_have_gaps = may_have_gaps and _is_plain(operand) and sets_gaps_aside(operand.size)
    if may_have_gaps and (found := _with_gaps_aside(b, operand, equal_nan)):
        return found
    stream, decode = _ordering(b, operand, equal_nan or wanted.never_equal is not None)
    by_position = wanted.first or by_appearance or decode is None
    groups = group(stream, wanted._replace(first=by_position))
    if (
        drop_masked and groups.real_count is not None and operand.mask is not None
    ):  # it is the last group
        groups = groups._replace(
            real_count=groups.real_count - b.cast(b.any(operand.mask), b.index)
        )
    positions, real_count = groups.first, groups.real_count
    if decode is not None and not by_position:
        values = decode(groups.words)
        chosen = operand.holding(values, values.shape)
        return Selection(chosen, None, groups.inverse, groups.counts)
    if by_appearance:
        return _by_appearance(b, operand, groups, wanted)
    plain_complex = operand.dtype.kind == "c" and operand.row_shape is None and operand.mask is None
    if plain_complex and equal_nan and operand.size:
        nans = b.xp.isnan(b.take(operand.flat(), positions))
        if not b.host or b.any(nans):
            positions = b.xp.where(nans, least_complex_nan(b, operand.flat()), positions)
    return Selection(operand.taken(positions), positions, groups.inverse, groups.counts, real_count)


def _by_appearance(b: Backend, operand: Operand, groups: Groups, wanted: Fields) -> Selection:
    first, places = groups.first, b.arange(groups.first.shape[0])
    order = b.argsort(
        first
        if groups.real_count is None
        else b.where(places < groups.real_count, first, operand.size)
    )
    places = b.unpermute(places, order)
    first = b.take(first, order)
    return Selection(
        operand.taken(first),
        first,
        b.take(places, groups.inverse) if wanted.inverse else None,
        b.take(groups.counts, order) if wanted.counts else None,
        groups.real_count,
        places[:1] if operand.size else None,
    )


def _is_plain(operand: Operand) -> bool:
    return type(operand.array) is np.ndarray and operand.dtype.kind in "biufmM"


def _with_gaps_aside(b: Backend, operand: Operand, equal_nan: bool) -> Selection | None:
    """What is masked, and NaNs that are kept apart, would each cost all others a second word."""
    flat = operand.flattened()
    nans = None if equal_nan else missing_elements(b, flat)
    if (aside := either(nans, flat.mask)) is None or not aside.any():
        return None
    shown = compress(b, flat.array, ~aside)
    found = select_distinct(b, flat.holding(shown, shown.shape), Fields(), equal_nan=True)
    hidden = b.arange(0) if flat.mask is None else b.nonzero(flat.mask)[:1]
    apart = (
        b.arange(0)
        if nans is None
        else b.nonzero(both(nans, None if flat.mask is None else ~flat.mask))
    )
    return Selection(concat(b, found.chosen, flat.taken(b.xp.concat([apart, hidden]))))


def _by_lead(b: Backend, rows: Operand, equal_nan: bool) -> Stream | None:
    """Words for wide rows from their first column; only those that tie there are read further."""
    lead = replace(rows, array=rows.array[:, :1], row_shape=(1,))
    groups = group(ordering(b, lead, equal_nan=True).stream, Fields(inverse=True, counts=True))
    tied, words = b.nonzero(b.take(groups.counts, groups.inverse) > 1), groups.inverse * rows.size
    if not ranks_by_lead(rows.width, rows.size, len(tied)):
        return None
    stream = ordering(b, rows.taken(tied), equal_nan=equal_nan).stream
    words[tied] += group(stream, Fields(inverse=True)).inverse
    return Stream.of(b, Keys(words))


def _ordering(b: Backend, operand: Operand, equal_nan: bool, sorts: bool = True) -> Ordering:
    is_wide = b.host and len(operand.shape) == 1 and ranks_by_lead(operand.width, operand.size)
    is_wide = is_wide and _is_plain(operand) and operand.mask is None
    if is_wide and (stream := _by_lead(b, operand, equal_nan)) is not None:
        return Ordering(stream, None)
    return ordering(b, operand, equal_nan=equal_nan, sorts=sorts)


def select_firsts(b: Backend, operand: Operand, equal_nan: bool) -> Selection:
    """The distinct elements in order of appearance, where shapes are free. Nothing is sorted."""
    first = b.nonzero(firsts(_ordering(b, operand, equal_nan, sorts=False).stream))
    return Selection(operand.taken(first), first)


def repeats(b: Backend, operand: Operand, keep: Any, equal_nan: bool, batches: int = 1) -> Array:
    """Flat flags for the occurrences that `keep` does not keep."""
    flat = operand.flattened()
    if keep == "last" and _is_plain(flat) and flat.mask is None:
        backwards = flat.holding(flat.array[::-1], flat.shape)
        return repeats(b, backwards, "first", equal_nan, batches)[::-1].copy()
    if keep == "last":
        order = flat.size - 1 - b.arange(flat.size)
        return b.take(repeats(b, flat.taken(order), "first", equal_nan, batches), order)
    stream = _ordering(b, flat, equal_nan, sorts=False).stream
    if batches > 1 and flat.size:
        batch = b.arange(flat.size) // (flat.size // batches)
        stream = Stream.of(b, Keys(join(b, batch, stream.read().words)))
    if keep:
        return ~firsts(stream)
    groups = group(stream, Fields(inverse=True, counts=True))
    return b.take(groups.counts > 1, groups.inverse)
