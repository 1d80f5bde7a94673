"""The set operations: each keeps some elements, then takes the distinct ones."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._backends import Backend, library_of
from .._blocks import compress
from .._core import Fields, Question
from .._core.probes.sort import true_positions
from .._dtypes import Array, DType
from .._inputs import Call, Operand, has_dtype, require_order
from .._keys import missing_elements
from .._plan.grouping import groups_both_sides
from .consecutive import select_runs
from .lookup import KeyStore, read
from .matching import MatchRequest, plan_match
from .promotion import as_dtype, concat, folded_dtype, joined, result_dtype
from .results import Selection, Sizer, check_size
from .selection import repeats, select_distinct, select_firsts
from .shortcut import combined_without_keys, distinct_without_keys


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
    if plain and (values := combined_without_keys(ar1, ar2, "both")) is not None:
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


def intersect_many(*arrays: Any, layout: SetRequest, equal_nan: bool) -> Array:
    call, operands = _begin_many("intersect_many", arrays, layout, ordered=1)
    b, options, dtype = call.b, _options(layout, equal_nan), folded_dtype(call, operands)
    # The smallest of the others is sifted through the rest, and the first meets what is left.
    members, *others = sorted(operands[1:], key=lambda operand: operand.size)
    for other in others:
        keep = _found(b, members, other, options)
        if members.backend is not b:
            members = as_dtype(call, members, dtype, keep, check=False)
        members = _kept(b, members, keep)[0]
    found, _ = _shared(call, operands[0], members, dtype, layout, options)
    return Sizer(b, found, layout.size).values(call, layout.fill_value, layout.axis)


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
    if plain and (values := combined_without_keys(ar1, ar2, "first")) is not None:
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
    if _is_plain(layout) and (values := combined_without_keys(ar1, ar2, "either")) is not None:
        return values
    call, first, second = _begin("setxor1d", ar1, ar2, layout, ordered=2)
    b, dtype = call.b, result_dtype(call, first, second)

    def only_in(own: Operand, other: Operand) -> Operand:
        call.refuse_mask(own)
        keep = _found(b, own, other, _options(layout, equal_nan), invert=True)
        kept, _ = _kept(b, as_dtype(call, own, dtype, keep), keep)
        nans = missing_elements(b, kept)
        if nans is None or (b.host and not b.any(nans)):
            return kept
        # Each side gives one NaN, which the last step must not merge with the other's.
        return _kept(b, kept, ~repeats(b, kept, "first", equal_nan=True))[0]

    if not (_is_plain(layout) and (found := _unshared_groups(b, first, second))):
        both_sides = concat(b, only_in(first, second), only_in(second, first))
        found = _distinct_kept(b, both_sides, layout._replace(assume_sorted=False), equal_nan=False)
    return Sizer(b, found, layout.size).values(call, layout.fill_value, layout.axis)


def _unshared_groups(b: Backend, first: Operand, second: Operand) -> Selection | None:
    """One grouping of both sides, if that costs less than two matches before it."""
    if not (b.host and groups_both_sides(first.size + second.size, first.dtype.kind)):
        return None
    for side in (first, second):
        is_plain = type(side.array) is np.ndarray and side.mask is None and not side.context
        if not is_plain or side.dtype != first.dtype or np.any(missing_elements(b, side)):
            return None
    found = select_distinct(b, concat(b, first, second), Fields(True, True), equal_nan=True)
    in_second = np.zeros(found.chosen.size, bool)
    in_second[found.inverse[first.size :]] = True
    return Selection(_kept(b, found.chosen, in_second != (found.first < first.size))[0])


def union1d(ar1: Any, ar2: Any, *, layout: SetRequest) -> Array:
    if _is_plain(layout) and (values := distinct_without_keys(ar1, ar2)) is not None:
        return values
    call, *operands = _begin("union1d", ar1, ar2, layout, ordered=2)
    return _union(call, operands, layout)


def union_many(*arrays: Any, layout: SetRequest) -> Array:
    return _union(*_begin_many("union_many", arrays, layout, ordered=len(arrays)), layout)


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


def _begin_many(
    function: str, arrays: tuple[Any, ...], layout: SetRequest, ordered: int
) -> tuple[Call, list[Operand]]:
    given = (data.members if isinstance(data, KeyStore) else data for data in arrays)
    arguments = {f"arrays[{number}]": data for number, data in enumerate(given)}
    if not layout.sorted:
        require_order(**dict(list(arguments.items())[:ordered]))
    call = Call(arguments, layout.axis)
    check_size(call.b, layout.size, function)
    operands = [operand.flattened() for operand in call.operands]
    # Python's floats are rounded to the precision that they would meet in a fold.
    typed = [has_dtype(data) or library_of(data) is not None for data in arguments.values()]
    for number, (name, data) in enumerate(arguments.items() if len(arrays) > 2 else ()):
        operand = operands[number]
        if typed[number] or operand.dtype.kind not in "fcO" or operand.context:
            continue
        met = folded_dtype(call, operands[:number]) if number > 1 else operands[1 - number].dtype
        rounds = (number > 1 or typed[1 - number]) and met.kind in "fc"
        if operand.size:
            operands[number] = call.read_alone(
                name, data, met.part if rounds else None, layout.axis
            ).flattened()
    return call, operands


def _is_plain(layout: SetRequest) -> bool:
    return layout.axis is layout.size is None and layout.sorted and not layout.assume_sorted


def _options(layout: SetRequest, equal_nan: bool) -> MatchRequest:
    return MatchRequest(equal_nan, None, 0, None, layout.assume_sorted, layout.assume_sorted)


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
    x = operand.array
    if type(x) is np.ndarray and x.ndim == 1 and operand.mask is None and not with_origin:
        values = compress(b, x, keep)
        return operand.holding(values, values.shape), None
    origin = b.nonzero(keep)
    return operand.taken(origin), origin


def _distinct_kept(
    b: Backend, kept: Operand, layout: SetRequest, equal_nan: bool = True, first: bool = False
) -> Selection:
    if layout.assume_sorted and b.concrete and kept.mask is None and kept.dtype.kind != "c":
        return select_runs(b, kept, Fields(first), equal_nan=equal_nan)
    if not layout.sorted and layout.size is None:
        return select_firsts(b, kept, equal_nan)
    return select_distinct(
        b,
        kept,
        Fields(first),
        equal_nan=equal_nan,
        by_appearance=not layout.sorted,
        drop_masked=True,
    )


def _in_own_order(b: Backend, kept: Operand, layout: SetRequest) -> Selection:
    found, places = Selection(kept), None
    if not b.concrete and kept.size:
        shown = ~kept.mask
        found = Selection(kept.taken(true_positions(b, shown)), real_count=b.count(shown))
        places = b.running_count(shown) - 1
    if layout.size is not None and layout.fill_value is None and kept.size:
        smallest = select_distinct(b, kept, Fields(first=True), equal_nan=True).first[:1]
        found.smallest = smallest if places is None else b.take(places, smallest)
    return found
