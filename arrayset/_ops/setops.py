"""The operations on two sets: each keeps some elements, then takes the distinct ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .._backends import Backend
from .._core import LOCATE, DistinctRequest, Fields, Selection
from .._core.consecutive import compressed, run_heads
from .._core.duplicated import repeats
from .._core.probes.sort import true_positions
from .._core.sorted_keys import MergedGroups, Piece
from .._dtypes import Array, DType
from .._engines import engine_for, host_engine
from .._inputs import Call, Operand, require_order
from .._keys import both, missing_elements
from .lookup import kept_indexes, read_pair
from .matching import PreparedIndex, plan_match
from .promotion import as_dtype, concat, joined, result_dtype
from .requests import PairRequest, request_class
from .results import Sizer, check_size, place_of_smallest
from .sorted_index import sorted_pieces
from .subsets import IS_ABSENT, IS_PRESENT


@request_class
class SetRequest(PairRequest):
    """The options of the set operations. Here `assume_sorted` goes with `both_sorted`."""

    size: int | None = None
    fill_value: Any = None
    sorted: bool = True
    return_indices: bool = False  # of an intersection
    assume_unique: bool = False  # of a difference, whose elements then keep their order

    @property
    def is_default(self) -> bool:
        """Whether only the sorted distinct values are wanted, which a small call can give."""
        has_flag = self.assume_sorted or self.return_indices or self.assume_unique
        return not has_flag and self.sorted and self.axis is None and self.size is None


@request_class
class UnionRequest(SetRequest):
    heeds_equal_nan = False  # a union keeps one NaN in any case


def intersect1d(request: SetRequest, ar1: Any, ar2: Any) -> tuple[Array, ...]:
    """Return the shared values, then their positions in each operand if those were asked for."""
    if request.is_default:
        values = host_engine().small_set_operation(ar1, ar2, "both")
        if values is not None:
            return (values,)
    if request.return_indices:
        require_order(ar1=ar1, ar2=ar2)
    elif not request.sorted:
        require_order(ar1=ar1)
    call, first, second = _read_sets("intersect1d", request, ar1, ar2)
    b = call.b
    dtype = result_dtype(call, first, second)
    first_index = kept_indexes(ar1, call, request)
    second_index = kept_indexes(ar2, call, request)
    shared = shared_elements(call, first, second, dtype, request, first_index, second_index)
    sizer = Sizer(b, shared, request.size)
    values = sizer.values(call, request.fill_value, request.axis)
    if not request.return_indices:
        return (values,)
    chosen = replace(shared.chosen, mask=None)
    in_second = plan_match(b, chosen, second, LOCATE, request, second_index).run()
    return (
        values,
        call.indices(sizer.padded_with(shared.first, first.size)),
        call.indices(sizer.padded_with(in_second, second.size)),
    )


def _shared_with_lookup(
    call: Call,
    first: Operand,
    second: Operand,
    dtype: DType,
    request: SetRequest,
    first_index: PreparedIndex,
) -> Selection:
    """Do what `shared_elements` does, but only with the elements of `first` that `second` finds."""
    b = call.b
    found = plan_match(b, second, first, LOCATE, request, first_index).run()
    found = b.compress(found, found >= 0)
    positions = b.take(found, b.argsort(found))
    shared = shared_elements(call, first.taken(positions), second, dtype, request)
    if request.return_indices:
        shared.first = b.take(positions, shared.first)
    return shared


def shared_elements(
    call: Call,
    first: Operand,
    second: Operand,
    dtype: DType,
    request: SetRequest,
    first_index: PreparedIndex | None = None,
    second_index: PreparedIndex | None = None,
    among: Array = None,
) -> Selection:
    """Select the distinct shared elements. With `return_indices`, also their places in `first`.

    Where shapes are fixed, `among` may flag the only elements of `first` that count.
    """
    b = call.b
    can_pick_from_first = b.concrete and first.backend is b
    if first_index is not None and can_pick_from_first and second.size < first.size:
        return _shared_with_lookup(call, first, second, dtype, request, first_index)
    may_swap = request.assume_sorted and b.concrete and not request.return_indices
    if may_swap and second.size < first.size:  # the few are searched among the many
        first, second = second, first
        second_index = None
    is_shared = both(among, plan_match(b, first, second, IS_PRESENT, request, second_index).run())
    # A shared value is of both dtypes, so the result's holds it.
    converted = replace(as_dtype(call, first, dtype, is_shared, check=b.concrete), mask=None)
    if not (request.return_indices and b.concrete):
        survivors = filtered(b, converted, is_shared)
        pieces = sorted_pieces(survivors, [first], [first_index])
        return _distinct(b, survivors, request, pieces, ascends=request.assume_sorted)
    positions = b.nonzero(is_shared)
    shared = _distinct(b, converted.taken(positions), request, ascends=request.assume_sorted)
    shared.first = b.take(positions, shared.first)
    return shared


def setdiff1d(request: SetRequest, ar1: Any, ar2: Any) -> Array:
    if request.is_default:
        values = host_engine().small_set_operation(ar1, ar2, "first")
        if values is not None:
            return values
    if not request.sorted:
        require_order(ar1=ar1)
    call, first, second = _read_sets("setdiff1d", request, ar1, ar2)
    b = call.b
    call.refuse_mask(first)
    second_index = kept_indexes(ar2, call, request)
    is_absent = plan_match(b, first, second, IS_ABSENT, request, second_index).run()
    dtype = result_dtype(call, first, second, of_first=True)
    survivors = filtered(b, as_dtype(call, first, dtype, is_absent), is_absent)
    pieces = sorted_pieces(survivors, [first], [kept_indexes(ar1, call, request)])
    if request.assume_unique:
        selection = _all_in_order(b, survivors, request, pieces)
    else:
        selection = _distinct(b, survivors, request, pieces, ascends=request.assume_sorted)
    return sized_values(call, selection, request)


def setxor1d(request: SetRequest, ar1: Any, ar2: Any) -> Array:
    if request.is_default:
        values = host_engine().small_set_operation(ar1, ar2, "either")
        if values is not None:
            return values
    if not request.sorted:
        require_order(ar1=ar1, ar2=ar2)
    call, first, second = _read_sets("setxor1d", request, ar1, ar2)
    dtype = result_dtype(call, first, second)
    unshared = engine_for(call.b).unshared_values(first, second) if request.is_default else None
    if unshared is not None:
        return sized_values(call, Selection(unshared), request)
    indexes = [kept_indexes(data, call, request) for data in (ar1, ar2)]
    only_in_first = _unshared(call, first, second, dtype, request, indexes)
    only_in_second = _unshared(call, second, first, dtype, request, indexes[::-1])
    survivors = concat(call.b, only_in_first, only_in_second)
    pieces = sorted_pieces(survivors, [first, second], indexes)
    selection = _distinct(call.b, survivors, request, pieces, ascends=False, equal_nan=False)
    return sized_values(call, selection, request)


def _unshared(
    call: Call,
    elements: Operand,
    members: Operand,
    dtype: DType,
    request: SetRequest,
    indexes: Sequence[PreparedIndex | None],
) -> Operand:
    """Return the elements that are no members, with at most one NaN. Each side has its index."""
    b = call.b
    call.refuse_mask(elements)
    elements_index, members_index = indexes
    is_absent = plan_match(b, elements, members, IS_ABSENT, request, members_index).run()
    survivors = filtered(b, as_dtype(call, elements, dtype, is_absent), is_absent)
    is_nan = missing_elements(b, survivors)
    if is_nan is None or b.surely_none(is_nan):
        return survivors
    # Each side gives one NaN, which the last step must not merge with the other's.
    engine = engine_for(b)
    pieces = sorted_pieces(survivors, [elements], [elements_index])
    if pieces:
        is_first = MergedGroups(engine, survivors, pieces, equal_nan=True).first_flags()
    else:
        is_first = ~repeats(engine, survivors, "first", equal_nan=True)
    return filtered(b, survivors, is_first)


def union1d(request: UnionRequest, ar1: Any, ar2: Any) -> Array:
    if request.is_default:
        values = host_engine().small_unique(ar1, ar2)
        if values is not None:
            return values
    if not request.sorted:
        require_order(ar1=ar1, ar2=ar2)
    call, first, second = _read_sets("union1d", request, ar1, ar2)
    indexes = [kept_indexes(data, call, request) for data in (ar1, ar2)]
    return union_of(call, [first, second], request, indexes)


def union_of(
    call: Call,
    operands: list[Operand],
    request: UnionRequest,
    indexes: Sequence[PreparedIndex | None],
) -> Array:
    for operand in operands:
        call.refuse_mask(operand)
    everything = joined(call, operands)
    pieces = sorted_pieces(everything, operands, indexes)
    selection = _distinct(call.b, everything, request, pieces, ascends=False)
    return sized_values(call, selection, request)


def resized(request: SetRequest, values: Any) -> Array:
    """Return all elements in their order, cut or padded to the request's size."""
    call = Call({"values": values}, request.axis)
    selection = _all_in_order(call.b, call.operands[0].flattened(), request)
    return sized_values(call, selection, request)


