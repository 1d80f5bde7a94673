"""remap: locate each element among the keys, and take its value."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from .._backends import Backend
from .._core import (
    LOCATE,
    AbsentError,
    Gather,
    Match,
    MatchRequest,
)
from .._dtypes import Array, DType
from .._engines import engine_for
from .._inputs import Call, Nullable, Operand, arrays_in, require_order
from .._inputs.units import check_units, units_of
from .._keys import convert
from .._threads import finishing_first
from .lookup import read
from .matching import Cache, plan_match
from .membership import refuse_absent
from .promotion import holds
from .remap_values import fits, read_default, read_values, result_dtype
from .subsets import holds_for_none


def remap(
    x: Any,
    members: Any,
    values: Any,
    *default: Any,
    equal_nan: bool = False,
    axis: int | None = None,
    out: Any = None,
) -> Array:
    """Without a `default`, an absent element raises."""
    require_order(x=x, keys=members, values=values)
    others = dict(zip(("values", "default"), (values, *default), strict=False))
    request = MatchRequest(equal_nan=equal_nan)
    call, cache = read({"x": x, "keys": members}, request, axis, True, others)
    b, (elements, members) = call.b, call.operands
    if not default:
        b.check_concrete(
            "remap must read its result to raise for an absent element", "pass default="
        )
    if default:
        check_units([*units_of("values", values), *units_of("default", default[0])])
    entries = read_values(call, values, members)
    shape = elements.shape + entries.shape[1:]
    fallback = read_default(call, default[0], entries, shape) if default else None
    whole = fallback is not None and fallback.shape not in ((), entries.shape[1:])
    if out is None:
        dtype, direct = result_dtype(call, entries, fallback, whole), None
    else:
        dtype, direct = _checked_out(call, out, shape, entries, fallback)
    call.refuse_mask(elements)
    if fallback is not None and fallback.mask is not None and default[0] is not x:
        raise TypeError("default has masked entries; pass default.filled(...)")

    # Whatever would be written or masked is checked first; else an absence shows on the way.
    strict = not default and out is None and elements.mask is None
    if not (default or strict or holds_for_none(b, elements, members, request, cache, absent=True)):
        _refuse(call, request, cache)
    last = b.full((1, *entries.shape[1:]), 0, dtype)
    if fallback is not None and not whole:
        last = b.xp.broadcast_to(_converted(b, fallback, dtype), last.shape)
    table = b.xp.concat([_converted(b, entries, dtype), last])
    own = _defaults(b, fallback, dtype) if fallback is not None and whole else None
    with suppress(AbsentError):
        match = plan_match(b, elements, members, LOCATE, request, cache)
        gather = Gather(table, own, direct, strict)
        operands = [elements, members, entries] + ([] if fallback is None else [fallback])
        if out is None or not _overlaps_an_input(call, out, (x, values, *default), operands):
            return call.deliver(engine_for(b).gather(match, gather), elements, out)
        return _overwrite_input(call, match, gather, out)
    _refuse(call, request, cache)


def _overlaps_an_input(
    call: Call, out: Any, arguments: Sequence[Any], operands: Sequence[Operand]
) -> bool:
    """Whether writing to `out` may change an argument. Its operand may be a view or a copy."""
    inputs = list(arrays_in(arguments))
    for operand in operands:
        for column in operand.parts or (operand,):
            array = column.array
            inputs.append(array.values if isinstance(array, Nullable) else array)
    memory = call.result_backend.unwrap(out)
    return any(array is out or _share_memory(memory, array) for array in inputs)


def _share_memory(first: Any, second: Any) -> bool:
    are_buffers = isinstance(first, np.ndarray) and isinstance(second, np.ndarray)
    return are_buffers and np.may_share_memory(first, second)


def _overwrite_input(call: Call, match: Match, gather: Gather, out: Any) -> Array:
    """Fill `out` completely or not at all, since a half-rewritten input cannot be restored."""
    engine = engine_for(call.b)
    elements = call.operands[0]
    if gather.out is not None:  # each block is written as soon as it is answered
        with finishing_first():
            return call.deliver(engine.gather(match, gather), elements, out)
    result = engine.gather(match, gather)
    with finishing_first():
        return call.deliver(result, elements, out)


def _refuse(call: Call, request: MatchRequest, cache: Cache | None) -> NoReturn:
    found = plan_match(call.b, call.operands[0], call.operands[1], LOCATE, request, cache).run()
    refuse_absent(call, found, "are not in keys", "default=")
    raise AssertionError("an element was absent, and then found")


def _defaults(b: Backend, default: Operand, dtype: DType) -> Array:
    widens = default.dtype.kind in "iu" and dtype.kind in "iu" and holds(dtype, default.dtype)
    is_cast_on_the_way = widens and default.backend is b
    return default.array if is_cast_on_the_way else _converted(b, default, dtype)


def _converted(b: Backend, operand: Operand, dtype: DType) -> Array:
    array = convert(operand.backend, operand.array, operand.dtype, dtype)[0]
    return b.receive(array, operand.backend)


def _checked_out(
    call: Call, out: Any, shape: tuple[int, ...], values: Operand, default: Operand | None
) -> tuple[DType, Array]:
    """The dtype of `out`, and the array that blocks can be written straight into, if any."""
    direct = call.check_out(out, shape, *[default] if default else [], any_dtype=True)
    dtype = call.b.dtype_of(call.result_backend.unwrap(out))
    for operand in (values, default):
        if operand is not None and not fits(operand, dtype):
            raise ValueError(
                f"out has dtype {dtype}, which cannot hold {operand.name} ({operand.dtype}) "
                "exactly; pass a wider out, or none"
            )
    return dtype, direct
