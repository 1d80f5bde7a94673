"""The intersection and the union of any number of sets."""

from __future__ import annotations

from typing import Any

from .._backends import library_of
from .._dtypes import Array, Number
from .._inputs import Call, Operand, has_dtype, require_order
from .lookup import KeyStore, check_names_of_examples
from .matching import plan_match
from .promotion import as_dtype, folded_dtype
from .results import check_size
from .setops import SetRequest, UnionRequest, filtered, shared_elements, sized_values, union_of
from .subsets import IS_PRESENT


def intersect_many(request: SetRequest, *arrays: Any) -> Array:
    arguments = _named(arrays)
    if not request.sorted:
        require_order(**_named(arrays[:1]))
    call, operands = _read_sets("intersect_many", request, arguments)
    b = call.b
    dtype = folded_dtype(call, operands)
    # The smallest of the others is sifted through the rest, and the first meets what is left.
    members, *sieves = sorted(operands[1:], key=lambda operand: operand.size)
    for sieve in sieves:
        is_shared = plan_match(b, members, sieve, IS_PRESENT, request).run()
        if members.backend is not b:
            members = as_dtype(call, members, dtype, is_shared, check=False)
        members = filtered(b, members, is_shared)
    return sized_values(call, shared_elements(call, operands[0], members, dtype, request), request)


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
    is_typed = [has_dtype(data) or library_of(data) is not None for data in arguments.values()]
    for number, (name, data) in enumerate(arguments.items()):
        operand = operands[number]
        if is_typed[number] or operand.dtype.kind not in "fcO" or operand.context:
            continue
        precision = _precision_in_fold(call, operands, is_typed, number)
        if operand.size:
            operands[number] = call.read_alone(name, data, precision, request.axis).flattened()
    return call, operands


def _precision_in_fold(
    call: Call, operands: list[Operand], is_typed: list[bool], number: int
) -> Number | None:
    """Return the precision of the floats that an operand would meet in a fold, if it meets any."""
    if number >= 2:
        dtype = folded_dtype(call, operands[:number])
    else:  # the first two meet each other
        partner = 1 - number
        if not is_typed[partner]:
            return None
        dtype = operands[partner].dtype
    return dtype.part if dtype.kind in "fc" else None
