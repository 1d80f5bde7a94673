"""What becomes of an element that has no match: the `missing` position, or a KeyError."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from .._dtypes import OBJECT, Array, Number
from .._inputs import Call, Operand
from .._inputs.masked_parts import without_flags
from .._keys import convert

_MOST_NAMED = 5  # absent values in one message
_PYTHON_TYPES = {"b": bool, "i": int, "u": int, "f": float, "c": complex}  # by a dtype's kind


def checked_missing(call: Call, missing: Any) -> int:
    """Return the position to give an absent element. Raise if `missing` is unsuitable."""
    if isinstance(missing, str):
        if missing != "raise":
            raise ValueError(f"missing must be an integer or 'raise', got {missing!r}")
        call.b.check_concrete(
            "missing='raise' must read the result", "pass an integer such as -1 and test for it"
        )
        return -1
    if not hasattr(missing, "__index__"):
        raise TypeError(f"missing must be an integer or 'raise', got {missing!r}")
    position = operator.index(missing)
    dtype = call.result_backend.index
    if not dtype.min <= position <= dtype.max:
        raise ValueError(f"missing={missing} does not fit the index dtype {dtype}; pass less")
    return position


def refuse_absent(call: Call, positions: Array, *, fault: str, remedy: str) -> None:
    """Raise a KeyError that names the first unmasked elements whose position is negative."""
    b = call.b
    elements = call.operands[0]
    is_absent = positions < 0
    mask = elements.result_mask
    if mask is not None:
        is_absent = is_absent & ~mask
    absent = b.nonzero(b.reshape(is_absent, (-1,)))
    count = absent.shape[0]
    if not count:
        return
    named = [
        _as_text(without_flags(elements), int(absent[i])) for i in range(min(count, _MOST_NAMED))
    ]
    if count > _MOST_NAMED:
        named.append("...")
    raise KeyError(
        f"{count} of {elements.size} values in {elements.name} {fault}: "
        f"{', '.join(named)}; pass {remedy} to mark them"
    )


def _as_text(operand: Operand, position: int) -> str:
    """Write the element at a flat position as a value, a row or a tuple of columns."""
    if operand.parts:
        return f"({', '.join(_as_text(part, position) for part in operand.parts)})"
    b = operand.backend
    dtype = operand.dtype
    values = b.reshape(operand.flat()[position : position + 1, ...], (-1,))
    if dtype is Number.bfloat16:
        values, _ = convert(b, values, dtype, Number.float32)
    if b.has(OBJECT):
        write = repr if dtype.kind == "O" else str
        items = [write(value) for value in np.asarray(values)]
    else:
        as_python = _PYTHON_TYPES[dtype.kind]
        items = [str(as_python(values[i])) for i in range(values.shape[0])]
    return items[0] if operand.row_shape is None else f"[{', '.join(items)}]"
