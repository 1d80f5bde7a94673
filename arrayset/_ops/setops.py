"""The set operations: each keeps some elements, then takes the distinct ones."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from .._backends import Backend
from .._core import (
    DistinctRequest,
    Fields,
    MatchRequest,
    Question,
    Selection,
)
from .._core.consecutive import compressed, run_heads
from .._core.duplicated import repeats
from .._core.probes.sort import true_positions
from .._core.unique import first_occurrences
from .._dtypes import Array, DType
from .._engines import engine_for, host_engine
from .._inputs import Call, Operand, require_order
from .._keys import missing_elements
from .lookup import read
from .matching import plan_match
from .promotion import as_dtype, concat, joined, result_dtype
from .results import Sizer, check_size


class SetRequest(NamedTuple):
    """The options that all share."""

    axis: int | None = None
    size: int | None = None
    fill_value: Any = None
    sorted: bool = True
    assume_sorted: bool = False


def intersect1d(
    ar1: Any, ar2: Any, *, layout: SetRequest, equal_nan: bool, indices: bool = False
) -> tuple[Array, ...]:
    if indices:
        require_order(ar1=ar1, ar2=ar2)
    plain = _is_plain(layout) and not indices
    if plain and (values := host_engine().small_set_operation(ar1, ar2, "both")) is not None:
        return (values,)
    call, first, second = _begin("intersect1d", ar1, ar2, layout, ordered=1)
    b, options = call.b, _options(layout, equal_nan)
    found, origin = _shared(
        call, first, second, result_dtype(call, first, second), layout, options, indices
    )
    sized = Sizer(b, found, layout.size)
    values = sized.values(call, layout.fill_value, layout.axis)
    if not indices:
        return (values,)
    in_first = found.first if origin is None else b.take(origin, found.first)
    shared = replace(found.chosen, mask=None)
    in_second = plan_match(b, shared, second, Question(positions=True), options).run()
    padded = sized.padded_with(in_first, first.size), sized.padded_with(in_second, second.size)
    return values, *map(call.indices, padded)


def _shared(
    call: Call,
    first: Operand,
    second: Operand,
    dtype: DType,
    layout: SetRequest,
    options: MatchRequest,
    indices: bool = False,
) -> tuple[Selection, Array]:
    """The distinct shared elements, and where in `first` those stood that they are chosen from."""
    b = call.b
    swap = layout.assume_sorted and b.concrete and second.size < first.size
    if swap and not indices:  # in sorted operands, the few are searched among the many
        first, second = second, first
    keep = _found(b, first, second, options)
    # A shared value is of both dtypes, so the result's holds it.
    held = as_dtype(call, first, dtype, keep, check=b.concrete)
    kept, origin = _kept(b, replace(held, mask=None), keep, with_origin=indices)
    return _distinct_kept(b, kept, layout, first=indices), origin


def setdiff1d(
    ar1: Any, ar2: Any, *, layout: SetRequest, equal_nan: bool, assume_unique: bool = False
) -> Array:
    plain = _is_plain(layout) and not assume_unique
    if plain and (values := host_engine().small_set_operation(ar1, ar2, "first")) is not None:
        return values
    call, first, second = _begin("setdiff1d", ar1, ar2, layout, ordered=1)
    b = call.b
    call.refuse_mask(first)
    keep = _found(b, first, second, _options(layout, equal_nan), invert=True)
    dtype = result_dtype(call, first, second, of_first=True)
    kept, _ = _kept(b, as_dtype(call, first, dtype, keep), keep)
    found = _in_own_order(b, kept, layout) if assume_unique else _distinct_kept(b, kept, layout)
    return Sizer(b, found, layout.size).values(call, layout.fill_value, layout.axis)


def setxor1d(ar1: Any, ar2: Any, *, layout: SetRequest, equal_nan: bool) -> Array:
    if (
        _is_plain(layout)
        and (values := host_engine().small_set_operation(ar1, ar2, "either")) is not None
    ):
        return values
    call, first, second = _begin("setxor1d", ar1, ar2, layout, ordered=2)
    b, dtype = call.b, result_dtype(call, first, second)

    def only_in(own: Operand, other: Operand) -> Operand:
        call.refuse_mask(own)
        keep = _found(b, own, other, _options(layout, equal_nan), invert=True)
        kept, _ = _kept(b, as_dtype(call, own, dtype, keep), keep)
        nans = missing_elements(b, kept)
        if nans is None or b.surely_none(nans):
            return kept
        # Each side gives one NaN, which the last step must not merge with the other's.
        return _kept(b, kept, ~repeats(engine_for(b), kept, "first", equal_nan=True))[0]

    both_sides = concat(b, only_in(first, second), only_in(second, first))
    found = _distinct_kept(b, both_sides, layout._replace(assume_sorted=False), equal_nan=False)
    return Sizer(b, found, layout.size).values(call, layout.fill_value, layout.axis)


def union1d(ar1: Any, ar2: Any, *, layout: SetRequest) -> Array:
    if _is_plain(layout) and (values := host_engine().small_unique(ar1, ar2)) is not None:
        return values
    call, *operands = _begin("union1d", ar1, ar2, layout, ordered=2)
    return _union(call, operands, layout)


def _union(call: Call, operands: list[Operand], layout: SetRequest) -> Array:
    for operand in operands:
        call.refuse_mask(operand)
    b = call.b
    found = _distinct_kept(b, joined(call, operands), layout._replace(assume_sorted=False))
    return Sizer(b, found, layout.size).values(call, layout.fill_value, layout.axis)


def resized(values: Any, layout: SetRequest) -> Array:
    """The elements in their own order, cut or padded as the layout says."""
    call = Call({"values": values}, layout.axis)
    found = _in_own_order(call.b, call.operands[0].flattened(), layout)
    return Sizer(call.b, found, layout.size).values(call, layout.fill_value, layout.axis)


def _begin(
    function: str, ar1: Any, ar2: Any, layout: SetRequest, ordered: int
) -> tuple[Call, Operand, Operand]:
    """The order of appearance follows the first so many `ordered` operands."""
    if not layout.sorted:
        require_order(ar1=ar1, ar2=ar2 if ordered > 1 else ())
    call, _ = read({"ar1": ar1, "ar2": ar2}, MatchRequest(), layout.axis, whole=True)
    check_size(call.b, layout.size, function)
    first, second = call.operands
    return call, first.flattened(), second.flattened()


def _is_plain(layout: SetRequest) -> bool:
    return layout.axis is layout.size is None and layout.sorted and not layout.assume_sorted


def _options(layout: SetRequest, equal_nan: bool) -> MatchRequest:
    return MatchRequest(
        equal_nan=equal_nan, assume_sorted=layout.assume_sorted, both_sorted=layout.assume_sorted
    )


def _found(
    b: Backend, elements: Operand, members: Operand, options: MatchRequest, invert: bool = False
) -> Array:
    return plan_match(b, elements, members, Question(invert=invert), options).run()


def _kept(
    b: Backend, operand: Operand, keep: Array, with_origin: bool = False
) -> tuple[Operand, Array]:
    """Drop elements, and say where the rest stood. Where shapes are fixed, mask them instead."""
    if not b.concrete:
        return replace(operand, mask=~keep if operand.mask is None else ~keep | operand.mask), None
    if not with_origin:
        return compressed(engine_for(b), operand, keep), None
    origin = b.nonzero(keep)
    return operand.taken(origin), origin


def _distinct_kept(
    b: Backend, kept: Operand, layout: SetRequest, equal_nan: bool = True, first: bool = False
) -> Selection:
    if layout.assume_sorted and b.concrete and kept.mask is None and kept.dtype.kind != "c":
        return run_heads(engine_for(b), kept, Fields(first), equal_nan=equal_nan)
    if not layout.sorted and layout.size is None:
        return first_occurrences(engine_for(b), kept, equal_nan=equal_nan)
    request = DistinctRequest(
        equal_nan=equal_nan, wanted=Fields(first), by_appearance=not layout.sorted, drop_masked=True
    )
    return engine_for(b).distinct(kept, request)


def _in_own_order(b: Backend, kept: Operand, layout: SetRequest) -> Selection:
    found, places = Selection(kept), None
    if not b.concrete and kept.size:
        shown = ~kept.mask
        found = Selection(kept.taken(true_positions(b, shown)), real_count=b.count(shown))
        places = b.running_count(shown) - 1
    if layout.size is not None and layout.fill_value is None and kept.size:
        smallest = (
            engine_for(b)
            .distinct(kept, DistinctRequest(equal_nan=True, wanted=Fields(first=True)))
            .first[:1]
        )
        found.smallest = smallest if places is None else b.take(places, smallest)
    return found
