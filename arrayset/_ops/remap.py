"""remap: locate each element among the keys, and take its value."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from typing import Any, NoReturn

import numpy as np

from .._core import LOCATE, AbsentError, Gather, Match
from .._dtypes import Array, DType
from .._engines import engine_for
from .._inputs import Call, Column, Operand, arrays_in, require_order
from .._inputs.masked_parts import without_flags
from .._inputs.units import check_units, units_of
from .._threads import finishing_first
from .absences import refuse_absent
from .lookup import read_pair
from .matching import PreparedIndex, plan_match
from .remap_values import Replacements, read_default, read_values
from .requests import PairRequest, request_class
from .subsets import IS_ABSENT, holds_for_none


class _NoDefault(Enum):
    RAISE = "raise"

    def __repr__(self) -> str:
        return "<raise>"


NO_DEFAULT = _NoDefault.RAISE  # None cannot say this, since it is a valid default


@request_class
class RemapRequest(PairRequest):
    out: Array = None


def remap(
    request: RemapRequest, x: Any, keys: Any, values: Any, default: Any = NO_DEFAULT
) -> Array:
    """Replace each element by its key's value. Without a default, an absent element raises."""
    require_order(x=x, keys=keys, values=values)
    has_default = default is not NO_DEFAULT
    others = {"values": values, "default": default} if has_default else {"values": values}
    call, prepared = read_pair({"x": x, "keys": keys}, request, needs_members=True, others=others)
    b = call.b
    out = request.out
    elements, members = call.operands

    replacements = _read_replacements(call, values, default)
    if out is None:
        dtype = replacements.result_dtype(call)
        direct_out = None
    else:
        dtype, direct_out = _checked_out(call, out, replacements)
    call.refuse_mask(elements)
    has_masked_default = replacements.default is not None and replacements.default.mask is not None
    if has_masked_default and default is not x:
        raise TypeError("default has masked entries; pass default.filled(...)")

    # An absence can raise on the way, unless `out` is being written or the element is masked.
    raises_on_the_way = not has_default and out is None and elements.result_mask is None
    if not has_default and not raises_on_the_way:
        absences = plan_match(b, elements, members, IS_ABSENT, request, prepared)
        if not holds_for_none(b, absences, without_flags(elements)):
            _raise_for_absent(call, request, prepared)

    gather = Gather(
        table=replacements.table(b, dtype),
        default=replacements.elementwise_default(b, dtype),
        out=direct_out,
        strict=raises_on_the_way,
    )
    with suppress(AbsentError):
        match = plan_match(b, elements, members, LOCATE, request, prepared)
        operands = [elements, members, *replacements.operands]
        if out is not None and _overlaps_an_input(call, out, [x, keys, values, default], operands):
            return _overwrite_input(call, match, gather, out)
        return call.deliver(engine_for(b).gather(match, gather), elements, out)
    _raise_for_absent(call, request, prepared)


def _read_replacements(call: Call, values: Any, default: Any) -> Replacements:
    elements, members = call.operands
    if default is NO_DEFAULT:
        call.b.check_concrete(
            "remap must read its result to raise for an absent element", "pass default="
        )
        return Replacements(read_values(call, values, members), default=None)
    check_units([*units_of("values", values), *units_of("default", default)])
    entries = read_values(call, values, members)
    result_shape = elements.shape + entries.shape[1:]
    return Replacements(entries, read_default(call, default, entries, result_shape))


def _checked_out(call: Call, out: Any, replacements: Replacements) -> tuple[DType, Array]:
    """Return the dtype of `out`, and the array that blocks can be written straight into, if any."""
    shape = call.operands[0].shape + replacements.entry_shape
    read_by_block = [] if replacements.default is None else [replacements.default]
    direct_out = call.check_out(out, shape, *read_by_block, any_dtype=True)
    dtype = call.b.dtype_of(call.result_backend.unwrap(out))
    replacements.check_out_dtype(dtype)
    return dtype, direct_out


def _raise_for_absent(
    call: Call, request: RemapRequest, prepared: PreparedIndex | None
) -> NoReturn:
    elements, members = call.operands
    positions = plan_match(call.b, elements, members, LOCATE, request, prepared).run()
    refuse_absent(call, positions, fault="are not in keys", remedy="default=")
    raise AssertionError("an element was absent, and then found")


def _overlaps_an_input(
    call: Call, out: Any, arguments: Sequence[Any], operands: Sequence[Operand]
) -> bool:
    """Whether writing to `out` may change an argument. Its operand may be a view or a copy."""
    inputs = list(arrays_in(arguments))
    for operand in operands:
        for column in operand.parts or (operand,):
            array = column.array
            inputs.append(array.values if isinstance(array, Column) else array)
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
