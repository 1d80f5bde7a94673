"""nearest: both operands get keys whose order is exact, and each element finds its closest key."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from .._backends import Backend
from .._core import Question
from .._core.nearest import NearestMatch, Neighbours, Side, Tolerance
from .._core.rows import fold
from .._dtypes import Array, DType, Number
from .._engines import engine_for
from .._inputs import NO_TRAITS, Call, Operand, require_order
from .._keys import (
    Keys,
    Stream,
    convert,
    distances,
    either,
    join_words,
    nan_mask,
    number_line,
    ordering,
)
from .._keys.number_line import Keep, keep_nothing
from .absences import checked_missing, refuse_absent
from .lookup import kept_indexes, read_pair
from .promotion import HALVED, as_dtype, holds
from .requests import PairRequest, request_class


@request_class
class NearestRequest(PairRequest):
    heeds_equal_nan = False  # NaN is near nothing
    atol: Any = None
    rtol: Any = None
    missing: int | str = -1

    def beside_lookup(self, *, equal_nan: bool, axis: int | None) -> Self:
        """Refuse a lookup of rows."""
        if axis is not None:
            raise ValueError(f"the lookup was made with axis={axis}, but nearest takes no rows")
        return self


def nearest(request: NearestRequest, x: Any, keys: Any) -> Array:
    require_order(x=x, keys=keys)
    call, _ = read_pair({"x": x, "keys": keys}, request, needs_members=True)
    b = call.b
    given = call.operands[0]
    question = Question(positions=True, missing=checked_missing(call, request.missing))
    cache = kept_indexes(keys, call, request)
    keep: Keep = keep_nothing if cache is None else partial(cache.keep, b)
    elements, members, time_unit = number_line.as_comparable_reals(given, call.operands[1], keep)
    tolerance = _tolerance(request.atol, request.rtol, time_unit)
    b.check_index(members.size - 1)
    if elements.size and members.size:

        def keep_for_unit(key: Hashable, build: Callable[[], Any]) -> Any:
            return keep((time_unit, key), build)

        side, neighbours = _searchable(call, elements, members, request, keep_for_unit)
        positions = NearestMatch(side, neighbours, question, tolerance).run()
    else:
        positions = b.full((elements.size,), question.missing, b.index)
    positions = b.reshape(positions, given.shape)
    if isinstance(request.missing, str):
        refuse_absent(
            call, positions, fault="have no key near enough", remedy="an integer as missing="
        )
    return call.remask(call.indices(positions), given)


def _tolerance(atol: Any, rtol: Any, time_unit: DType) -> Tolerance | None:
    if atol is None and rtol is None:
        return None
    if time_unit is not None:
        if rtol is not None:
            raise ValueError("times have no size for rtol to scale; pass a duration as atol")
        atol = number_line.ticks_in(atol, time_unit)
    absolute = _checked_bound("atol", atol)
    relative = _checked_bound("rtol", rtol)
    if not relative < 1e30:
        raise ValueError(
            f"rtol must be finite and below 1e30, got {rtol!r}; leave it out for no limit"
        )
    return Tolerance(absolute, relative)


def _checked_bound(name: str, value: Any) -> int | float:
    """Return a tolerance as a Python number, which is 0 if none was given."""
    if value is None:
        return 0
    if type(value) is np.ndarray:
        value = value[()]
    if not isinstance(value, numbers.Real) or isinstance(value, np.timedelta64):
        raise TypeError(f"{name} must be a plain real number, in the operands' unit, got {value!r}")
    if value < 0 or value != value:
        raise ValueError(f"{name} must not be negative or NaN, got {value!r}")
    return int(value) if isinstance(value, numbers.Integral) else float(value)


def _on_working_backend(call: Call, operand: Operand) -> Operand:
    """Return the operand as plain numbers of a dtype that the call's backend has."""
    b = call.b
    dtype = Number.int8 if operand.dtype is Number.bool else operand.dtype
    if not b.has(dtype):
        dtype = HALVED.get(dtype, Number.float64)
    converted = as_dtype(call, operand, dtype)
    mask = None if operand.mask is None else b.receive(operand.mask, operand.backend)
    return replace(converted, mask=mask, traits=NO_TRAITS, context=NO_TRAITS)


