"""isin and index_of."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from .._core import (
    MatchRequest,
    Question,
)
from .._core.small_calls import SmallMatch
from .._dtypes import OBJECT, Array, Number
from .._engines import engine_for, host_engine
from .._inputs import Call, Operand, require_order
from .._keys import convert
from .._plan import Kind, Plan
from .lookup import FixedStore, read
from .matching import plan_match

_SHOWN = 5  # absent values named in a KeyError


def isin(
    element: Any,
    test_elements: Any,
    *,
    invert: bool = False,
    kind: Kind | None = None,
    equal_nan: bool = False,
    axis: int | None = None,
    batch_dims: int = 0,
    out: Any = None,
    assume_sorted: bool = False,
) -> Array:
    is_default = kind is None and not (equal_nan or assume_sorted) and batch_dims == 0
    if is_default and axis is None and out is None:
        small = _small_match(element, test_elements)
        if small is not None:
            return small.run(invert=invert)
    require_order(element=element)
    request = MatchRequest(
        equal_nan=equal_nan, kind=kind, batch_dims=batch_dims, assume_sorted=assume_sorted
    )
    call, cache = read({"element": element, "test_elements": test_elements}, request, axis)
    elements, members = call.operands
    direct = call.check_out(out, elements.shape)
    match = plan_match(call.b, elements, members, Question(invert=bool(invert)), request, cache)
    return call.deliver(match.run(direct), elements, out)


def _small_match(element: Any, test_elements: Any) -> SmallMatch | None:
    if type(test_elements) is FixedStore:
        return host_engine().small_match(element, test_elements.members, may_index=False)
    return host_engine().small_match(element, test_elements, may_index=True)


def explain(
    element: Any,
    test_elements: Any,
    *,
    kind: Kind | None,
    equal_nan: bool,
    axis: int | None,
    batch_dims: int,
    out: Any,
    assume_sorted: bool = False,
) -> Plan:
    is_default = kind is None and not (equal_nan or assume_sorted) and batch_dims == 0
    if is_default and axis is None and out is None:
        small = _small_match(element, test_elements)
        if small is not None:
            return host_engine().signed(small.plan)
    require_order(element=element)
    request = MatchRequest(
        equal_nan=equal_nan, kind=kind, batch_dims=batch_dims, assume_sorted=assume_sorted
    )
    call, cache = read({"element": element, "test_elements": test_elements}, request, axis)
    elements, members = call.operands
    call.check_out(out, elements.shape)
    match = plan_match(call.b, elements, members, Question(), request, cache)
    return engine_for(call.b).signed(match.plan)


def index_of(
    element: Any,
    members: Any,
    *,
    missing: int | str = -1,
    equal_nan: bool = False,
    axis: int | None = None,
    batch_dims: int = 0,
    assume_sorted: bool = False,
) -> Array:
    require_order(batch_dims, element=element, keys=members)
    request = MatchRequest(equal_nan=equal_nan, batch_dims=batch_dims, assume_sorted=assume_sorted)
    call, cache = read({"element": element, "keys": members}, request, axis)
    elements, members = call.operands
    question = Question(positions=True, missing=checked_missing(call, missing))
    found = plan_match(call.b, elements, members, question, request, cache).run()
    if isinstance(missing, str):
        refuse_absent(call, found, "are not in keys", "an integer as missing=")
    return call.remask(call.indices(found), elements)


def checked_missing(call: Call, missing: Any) -> int:
    """The position to give an absent element."""
    if not isinstance(missing, str):
        if not hasattr(missing, "__index__"):
            raise TypeError(f"missing must be an integer or 'raise', got {missing!r}")
        if not (index := call.result_backend.index).min <= operator.index(missing) <= index.max:
            raise ValueError(f"missing={missing} does not fit the index dtype {index}; pass less")
        return operator.index(missing)
    if missing != "raise":
        raise ValueError(f"missing must be an integer or 'raise', got {missing!r}")
    call.b.check_concrete(
        "missing='raise' must read the result", "pass an integer such as -1 and test for it"
    )
    return -1


def refuse_absent(call: Call, found: Array, fault: str, remedy: str) -> None:
    b, elements = call.b, call.operands[0]
    absent = found < 0 if elements.mask is None else (found < 0) & ~elements.mask
    absent = b.nonzero(b.reshape(absent, (-1,)))
    if count := absent.shape[0]:
        shown = ", ".join(_show(elements, int(absent[i])) for i in range(min(count, _SHOWN)))
        raise KeyError(
            f"{count} of {elements.size} values in {elements.name} {fault}: "
            f"{shown}{', ...' * (count > _SHOWN)}; pass {remedy} to mark them"
        )


def _show(operand: Operand, position: int) -> str:
    if operand.parts:
        return f"({', '.join(_show(part, position) for part in operand.parts)})"
    b, dtype = operand.backend, operand.dtype
    values = b.reshape(operand.flat()[position : position + 1, ...], (-1,))
    if dtype is Number.bfloat16:
        values, dtype = convert(b, values, dtype, Number.float32)[0], Number.float32
    if b.has(OBJECT):
        items = [repr(v) if dtype.kind == "O" else str(v) for v in np.asarray(values)]
    else:
        as_python = {"b": bool, "f": float, "c": complex}.get(dtype.kind, int)
        items = [str(as_python(values[i])) for i in range(values.shape[0])]
    return items[0] if operand.row_shape is None else f"[{', '.join(items)}]"
