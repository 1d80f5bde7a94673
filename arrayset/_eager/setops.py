"""The four two-set operations: each keeps some elements, then takes the distinct ones."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from .._algorithms.sort import true_positions
from .._backends import Backend
from .._dtypes import Array
from .._engine import Fields, Question
from .._keys import gaps_of
from .._operands import Call, Operand, require_order
from .matching import Options, set_up
from .promotion import as_dtype, concat, result_dtype
from .results import Selection, Sizer, check_size
from .uniqueness import repeats, select_distinct


class Layout(NamedTuple):
    """The options that all four share."""

    axis: int | None = None
    size: int | None = None
    fill_value: Any = None


def intersect1d(
    ar1: Any, ar2: Any, *, layout: Layout, equal_nan: bool, indices: bool = False
) -> tuple[Array, ...]:
    if indices:
        require_order(ar1=ar1, ar2=ar2)
    call, first, second = _begin("intersect1d", ar1, ar2, layout)
    b = call.b
    keep = _found(b, first, second, equal_nan)
    # A shared value is of both dtypes, so the result's holds it.
    held = as_dtype(call, first, result_dtype(call, first, second), keep, check=b.concrete)
    kept, origin = _kept(b, replace(held, mask=None), keep)
    found = _distinct_kept(b, kept, equal_nan=True, first=indices)
    sized = Sizer(b, found, layout.size)
    values = sized.values(call, layout.fill_value, layout.axis)
    if not indices:
        return (values,)
    in_first = found.first if origin is None else b.take(origin, found.first)
    shared = replace(found.chosen, mask=None)
    in_second = set_up(b, shared, second, Question(positions=True), Options(equal_nan)).run()
    padded = sized.padded_with(in_first, first.size), sized.padded_with(in_second, second.size)
    return values, *map(call.indices, padded)


def setdiff1d(
    ar1: Any, ar2: Any, *, layout: Layout, equal_nan: bool, assume_unique: bool = False
) -> Array:
    call, first, second = _begin("setdiff1d", ar1, ar2, layout)
    b = call.b
    call.refuse_mask(first)
    keep = ~_found(b, first, second, equal_nan)
    dtype = result_dtype(call, first, second, of_first=True)
    kept, _ = _kept(b, as_dtype(call, first, dtype, keep), keep)
    found = _in_own_order(b, kept, layout) if assume_unique else _distinct_kept(b, kept, True)
    return Sizer(b, found, layout.size).values(call, layout.fill_value, layout.axis)


def setxor1d(ar1: Any, ar2: Any, *, layout: Layout, equal_nan: bool) -> Array:
    call, first, second = _begin("setxor1d", ar1, ar2, layout)
    b, dtype = call.b, result_dtype(call, first, second)

    def only_in(own: Operand, other: Operand) -> Operand:
        call.refuse_mask(own)
        keep = ~_found(b, own, other, equal_nan)
        kept, _ = _kept(b, as_dtype(call, own, dtype, keep), keep)
        nans = gaps_of(b, kept)
        if nans is None or (b.host and not b.any(nans)):
            return kept
        # Each side gives one NaN, which the last step must not merge with the other's.
        return _kept(b, kept, ~repeats(b, kept, "first", equal_nan=True))[0]

    joined = concat(b, only_in(first, second), only_in(second, first))
    found = _distinct_kept(b, joined, equal_nan=False)
    return Sizer(b, found, layout.size).values(call, layout.fill_value, layout.axis)


def union1d(ar1: Any, ar2: Any, *, layout: Layout) -> Array:
    call, first, second = _begin("union1d", ar1, ar2, layout)
    b, dtype = call.b, result_dtype(call, first, second)
    call.refuse_mask(first)
    call.refuse_mask(second)
    joined = concat(b, as_dtype(call, first, dtype), as_dtype(call, second, dtype))
    found = select_distinct(b, joined, Fields(), equal_nan=True)
    return Sizer(b, found, layout.size).values(call, layout.fill_value, layout.axis)


def resized(values: Any, layout: Layout) -> Array:
    """The elements in their own order, cut or padded as the layout says."""
    call = Call({"values": values}, layout.axis)
    found = _in_own_order(call.b, call.operands[0].flattened(), layout)
    return Sizer(call.b, found, layout.size).values(call, layout.fill_value, layout.axis)


def _begin(function: str, ar1: Any, ar2: Any, layout: Layout) -> tuple[Call, Operand, Operand]:
    call = Call({"ar1": ar1, "ar2": ar2}, layout.axis)
    check_size(call.b, layout.size, function)
    first, second = call.operands
    return call, first.flattened(), second.flattened()


def _found(b: Backend, elements: Operand, members: Operand, equal_nan: bool) -> Array:
    return set_up(b, elements, members, Question(), Options(equal_nan)).run()


def _kept(b: Backend, operand: Operand, keep: Array) -> tuple[Operand, Array]:
    """Drop elements, and say where the rest stood. Where shapes are fixed, mask them instead."""
    if not b.concrete:
        return replace(operand, mask=~keep if operand.mask is None else ~keep | operand.mask), None
    origin = b.nonzero(keep)
    return operand.taken(origin), origin


def _distinct_kept(b: Backend, kept: Operand, equal_nan: bool, first: bool = False) -> Selection:
    found = select_distinct(b, kept, Fields(first), equal_nan=equal_nan)
    if found.live is not None:  # what `_kept` masked is one group, the last
        found.live = found.live - b.cast(b.any(kept.mask), b.index)
    return found


def _in_own_order(b: Backend, kept: Operand, layout: Layout) -> Selection:
    found, places = Selection(kept), None
    if not b.concrete and kept.size:
        shown = ~kept.mask
        found = Selection(kept.taken(true_positions(b, shown)), live=b.count(shown))
        places = b.running_count(shown) - 1
    if layout.size is not None and layout.fill_value is None and kept.size:
        smallest = select_distinct(b, kept, Fields(first=True), equal_nan=True).first[:1]
        found.smallest = smallest if places is None else b.take(places, smallest)
    return found
