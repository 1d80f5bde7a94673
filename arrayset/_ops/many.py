"""The intersection and the union of any number of sets."""

from __future__ import annotations

from typing import Any

from .._backends import library_of
from .._dtypes import Array
from .._inputs import Call, Operand, has_dtype, require_order
from .lookup import KeyStore
from .promotion import as_dtype, folded_dtype
from .results import Sizer, check_size
from .setops import SetRequest, _found, _kept, _options, _shared, _union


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


def union_many(*arrays: Any, layout: SetRequest) -> Array:
    return _union(*_begin_many("union_many", arrays, layout, ordered=len(arrays)), layout)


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
