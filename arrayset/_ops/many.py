"""The intersection and the union of any number of sets."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .._backends import library_of
from .._dtypes import Array, DType, Number
from .._inputs import Call, Columns, Operand, has_dtype, require_order
from .lookup import KeyStore, check_names_of_examples
from .matching import plan_match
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


def intersect_many(request: SetRequest, *arrays: Any) -> Array:
    arguments = _named(arrays)
    if not request.sorted:
        require_order(**_named(arrays[:1]))
    call, operands = _read_sets("intersect_many", request, arguments)
    b = call.b
    if b.concrete and _order_matters(arguments, operands):
        return _intersect_in_order(request, list(arguments.values()))
    dtype = folded_dtype(call, operands)
    # The smallest of the others is sifted through the rest, and the first meets what is left.
    members, *sieves = sorted(operands[1:], key=lambda operand: operand.size)
    for sieve in sieves:
        is_shared = plan_match(b, members, sieve, IS_PRESENT, request).run()
        if members.backend is not b:
            members = as_dtype(call, members, dtype, is_shared, check=False)
        members = filtered(b, members, is_shared)
    return sized_values(call, shared_elements(call, operands[0], members, dtype, request), request)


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
            if "encoded" in column.traits or "padded" in column.traits:
                return True
            if not column.context or column.untyped or "nulls" in column.traits:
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
    call, operands = _read_sets("union_many", request, arguments)
    return union_of(call, operands, request)


def _named(arrays: tuple[Any, ...]) -> dict[str, Any]:
    """Return the operands by the names that messages use. A store stands for its members."""
    named = {f"arrays[{number}]": data for number, data in enumerate(arrays)}
    store = next((data for data in arrays if isinstance(data, KeyStore)), None)
    if store is None:
        return named
    check_names_of_examples(named, store.axis)
    return {
        name: data.members if isinstance(data, KeyStore) else data for name, data in named.items()
    }


def _read_sets(
    function: str, request: SetRequest, arguments: dict[str, Any]
) -> tuple[Call, list[Operand]]:
    """Read flat operands. Python's floats are rounded as they would be in a fold from the left."""
    call = Call(arguments, request.axis)
    check_size(call.b, request.size, function)
    call.flag_masked_parts()
    operands = [operand.flattened() for operand in call.operands]
    if len(operands) <= 2:
        return call, operands
    if any(operand.context or operand.parts for operand in operands):
        return call, operands  # read alone, an operand would lose what the others say of it
    is_typed = [_is_typed(data) for data in arguments.values()]
    needs_rounding = [
        not typed and operand.dtype.kind in "fcO" and operand.size > 0
        for typed, operand in zip(is_typed, operands, strict=True)
    ]
    if not any(needs_rounding):
        return call, operands
    so_far = operands[0]
    for number, (name, data) in enumerate(arguments.items()):
        if number >= 2:
            earlier = operands[0] if number == 2 else so_far
            so_far = empty_result(call, earlier, operands[number - 1])
            precision = _precision_of(so_far.dtype)
        else:  # the first two meet each other
            partner = 1 - number
            precision = _precision_of(operands[partner].dtype) if is_typed[partner] else None
        if needs_rounding[number]:
            operands[number] = call.read_alone(name, data, precision, request.axis).flattened()
    return call, operands


def _is_typed(data: Any) -> bool:
    return has_dtype(data) or library_of(data) is not None


def _precision_of(dtype: DType) -> Number | None:
    """Return what Python's floats are rounded to beside a dtype, if it is one of floats."""
    return dtype.part if dtype.kind in "fc" else None