def _read_sets(
    function: str, request: SetRequest, ar1: Any, ar2: Any
) -> tuple[Call, Operand, Operand]:
    call, _ = read_pair({"ar1": ar1, "ar2": ar2}, request, needs_members=True)
    check_size(call.b, request.size, function)
    first, second = call.operands
    return call, first.flattened(), second.flattened()


def sized_values(call: Call, selection: Selection, request: SetRequest) -> Array:
    return Sizer(call.b, selection, request.size).values(call, request.fill_value, request.axis)


def filtered(b: Backend, operand: Operand, keep: Array) -> Operand:
    """Drop the elements that `keep` does not flag. Where shapes are fixed, mask them instead."""
    if b.concrete:
        return compressed(engine_for(b), operand, keep)
    return replace(operand, mask=~keep if operand.mask is None else ~keep | operand.mask)


def _distinct(
    b: Backend,
    survivors: Operand,
    request: SetRequest,
    pieces: Sequence[Piece] = (),
    *,
    ascends: bool,
    equal_nan: bool = True,
) -> Selection:
    """Select the distinct elements among those that `filtered` has left.

    `pieces` are what `sorted_pieces` gave for them.
    """
    engine = engine_for(b)
    wanted = Fields(first=request.return_indices)
    if ascends and b.concrete and survivors.mask is None and survivors.dtype.kind != "c":
        return run_heads(engine, survivors, wanted, equal_nan=equal_nan)
    grouping = DistinctRequest(
        equal_nan=equal_nan, wanted=wanted, by_appearance=not request.sorted, drop_masked=True
    )
    if pieces:
        return MergedGroups(engine, survivors, pieces, equal_nan=equal_nan).distinct(grouping)
    return engine.distinct(survivors, grouping)


def _all_in_order(
    b: Backend, survivors: Operand, request: SetRequest, pieces: Sequence[Piece] = ()
) -> Selection:
    """Select every element that `filtered` has left, repeats included."""
    if not survivors.size:
        return Selection(survivors)
    if b.concrete:
        selection = Selection(survivors)
        new_places = None
    else:  # the unmasked elements move to the front
        is_real = ~survivors.mask
        moved = survivors.taken(true_positions(b, is_real))
        selection = Selection(moved, real_count=b.count(is_real))
        new_places = b.running_count(is_real) - 1
    if request.size is not None and request.fill_value is None:
        if pieces:
            smallest = MergedGroups(engine_for(b), survivors, pieces, equal_nan=True).order[:1]
        else:
            smallest = place_of_smallest(b, survivors)
        selection.smallest = smallest if new_places is None else b.take(new_places, smallest)
    return selection
