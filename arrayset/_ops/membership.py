"""isin and index_of."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._core import Question
from .._dtypes import Array, Number
from .._inputs import Call, Operand, require_order
from .._keys import convert
from .._plan import Kind, Plan
from .lookup import FixedStore, read
from .matching import MatchRequest, plan_match
from .shortcut import contains_without_keys

_DEFAULTS = MatchRequest()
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
    chosen = equal_nan, kind, batch_dims, None, assume_sorted, False
    if chosen == _DEFAULTS and axis is None and out is None:
        kept = type(test_elements) is FixedStore
        members = test_elements.members if kept else test_elements
        if (found := contains_without_keys(element, members, invert, not kept)) is not None:
            return found
    require_order(element=element)
    arguments = {"element": element, "test_elements": test_elements}
    call, options = read(arguments, MatchRequest(*chosen), axis)
    elements, members = call.operands
    direct = call.check_out(out, elements.shape)
    match = plan_match(call.b, elements, members, Question(invert=bool(invert)), options)
    return call.deliver(match.run(direct), elements, out)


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
    require_order(element=element)
    options = MatchRequest(equal_nan, kind, batch_dims, None, assume_sorted)
    call, options = read({"element": element, "test_elements": test_elements}, options, axis)
    elements, members = call.operands
    call.check_out(out, elements.shape)
    return plan_match(call.b, elements, members, Question(), options).plan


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
    options = MatchRequest(equal_nan, None, batch_dims, None, assume_sorted)
    call, options = read({"element": element, "keys": members}, options, axis)
    elements, members = call.operands
    question = Question(positions=True, missing=checked_missing(call, missing))
    found = plan_match(call.b, elements, members, question, options).run()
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
    if b is NUMPY:
        items = [repr(v) if dtype.kind == "O" else str(v) for v in np.asarray(values)]
    else:
        as_python = {"b": bool, "f": float, "c": complex}.get(dtype.kind, int)
        items = [str(as_python(values[i])) for i in range(values.shape[0])]
    return items[0] if operand.row_shape is None else f"[{', '.join(items)}]"
