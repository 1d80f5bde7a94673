"""Two operands as real numbers on one number line.

Times, periods and decimals become integers that count one step. Numbers that no dtype holds
become Python's own, as `distances` describes.
"""

from __future__ import annotations

import datetime
import math
import numbers
from collections.abc import Callable, Hashable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from .._backends import NUMPY
from .._dtypes import OBJECT, Array, DType, Number, object_array
from .._inputs import NULLABLE, Coded, Column, Operand, wide
from .._inputs.containers import is_pandas
from .._inputs.times import as_numpy_times
from . import column_values, from_objects, instants, meaning, times
from .conversion import convert
from .masks import either
from .objects import as_python, is_nan

# The exact value of a decimal such as 1e999999999 would take minutes to make.
_LARGEST_EXPONENT = 1000
# A period's length, by the first part of the name of its frequency, where NumPy's name differs.
_PERIOD_UNITS = {"Q": "3M", "min": "m", "A": "Y", "H": "h", "T": "m", "S": "s", "B": None}
_COLUMN_KINDS = ("number", "time", "instant", "clock", "period", "decimal")

# Returns what a function builds of an operand, or what it built before under the same key.
Keep = Callable[[Hashable, Callable[[], Any]], Any]


def keep_nothing(key: Hashable, build: Callable[[], Any]) -> Any:
    return build()


class Line(NamedTuple):
    """What the numbers of an operand stand for."""

    kind: Literal["number", "naive", "zoned", "duration", "clock", "period"] = "number"
    tick: DType = None  # the NumPy dtype whose unit they count, unless they are plain numbers
    digits: int | None = None  # decimals are multiplied by ten to this power
    frequency: Any = None  # of periods
    is_known: bool = True  # False if no operand has a dtype or a value that tells


class Plain(NamedTuple):
    """A flat operand of real numbers or NumPy's times, with its nulls masked."""

    operand: Operand
    line: Line


def as_comparable_reals(
    first: Operand, second: Operand, keep: Keep = keep_nothing
) -> tuple[Operand, Operand, Line]:
    """Return both operands as flat real numbers with their nulls masked, and what those count.

    What is made of `second` goes through `keep`.
    """
    plain_first, plain_second = as_plain(first), keep("plain", partial(as_plain, second))
    first, second = plain_first.operand, plain_second.operand
    lines = [plain.line for plain in (plain_first, plain_second) if not plain.operand.untyped]
    if len({(line.kind, line.frequency) for line in lines}) > 1:
        raise TypeError(
            f"{first.name} and {second.name} have no distance: both must be numbers, durations, "
            "naive times, times with a zone, times of day or periods of one frequency; convert one"
        )
    if not lines:
        return first, second, Line(is_known=False)
    line = lines[0]
    if line.kind not in ("number", "period"):
        line = line._replace(tick=_common_unit([line.tick for line in lines]))
        return _as_ticks(first, line.tick), keep(line, partial(_as_ticks, second, line.tick)), line
    all_digits = [line.digits for line in lines if line.digits is not None]
    if not all_digits:
        return first, second, line

    digits = max(0, *all_digits)
    first = _as_scaled(plain_first, digits)
    second = keep(("scaled", digits), partial(_as_scaled, plain_second, digits))
    if OBJECT in (first.dtype, second.dtype):
        first = _as_objects(first)
        second = keep(("objects", digits), partial(_as_objects, second))
    return first, second, Line(digits=digits)


def _common_unit(dtypes: list[DType]) -> DType:
    try:
        if dtypes[0].kind == "M":  # months differ in length, so dates are counted in days at least
            return np.result_type(*dtypes, "M8[D]")
        return np.result_type(*dtypes)
    except (TypeError, OverflowError):
        raise TypeError(f"no unit holds both {dtypes[0]} and {dtypes[-1]}; cast to one") from None


