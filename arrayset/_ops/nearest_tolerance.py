"""The `atol` and `rtol` of nearest, checked and counted in the steps of the number line."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._core.tolerance import Tolerance, narrow_terms
from .._dtypes import OBJECT, Array, DType, Number, object_array
from .._inputs import Call, Operand, require_order
from .._inputs.units import units_of
from .._keys import distances, either, times
from .._keys.number_line import Line, Plain, as_plain, exact_number, is_real_number
from .._keys.objects import is_nan
from .nearest_groups import check_shape

_WIDEST_GAP = Number.uint64.max  # between two counts of steps
_MONTHS = {"Y": 12, "M": 1}


def read_tolerance(
    call: Call, atol: Any, rtol: Any, line: Line, real: DType, *, are_integers: bool
) -> Tolerance | None:
    """Return the tolerance for distances that are computed in the dtype `real`."""
    if atol is None and rtol is None:
        return None
    relative = _relative(rtol, line, real)
    is_exact = are_integers and not relative
    if atol is None:
        return Tolerance(0, relative, is_exact)
    if is_real_number(atol):
        return Tolerance(_one_number(atol, line, is_exact=is_exact), relative, is_exact)

    if not line.is_known:  # nothing can match, and a duration may be just what was meant
        return None
    if units_of("atol", atol) and not call.has_unit:
        raise lone_unit_error()
    call.check_unit("atol", atol)
    require_order(atol=atol)
    given = call.read_alone("atol", atol, precision=None)
    if given.shape:
        check_shape("atol", given.shape, "x", call.operands[0].shape)
    bounds = _in_steps(as_plain(given), line, real, is_exact=is_exact)
    if given.shape or bounds.backend is not NUMPY:
        return Tolerance(_terms(call, bounds, real), relative, is_exact)
    (bound,) = bounds.array.tolist()
    if is_nan(bound) or (bounds.mask is not None and bounds.mask.any()):
        raise ValueError(f"atol must not be negative, NaN or null, got {atol!r}")
    return Tolerance(exact_number(bound), relative, is_exact)


def lone_unit_error() -> TypeError:
    return TypeError(
        "atol has a unit, but x and keys have none; pass a plain real number, "
        "or for times a duration"
    )


def _relative(rtol: Any, line: Line, real: DType) -> Any:
    if rtol is None:
        return 0
    if line.kind != "number":
        raise ValueError("times have no size for rtol to scale; pass a duration as atol")
    value = rtol[()] if type(rtol) is np.ndarray else rtol
    _check_number("rtol", value)
    if not value < 1e30:
        raise ValueError(
            f"rtol must be finite and below 1e30, got {rtol!r}; leave it out for no limit"
        )
    return _as_printed(value) if real is OBJECT else float(value)


def _check_number(name: str, value: Any) -> None:
    if not is_real_number(value):
        raise TypeError(f"{name} must be a plain real number, got {value!r}")
    if is_nan(value) or value < 0:
        raise ValueError(f"{name} must not be negative or NaN, got {value!r}")


def _as_printed(value: Any) -> Any:
    """Return a number exactly, but a float as the decimal that it prints as."""
    is_finite_float = isinstance(value, (float, np.floating)) and math.isfinite(value)
    return Fraction(str(value)) if is_finite_float else exact_number(value)


def _one_number(atol: Any, line: Line, *, is_exact: bool) -> Any:
    """Return a number as an exact count of steps. Beside decimals, a float is one too."""
    if line.kind not in ("number", "period"):
        raise _no_duration_error(atol)
    _check_number("atol", atol)
    if line.digits is None:
        steps = exact_number(atol)
    else:
        steps = exact_number(_as_printed(atol), 10**line.digits)
    return math.floor(steps) if is_exact and steps != math.inf else steps


def _no_duration_error(atol: Any) -> TypeError:
    return TypeError(f"atol must be a duration with a unit for times, got {atol!r}")


def _in_steps(bounds: Plain, line: Line, real: DType, *, is_exact: bool) -> Operand:
    """Return flat bounds as real numbers that count the steps of the line."""
    operand = bounds.operand
    if operand.untyped:
        return operand
    if bounds.line.kind == "duration" and line.kind != "number":
        return _in_ticks(operand, line)
    if line.kind not in ("number", "period"):
        raise _no_duration_error(operand.dtype)
    if bounds.line.kind != "number":
        raise TypeError(f"atol must be a plain real number here, got {operand.dtype}")
    if line.digits is None and bounds.line.digits is None:
        _refuse_negative(operand)
        return operand

    own_step = Fraction(10) ** -(bounds.line.digits or 0)
    mask = either(operand.mask, np.fromiter(map(is_nan, operand.array), bool, operand.size))
    given = (
        0 if is_null else _as_printed(value) * own_step
        for value, is_null in zip(operand.array, mask, strict=True)
    )
    steps = object_array(_one_number(value, line, is_exact=is_exact) for value in given)
    if real is not OBJECT:
        steps = _as_counts(steps) if is_exact else steps.astype(np.float64)
    return replace(operand, array=steps, dtype=NUMPY.dtype_of(steps), mask=mask)


def _as_counts(steps: np.ndarray) -> np.ndarray:
    return np.minimum(steps, _WIDEST_GAP).astype(np.uint64)


def _in_ticks(durations: Operand, line: Line) -> Operand:
    """Return how many whole ticks of the line fit in each duration."""
    dtype = durations.dtype
    if np.datetime_data(dtype)[0] == "generic":
        raise _no_duration_error(dtype)
    length, measure = _length_of_tick(dtype)
    tick_length, tick_measure = _length_of_tick(line.tick)
    if measure != tick_measure:
        raise ValueError(
            f"atol of dtype {dtype} has no length in ticks of {line.frequency or line.tick}; "
            "pass another"
        )
    mask = either(durations.mask, np.isnat(durations.array))
    counts = np.where(mask, 0, durations.array.view(np.int64))
    _refuse_negative(Operand.of("atol", NUMPY, counts))
    numerator, denominator = Fraction(length, tick_length).as_integer_ratio()
    if max(int(counts.max(initial=1)) * numerator, denominator) <= Number.int64.max:
        ticks = counts * numerator // denominator
    else:
        ticks = _as_counts(counts.astype(object) * numerator // denominator)
    return replace(durations, array=ticks, dtype=NUMPY.dtype_of(ticks), mask=mask)


def _length_of_tick(dtype: DType) -> tuple[int, str | None]:
    """Return the length of one tick, and what that is measured in."""
    unit, step = ("generic", 1) if dtype is None else np.datetime_data(dtype)
    if unit == "generic":
        return 1, None
    if unit in _MONTHS:
        return step * _MONTHS[unit], "months"
    return times.tick_attoseconds(dtype), "attoseconds"


def _refuse_negative(bounds: Operand) -> None:
    """Raise where looking costs nothing. Elsewhere a negative bound is simply never met."""
    b = bounds.backend
    if not b.reads_are_free or bounds.dtype.kind in "bu":
        return
    is_negative = distances.as_points(b, bounds.array, bounds.dtype, Number.float64).rounded < 0
    if b.any(is_negative if bounds.mask is None else is_negative & ~bounds.mask):
        raise ValueError("atol must not be negative; pass its absolute value")


def _terms(call: Call, bounds: Operand, real: DType) -> tuple[Array, ...]:
    """Return bounds on the call's backend, as arrays of `real` whose sum they are."""
    holder = bounds.backend
    if real is OBJECT:
        terms = [bounds.array.astype(OBJECT)]
    elif holder is NUMPY and real is Number.float32:
        wide = distances.as_points(NUMPY, bounds.array, bounds.dtype, Number.float64)
        terms = list(narrow_terms(wide.rounded))
    else:
        point = distances.as_points(holder, bounds.array, bounds.dtype, real)
        terms = [term for term in point if term is not None]
    if bounds.mask is not None:  # nothing lies within a null
        terms[0] = np.where(bounds.mask, -math.inf, terms[0])
    shape = (call.operands[0].size,)
    return tuple(call.b.xp.broadcast_to(call.b.receive(term, holder), shape) for term in terms)
