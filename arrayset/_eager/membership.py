"""isin and index_of."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .._backends import NUMPY, Backend
from .._dtypes import Array, DType, Number
from .._engine import Job, match, match_batches
from .._keys import Matcher, comparison_dtype, convert, has_costly_keys
from .._operands import Call, Operand, require_order
from .._plan import HANDFUL, KINDS, Kind, Plan, compares_values
from .shortcut import contains_without_keys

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
) -> Array:
    defaults = kind is None and axis is None and out is None and not equal_nan and batch_dims == 0
    if defaults and (found := contains_without_keys(element, test_elements)) is not None:
        return np.invert(found, out=found) if invert else found
    require_order(element=element)
    call = Call({"element": element, "test_elements": test_elements}, axis, batch_dims)
    elements, members = call.operands
    direct = call.check_out(out, elements.shape)
    with call.b.scope():
        job = plan_match(call.b, elements, members, equal_nan, kind, batch_dims)
        return call.deliver(job.run(flag_finisher(invert), direct), elements, out)


def explain(
    element: Any,
    test_elements: Any,
    *,
    kind: Kind | None,
    equal_nan: bool,
    axis: int | None,
    batch_dims: int,
    out: Any,
) -> Plan:
    require_order(element=element)
    call = Call({"element": element, "test_elements": test_elements}, axis, batch_dims)
    elements, members = call.operands
    call.check_out(out, elements.shape)
    with call.b.scope():
        return plan_match(call.b, elements, members, equal_nan, kind, batch_dims).plan


def index_of(
    element: Any,
    keys: Any,
    *,
    missing: int | str = -1,
    equal_nan: bool = False,
    axis: int | None = None,
    batch_dims: int = 0,
) -> Array:
    require_order(element=element, keys=keys)
    call = Call({"element": element, "keys": keys}, axis, batch_dims)
    elements, members = call.operands
    finish = position_finisher(call, missing)
    with call.b.scope():
        job = plan_match(call.b, elements, members, equal_nan, None, batch_dims, positions=True)
        return deliver_positions(call, job.run(finish, None), missing)


def plan_match(
    b: Backend,
    elements: Operand,
    members: Operand,
    equal_nan: bool,
    kind: Kind | None = None,
    batch_dims: int = 0,
    *,
    positions: bool = False,
) -> Job:
    # The smaller operand is converted to the other's dtype, so that the larger is never cast.
    swap = elements.size < members.size
    small, large = (elements, members) if swap else (members, elements)
    dtype = meeting_dtype(b, large, small)
    if kind is not None:
        check_kind(kind)
        if kind == "table" and dtype.kind == "O":  # Python ints beyond 64 bits are narrowed
            dtype = small.dtype
        _check_kind_can_run(b, kind, dtype, (elements, members))
    plain_call = not (kind or equal_nan or batch_dims or swap) and small.row_shape is None
    by_value = (
        plain_call
        and b.host
        and compares_values(large.size, small.size, dtype.kind)
        and has_costly_keys(dtype, small.array)
    )
    matcher = Matcher(b, dtype, small, equal_nan=equal_nan, by_value=by_value)
    other = matcher.stream(large)
    own, sets = (matcher.known, other) if swap else (other, matcher.known)
    if batch_dims:
        return match_batches(b, own, sets, batch_dims, kind, positions=positions)
    if by_value:
        return Job(HANDFUL, match(b, own, sets, "compare", positions=positions).run)
    return match(b, own, sets, kind, positions=positions)


def meeting_dtype(b: Backend, preferred: Operand, other: Operand) -> DType:
    if preferred.backend is not b or preferred.untyped:
        return Number.int8 if other.untyped else other.dtype
    return comparison_dtype(preferred.dtype, other.dtype)


def check_kind(kind: Any) -> None:
    if kind is not None and (not isinstance(kind, str) or kind not in KINDS):
        raise ValueError(f"kind must be None or one of {', '.join(map(repr, KINDS))}, got {kind!r}")


def _check_kind_can_run(
    b: Backend, kind: Kind, dtype: DType, operands: tuple[Operand, ...]
) -> None:
    if kind in ("table", "hash") and not b.scatters:
        raise ValueError(
            f"kind={kind!r} needs integer-array assignment and readable values, which these "
            f"{b.name} arrays do not offer; use 'compare', 'search', 'sort' or None"
        )
    allowed = "biuO" if dtype.kind in "biu" else "biu"
    for operand in operands:
        if kind == "table" and not operand.untyped and operand.dtype.kind not in allowed:
            raise ValueError(
                f"kind='table' needs integers or bools, but {operand.name} has dtype "
                f"{operand.dtype}; use kind='hash' or None"
            )


def flag_finisher(invert: bool) -> Callable[[Array], Array]:
    return operator.invert if invert else lambda flags: flags


def check_missing(missing: Any, index: Number) -> None:
    if isinstance(missing, str):
        if missing != "raise":
            raise ValueError(f"missing must be an integer or 'raise', got {missing!r}")
    elif not hasattr(missing, "__index__"):
        raise TypeError(f"missing must be an integer or 'raise', got {missing!r}")
    elif not index.min <= operator.index(missing) <= index.max:
        raise ValueError(f"missing={missing} does not fit the index dtype {index}; pass less")


def position_finisher(call: Call, missing: Any) -> Callable[[Array], Array]:
    b = call.b
    check_missing(missing, call.home.index)
    if isinstance(missing, str) and not b.concrete:
        raise ValueError(
            "missing='raise' must read the result, which a tracer does not allow; "
            "pass an integer such as -1 and test for it"
        )
    filler = -1 if isinstance(missing, str) else operator.index(missing)

    def finish(positions: Array) -> Array:
        positions = b.cast(positions, b.index)
        return positions if filler == -1 else b.replace(positions, positions < 0, filler)

    return finish


def deliver_positions(call: Call, positions: Array, missing: Any) -> Array:
    b, elements = call.b, call.operands[0]
    if isinstance(missing, str):
        absent = positions < 0 if elements.mask is None else (positions < 0) & ~elements.mask
        absent = b.nonzero(b.reshape(absent, (-1,)))
        if count := absent.shape[0]:
            places = [int(absent[i]) for i in range(min(count, _SHOWN))]
            shown = ", ".join(_show(elements, place) for place in places)
            raise KeyError(
                f"{count} of {elements.size} values in element are not in keys: "
                f"{shown}{', ...' * (count > _SHOWN)}; pass an integer as missing= to mark them"
            )
    return call.remask(call.indices(positions), elements)


def _show(operand: Operand, position: int) -> str:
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
