"""The intersection and the union of any number of sets."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from .._backends import library_of
from .._core import Selection
from .._dtypes import Array, DType, Number
from .._inputs import PLAIN, Call, Columns, Operand, has_dtype, require_order
from .._inputs.cached import data_of
from .._keys import both
from .lookup import FixedStore, KeyStore, check_names_of_examples, kept_indexes
from .matching import PreparedIndex, plan_match
from .promotion import as_dtype, empty_result, folded_dtype
from .results import check_size
from .setops import (
    SetRequest,
    UnionRequest,
    filtered,
    intersect1d,
    shared_elements,
    sized_values,
    union_of,
)
from .subsets import IS_PRESENT


class _Set(NamedTuple):
    operand: Operand
    prepared: PreparedIndex | None = None  # what a `Lookup` keeps of it


def intersect_many(request: SetRequest, *arrays: Any) -> Array:
    arguments = _named(arrays)
    if not request.sorted:
        require_order(**_named(arrays[:1]))
    call, operands, read_alone = _read_sets("intersect_many", request, arguments)
    if call.b.concrete and _order_matters(arguments, operands):
        return _intersect_in_order(request, list(arrays))
    dtype = folded_dtype(call, operands)
    first, *others = map(_Set, operands, _indexes(call, arrays, read_alone, request))
    if call.b.traced and any(other.prepared is not None for other in others):
        return sized_values(call, _shared_with_each(call, first, others, dtype, request), request)
    # The smallest of the others is sifted through the rest, and the first meets what is left.
    # If that is a lookup, and the first is smaller still, the first is sifted instead.
    members, *sieves = sorted(others, key=lambda other: other.operand.size)
    sifts_first = (
        call.b.concrete
        and members.prepared is not None
        and first.operand.size < members.operand.size
    )
    for sieve in sieves:
        if sifts_first:
            first = _sifted(call, first.operand, sieve, dtype, request)
        else:
            members = _sifted(call, members.operand, sieve, dtype, request)
    shared = shared_elements(
        call, first.operand, members.operand, dtype, request, first.prepared, members.prepared
    )
    return sized_values(call, shared, request)


def _indexes(
    call: Call, arrays: tuple[Any, ...], read_alone: set[str], request: SetRequest
) -> list[PreparedIndex | None]:
    """Return what is kept of each argument that is a `Lookup`, and was read with the others."""
    return [
        None if name in read_alone else kept_indexes(data, call, request)
        for name, data in zip(_names(arrays), arrays, strict=True)
    ]


def _shared_with_each(
    call: Call, first: _Set, others: list[_Set], dtype: DType, request: SetRequest
) -> Selection:
    """Match the first set with each other. A graph would have to sort a lookup that it sifted."""
    *sieves, last = others
    among = None
    for sieve in sieves:
        match = plan_match(
            call.b, first.operand, sieve.operand, IS_PRESENT, request, sieve.prepared
        )
        among = both(among, match.run())
    return shared_elements(
        call, first.operand, last.operand, dtype, request, first.prepared, last.prepared, among
    )


def _sifted(call: Call, elements: Operand, sieve: _Set, dtype: DType, request: SetRequest) -> _Set:
    b = call.b
    is_shared = plan_match(b, elements, sieve.operand, IS_PRESENT, request, sieve.prepared).run()
    if elements.backend is not b:
        elements = as_dtype(call, elements, dtype, is_shared, check=False)
    return _Set(filtered(b, elements, is_shared))


def _order_matters(arguments: dict[str, Any], operands: list[Operand]) -> bool:
    """Whether two operands may both match a third, and yet not one another.

    Python's objects and floats take their meaning from the container that they meet. `None` finds
    the nulls of two columns, for one, which do not find each other. Text that is stored as bytes
    equals both text and bytes.
    """
    if len(operands) <= 2:
        return False
    for data, operand in zip(arguments.values(), operands, strict=True):
        for column in operand.parts or (operand,):
            if column.type.is_stored_text:
                return True
            if column.context is PLAIN or column.untyped or column.type.nullable:
                continue
            if column.dtype.kind == "O" or (column.dtype.kind in "fc" and not _is_typed(data)):
                return True
    return False


def _intersect_in_order(request: SetRequest, arrays: list[Any]) -> Array:
    """Fold `intersect1d` from the left. Only the last step cuts or pads its result."""
    shared, *middle, last = arrays
    unsized = replace(request, size=None, fill_value=None)
    for array in middle:
        (shared,) = intersect1d(unsized, shared, array)
        if isinstance(shared, tuple):
            shared = Columns(shared)
    (shared,) = intersect1d(request, shared, last)
    return shared


def union_many(request: UnionRequest, *arrays: Any) -> Array:
    arguments = _named(arrays)
    if not request.sorted:
        require_order(**arguments)
    call, operands, read_alone = _read_sets("union_many", request, arguments)
    return union_of(call, operands, request, _indexes(call, arrays, read_alone, request))


def _names(arrays: tuple[Any, ...]) -> list[str]:
    return [f"arrays[{number}]" for number in range(len(arrays))]


def _named(arrays: tuple[Any, ...]) -> dict[str, Any]:
    """Return the operands by the names that messages use. A store stands for its members."""
    named = dict(zip(_names(arrays), arrays, strict=True))
    store = next((data for data in arrays if isinstance(data, KeyStore)), None)
    if store is None:
        return named
    check_names_of_examples(named, store.axis)
    return {name: _as_argument(data) for name, data in named.items()}


def _as_argument(data: Any) -> Any:
    if isinstance(data, FixedStore):
        data.borrow_members()
        return data.argument
    return data.members if isinstance(data, KeyStore) else data


def _read_sets(
    function: str, request: SetRequest, arguments: dict[str, Any]
) -> tuple[Call, list[Operand], set[str]]:
    """Read flat operands. Python's floats are rounded as they would be in a fold from the left.

    Also return the names of the arguments that were read again for that.
    """
    call = Call(arguments, request.axis)
    check_size(call.b, request.size, function)
    call.flag_masked_parts()
    operands = [operand.flattened() for operand in call.operands]
    if len(operands) <= 2:
        return call, operands, set()
    if any(operand.context is not PLAIN or operand.parts for operand in operands):
        return call, operands, set()  # read alone, an operand would lose what the others say of it
    untyped_floats = {
        name
        for (name, data), operand in zip(arguments.items(), operands, strict=True)
        if not _is_typed(data) and operand.dtype.kind in "fcO" and operand.size > 0
    }
    if untyped_floats:
        operands = _rounded_as_folded(call, arguments, operands, untyped_floats, request.axis)
    return call, operands, untyped_floats


def _rounded_as_folded(
    call: Call,
    arguments: dict[str, Any],
    operands: list[Operand],
    untyped_floats: set[str],
    axis: int | None,
) -> list[Operand]:
    """Read the named arguments again, each in the precision of what a fold would have it meet."""
    operands = list(operands)
    is_typed = [_is_typed(data) for data in arguments.values()]
    so_far = operands[0]
    for number, (name, data) in enumerate(arguments.items()):
        if number < 2:  # the first two meet each other
            partner = 1 - number
            precision = _precision_of(operands[partner].dtype) if is_typed[partner] else None
        else:
            earlier = operands[0] if number == 2 else so_far  # the first may have been read again
            so_far = empty_result(call, earlier, operands[number - 1])
            precision = _precision_of(so_far.dtype)
        if name in untyped_floats:
            operands[number] = call.read_alone(name, data, precision, axis).flattened()
    return operands


def _is_typed(argument: Any) -> bool:
    data = data_of(argument)
    return has_dtype(data) or library_of(data) is not None


def _precision_of(dtype: DType) -> Number | None:
    """Return what Python's floats are rounded to beside a dtype, if it is one of floats."""
    return dtype.part if dtype.kind in "fc" else None