def _as_ticks(operand: Operand, unit: DType) -> Operand:
    """Return times as int64 counts of `unit`, with NaT masked."""
    array, exact = convert(NUMPY, operand.array, operand.dtype, unit)
    if exact is not None and not either(exact, operand.mask).all():
        raise ValueError(f"{operand.name} has a time that {unit} cannot hold; use a coarser unit")
    ticks = array.view(np.int64)
    has_nat = ticks.min(initial=0) == Number.int64.min
    mask = either(operand.mask, np.isnat(array)) if has_nat else operand.mask
    return replace(operand, array=ticks, dtype=Number.int64, mask=mask)


def _as_scaled(plain: Plain, digits: int) -> Operand:
    """Multiply numbers so that they have so many `digits`: in int64 if it can, else as objects."""
    operand = plain.operand
    if operand.backend is not NUMPY:
        raise TypeError(
            f"{operand.name} is a {operand.backend.name} array, which has no decimals or wide "
            "integers; convert the other operand to floats"
        )
    factor = 10 ** (digits - (plain.line.digits or 0))
    mask = operand.mask
    if operand.dtype.kind != "O":
        integers, exact = convert(NUMPY, operand.array, operand.dtype, Number.int64)
        exact = np.ones(len(integers), bool) if exact is None else exact
        if factor != 1:
            exact &= integers > Number.int64.min
            integers = times.scale(integers, Fraction(factor), exact)
        if either(exact, mask).all():
            return replace(operand, array=integers, dtype=Number.int64)

    x, _ = convert(NUMPY, operand.array, operand.dtype, OBJECT)
    mask = either(mask, np.fromiter(map(is_nan, x), bool, len(x)))
    values = object_array(exact_number(value, factor) for value in np.where(mask, 0, x))
    integers, exact = from_objects.to_numbers(values, Number.int64)
    if exact.all():
        return replace(operand, array=integers, dtype=Number.int64, mask=mask)
    return replace(operand, array=values, dtype=OBJECT, mask=mask)


def is_real_number(value: Any) -> bool:
    """NumPy counts its durations among the integers."""
    return isinstance(value, (numbers.Real, Decimal)) and not isinstance(value, np.timedelta64)


def exact_number(value: Any, factor: int | Fraction = 1) -> Any:
    """Return a real number times a factor, as an int, a fraction or an infinity."""
    value = as_python(value)
    if isinstance(value, Decimal) and value and abs(value.adjusted()) > _LARGEST_EXPONENT:
        raise ValueError(f"{value} has an exponent beyond {_LARGEST_EXPONENT}; round it first")
    if value in (math.inf, -math.inf):
        return float(value)
    product = (value if type(value) is int else Fraction(*value.as_integer_ratio())) * factor
    return int(product) if product.denominator == 1 else product


def _as_objects(operand: Operand) -> Operand:
    return replace(operand, array=operand.array.astype(OBJECT, copy=False), dtype=OBJECT)


def as_plain(operand: Operand) -> Plain:
    """Take an operand out of its container. Raise if its values have no distance."""
    if operand.parts:
        raise _no_distance(operand, "several columns")
    if operand.dtype.kind not in "biufMmO":
        raise _no_distance(operand, operand.dtype)
    operand = operand.flattened()
    holds_objects = operand.dtype.kind == "O"

    x: Any = operand.array
    if isinstance(x, Coded):
        x = x.without_codes()
    if isinstance(x, Column) and x.type.kind in _COLUMN_KINDS:
        nulls = x.nulls
        x, line = _from_column(x)
    elif holds_objects:
        objects = meaning.as_read(x, NULLABLE)
        x, nulls, line = _from_objects(operand, objects)
    else:
        nulls, line = None, _line_of(operand.dtype)

    b = operand.backend
    x = b.in_native_order(x, b.dtype_of(x))
    # Objects without a single value say nothing of their kind, as an empty list does.
    says_nothing = holds_objects and (not operand.size or (nulls is not None and nulls.all()))
    plain = replace(
        operand,
        array=x,
        dtype=b.dtype_of(x),
        mask=either(operand.mask, nulls),
        untyped=operand.untyped or bool(says_nothing),
        find_result_dtype=None,
    )
    if says_nothing:
        return Plain(replace(plain, array=np.zeros(len(x), np.int64), dtype=Number.int64), Line())
    return Plain(plain, line)