def _real_dtype(b: Backend, elements: Operand, members: Operand) -> Number:
    """Return the widest float that is needed and available, for distances."""
    if Number.longdouble in (elements.dtype, members.dtype):
        return Number.longdouble
    return Number.float64 if b.has(Number.float64) else Number.float32


def _searchable(
    call: Call, elements: Operand, members: Operand, request: NearestRequest, keep: Keep
) -> tuple[Side, Neighbours]:
    """Give both operands keys that compare with one another as the values do."""
    b = call.b
    elements = _on_working_backend(call, elements)
    members = keep("on the backend", partial(_on_working_backend, call, members))
    real = _real_dtype(b, elements, members)
    common = _common_dtype(b, elements, members, real, keep)
    put_in_order = partial(
        Neighbours, engine_for(b), real=real, assume_sorted=request.assume_sorted
    )
    if common is None or common is Number.longdouble:
        ranks = _joint_ranks(b, elements, members, real)
        element_keys = Stream.of(b, Keys(ranks[: elements.size]))
        member_keys = Stream.of(b, Keys(ranks[elements.size :]))
        return _side(b, elements, element_keys), put_in_order(_side(b, members, member_keys))
    neighbours = keep(
        ("neighbours", common, real, request.assume_sorted),
        lambda: put_in_order(_side_in(b, members, common)),
    )
    return _side_in(b, elements, common), neighbours


def _side_in(b: Backend, operand: Operand, dtype: Number) -> Side:
    """Pair an operand's values with their keys in a dtype that holds them."""
    values, _ = convert(b, operand.array, operand.dtype, dtype)
    return _side(b, operand, _keys_of(b, values, dtype))


def _common_dtype(
    b: Backend, elements: Operand, members: Operand, real: Number, keep: Keep
) -> Number | None:
    """Return a dtype that holds all values of both operands exactly, if there is one."""
    candidates = (elements.dtype, members.dtype, b.index, real)
    for dtype in candidates:
        if holds(dtype, elements.dtype) and holds(dtype, members.dtype):
            return dtype
    if b.reads_are_free:  # wide integers mostly hold small values
        for dtype in candidates:
            if not _values_fit(b, elements, dtype):
                continue
            if keep(("fits", dtype), partial(_values_fit, b, members, dtype)):
                return dtype
    return None


def _values_fit(b: Backend, operand: Operand, dtype: Number) -> bool:
    _, exact = convert(b, operand.array, operand.dtype, dtype)
    return exact is None or bool(exact.all())


def _side(b: Backend, operand: Operand, keys: Stream) -> Side:
    """Pair an operand's values with their keys, of which NaN and masked ones are not valid."""
    is_missing = either(nan_mask(b, operand.array, operand.dtype), operand.mask)
    keys.valid = None if is_missing is None or b.surely_none(is_missing) else ~is_missing
    return Side(keys, operand.array, operand.dtype)


def _keys_of(b: Backend, values: Array, dtype: Number) -> Stream:
    operand = Operand("", b, values, dtype, tuple(values.shape))
    return ordering(engine_for(b), operand, equal_nan=True).stream


def _joint_ranks(b: Backend, elements: Operand, members: Operand, real: Number) -> Array:
    """Rank the values of two operands that no one dtype holds, each as a float and its rest."""
    xp = b.xp
    points = [distances.as_points(b, o.array, o.dtype, real) for o in (elements, members)]
    rounded = xp.concat([point.rounded for point in points])
    rests = xp.concat([xp.zeros_like(p.rounded) if p.rest is None else p.rest for p in points])
    rounded_words = _keys_of(b, rounded, real).read().words
    rest_words = _keys_of(b, rests, real).read().words
    return fold(engine_for(b), join_words(b, rounded_words, rest_words), may_read=b.reads_are_free)
