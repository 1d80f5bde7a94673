"""nearest: both operands go on one line, in a form in which their order is exact."""

from __future__ import annotations

import numbers
from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import Backend
from .._core import (
    MatchRequest,
    Question,
)
from .._core.nearest import NearestMatch, Side, Tolerance
from .._core.rows import fold
from .._dtypes import Array, DType, Number
from .._engines import engine_for
from .._inputs import NO_TRAITS, Call, Operand, require_order
from .._keys import Keys, Stream, convert, distances, either, join, nan_mask, ordering
from .lookup import read
from .membership import checked_missing, refuse_absent
from .promotion import HALVED, as_dtype, holds


def nearest(
    x: Any,
    members: Any,
    *,
    atol: Any = None,
    rtol: Any = None,
    missing: int | str = -1,
    assume_sorted: bool = False,
) -> Array:
    require_order(x=x, keys=members)
    call, _ = read({"x": x, "keys": members}, MatchRequest(), None, whole=True)
    b, (given, _) = call.b, call.operands
    question = Question(positions=True, missing=checked_missing(call, missing))
    first, second, unit = distances.on_one_line(*call.operands)
    tolerance = _tolerance(atol, rtol, unit)
    b.check_index(second.size - 1)
    if first.size and second.size:
        first, second = _on_device(call, first), _on_device(call, second)
        real = _real_dtype(b, first, second)
        own, known = _sides(b, first, second, real)
        found = NearestMatch(
            engine_for(b),
            own,
            known,
            question,
            real=real,
            tolerance=tolerance,
            assume_sorted=assume_sorted,
        ).run()
    else:
        found = b.full((first.size,), question.missing, b.index)
    found = b.reshape(found, given.shape)
    if isinstance(missing, str):
        refuse_absent(call, found, "have no key near enough", "an integer as missing=")
    return call.remask(call.indices(found), given)


def _tolerance(atol: Any, rtol: Any, unit: DType) -> Tolerance | None:
    if atol is None and rtol is None:
        return None
    if unit is not None:
        if rtol is not None:
            raise ValueError("times have no size for rtol to scale; pass a duration as atol")
        atol = distances.ticks_in(atol, unit)
    bounds = []
    for name, value in (("atol", atol), ("rtol", rtol)):
        value = 0 if value is None else value[()] if type(value) is np.ndarray else value
        if not isinstance(value, numbers.Real) or isinstance(value, np.timedelta64):
            raise TypeError(
                f"{name} must be a plain real number, in the operands' unit, got {value!r}"
            )
        if value < 0 or value != value:
            raise ValueError(f"{name} must not be negative or NaN, got {value!r}")
        bounds.append(int(value) if isinstance(value, numbers.Integral) else float(value))
    if not bounds[1] < 1e30:
        raise ValueError(
            f"rtol must be finite and below 1e30, got {rtol!r}; leave it out for no limit"
        )
    return Tolerance(*bounds)


def _on_device(call: Call, operand: Operand) -> Operand:
    b, mask = call.b, operand.mask
    dtype = Number.int8 if operand.dtype is Number.bool else operand.dtype
    held = as_dtype(call, operand, dtype if b.has(dtype) else HALVED.get(dtype, Number.float64))
    mask = mask if mask is None or operand.backend is b else b.from_host(mask)
    return replace(held, mask=mask, traits=NO_TRAITS, context=NO_TRAITS)


def _real_dtype(b: Backend, first: Operand, second: Operand) -> Number:
    if Number.longdouble in (first.dtype, second.dtype):
        return Number.longdouble
    return Number.float64 if b.has(Number.float64) else Number.float32


def _sides(b: Backend, first: Operand, second: Operand, real: Number) -> tuple[Side, Side]:
    pair = first, second
    candidates = (first.dtype, second.dtype, b.index, real)
    common = next((c for c in candidates if all(holds(c, o.dtype) for o in pair)), None)
    if common is None and b.reads_are_free:  # wide integers mostly hold small values
        fits = (c for c in candidates if all(_fits(b, o, c) for o in pair))
        common = next(fits, None)
    if common is None or common is Number.longdouble:
        words = _ranks(b, pair, real)
        streams = [Stream.of(b, Keys(part)) for part in (words[: first.size], words[first.size :])]
    else:
        streams = [_words(b, convert(b, o.array, o.dtype, common)[0], common) for o in pair]
    for stream, operand in zip(streams, pair, strict=True):
        gaps = either(nan_mask(b, operand.array, operand.dtype), operand.mask)
        stream.valid = None if gaps is None or b.surely_none(gaps) else ~gaps
    own, known = (Side(s, o.array, o.dtype) for s, o in zip(streams, pair, strict=True))
    return own, known


def _fits(b: Backend, operand: Operand, dtype: Number) -> bool:
    exact = convert(b, operand.array, operand.dtype, dtype)[1]
    return exact is None or bool(exact.all())


def _words(b: Backend, values: Array, dtype: Number) -> Stream:
    return ordering(
        engine_for(b), Operand("", b, values, dtype, tuple(values.shape)), equal_nan=True
    ).stream


def _ranks(b: Backend, pair: tuple[Operand, Operand], real: Number) -> Array:
    """No one dtype holds both operands, so their points are ranked together."""
    points = [distances.as_points(b, o.array, o.dtype, real) for o in pair]
    rounded = b.xp.concat([point.rounded for point in points])
    rests = [b.xp.zeros_like(p.rounded) if p.rest is None else p.rest for p in points]
    parts = (_words(b, part, real).read().words for part in (rounded, b.xp.concat(rests)))
    return fold(engine_for(b), join(b, *parts), may_read=b.reads_are_free)