def _line_of(dtype: DType) -> Line:
    if dtype.kind not in "Mm":
        return Line()
    return Line("naive" if dtype.kind == "M" else "duration", dtype)


def _line_of_periods(frequency: Any) -> Line:
    """Ordinals count the base of a frequency: hours, say, for periods of six."""
    name = frequency.rule_code.partition("-")[0].removesuffix("E")
    unit = _PERIOD_UNITS.get(name, name)
    return Line("period", None if unit is None else np.dtype(f"m8[{unit}]"), frequency=frequency)


def _from_column(x: Column) -> tuple[Array, Line]:
    values, kind = x.values, x.type.kind
    if kind == "number":
        return values, Line()
    if kind == "decimal":
        return values if values.ndim == 1 else wide.as_ints(values), Line(digits=x.type.scale)
    if kind == "period":
        return values, _line_of_periods(x.type.frequency.freq)
    as_numpy_times(values if x.nulls is None else values[~x.nulls])  # raises for NaT
    if kind == "time":
        return values, _line_of(values.dtype)
    return values, Line("zoned" if kind == "instant" else "clock", values.dtype)


def _from_objects(operand: Operand, x: np.ndarray) -> tuple[Array, Array, Line]:
    """Return objects in one dtype that holds them all, their nulls, and what they stand for."""
    nulls = either(np.fromiter(map(is_nan, x), bool, len(x)), operand.mask)
    present = x[~nulls]
    for values, exact, line in _readings(x, present):
        if (exact | nulls).all():
            return values, (nulls if nulls.any() else None), line
    if all(map(is_real_number, present)):
        decimals = (value for value in present if isinstance(value, Decimal) and value.is_finite())
        digits = max((-int(value.as_tuple().exponent) for value in decimals), default=0)
        digits = min(max(digits, 0), _LARGEST_EXPONENT)
        values = object_array(exact_number(value, 10**digits) for value in np.where(nulls, 0, x))
        return values, (nulls if nulls.any() else None), Line(digits=digits)
    raise _no_distance(operand, "objects that are not all numbers, or all times of one kind")


def _readings(x: np.ndarray, present: np.ndarray) -> list[tuple[Array, Array, Line]]:
    """Return the dtypes that may hold some objects: the values, where they are exact, the line."""
    first: Any = present[0] if len(present) else None
    if isinstance(first, datetime.time):
        tick = np.dtype("m8[us]")
        return [(*column_values.ticks_from_objects(x, "clock", tick), Line("clock", tick))]
    if is_pandas(first, "Period"):
        return [(*column_values.periods_from_objects(x, first), _line_of_periods(first.freq))]
    zoned = instants.is_aware(first)
    as_times = [instants.as_time(value, aware=zoned) for value in present]
    if _are_times_of_one_kind(as_times):
        unit = np.result_type(*{time.dtype for time in as_times})
        line = Line("zoned", unit) if zoned else _line_of(unit)
        return [(*from_objects.to_times(x, unit, aware=zoned), line)]
    widest = (Number.int64, Number.uint64, Number.float64)
    return [(*from_objects.to_numbers(x, dtype), Line()) for dtype in widest]


def _are_times_of_one_kind(values: list[Any]) -> bool:
    """Whether there are values, none is None, and they are all dates or all durations."""
    if not values:
        return False
    return all(time is not None and time.dtype.kind == values[0].dtype.kind for time in values)


def _no_distance(operand: Operand, what: Any) -> TypeError:
    return TypeError(
        f"nearest needs real numbers or times, but {operand.name} has {what}; "
        "convert it, or use index_of for exact matches"
    )
