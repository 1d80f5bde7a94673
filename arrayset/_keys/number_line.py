"""Two operands as real numbers on one number line."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._dtypes import Array, DType, Number
from .._inputs import Coded, Column, Operand
from .._inputs.times import as_numpy_times
from . import from_objects, instants, meaning, times
from .conversion import convert
from .masks import either

# Returns what a function builds of an operand, or what it built before under the same key.
Keep = Callable[[Hashable, Callable[[], Any]], Any]


def keep_nothing(key: Hashable, build: Callable[[], Any]) -> Any:
    return build()


def as_comparable_reals(
    first: Operand, second: Operand, keep: Keep = keep_nothing
) -> tuple[Operand, Operand, DType]:
    """Return both operands as flat real numbers with their nulls masked, and the unit of times.

    Times become counts of ticks of that unit, which is a NumPy dtype. For numbers it is None.
    What is made of `second` goes through `keep`.
    """
    first, first_zoned = _as_plain_array(first)
    second, second_zoned = keep("plain", partial(_as_plain_array, second))
    quantities = set()
    time_dtypes = []
    for operand, zoned in ((first, first_zoned), (second, second_zoned)):
        if operand.untyped:
            continue
        if operand.dtype.kind in "Mm":
            quantities.add((operand.dtype.kind, zoned))
            time_dtypes.append(operand.dtype)
        else:
            quantities.add(("numbers", zoned))
    if len(quantities) > 1:
        raise TypeError(
            f"{first.name} and {second.name} have no distance: both must be numbers, durations, "
            "naive times or times with a zone; convert one"
        )
    if not time_dtypes:
        return first, second, None
    unit = _common_unit(time_dtypes)
    return _as_ticks(first, unit), keep(("ticks", unit), partial(_as_ticks, second, unit)), unit


def _common_unit(dtypes: list[DType]) -> DType:
    try:
        if dtypes[0].kind == "M":  # months differ in length, so dates are counted in days at least
            return np.result_type(*dtypes, "M8[D]")
        return np.result_type(*dtypes)
    except (TypeError, OverflowError):
        raise TypeError(f"no unit holds both {dtypes[0]} and {dtypes[-1]}; cast to one") from None


def ticks_in(duration: Any, unit: DType) -> int:
    """Return how many whole ticks of `unit` fit in a duration."""
    time = instants.as_time(duration)
    tick = np.ones((), unit.str.replace("M8", "m8"))[()]
    if time is None or time.dtype.kind != "m" or _unit_name(time) == "generic":
        raise TypeError(f"atol must be a duration with a unit for times, got {duration!r}")
    time_in_months = _unit_name(time) in ("Y", "M")
    tick_in_months = _unit_name(tick) in ("Y", "M")
    if np.isnat(time) or time_in_months != tick_in_months:
        raise ValueError(f"atol={duration!r} has no length in ticks of {unit}; pass another")
    if time_in_months:
        return int(time // tick)
    return int(times.attoseconds(time) or 0) // int(times.attoseconds(tick) or 1)


def _unit_name(time: Any) -> str:
    return np.datetime_data(time.dtype)[0]


def _as_ticks(operand: Operand, unit: DType) -> Operand:
    """Return times as int64 counts of `unit`, with NaT masked."""
    array, exact = convert(NUMPY, operand.array, operand.dtype, unit)
    if exact is not None and not either(exact, operand.mask).all():
        raise ValueError(f"{operand.name} has a time that {unit} cannot hold; use a coarser unit")
    nats = np.isnat(array)
    mask = either(operand.mask, nats) if nats.any() else operand.mask
    return replace(operand, array=array.view(np.int64), dtype=Number.int64, mask=mask)


def _as_plain_array(operand: Operand) -> tuple[Operand, bool]:
    """Return the operand as a flat array of numbers or times, and whether those have a zone."""
    if operand.parts:
        raise _no_distance(operand, "several columns")
    if operand.dtype.kind not in "biufMmO":
        raise _no_distance(operand, operand.dtype)
    operand = operand.flattened()
    holds_objects = operand.dtype.kind == "O"

    x: Any = operand.array
    if isinstance(x, Coded):
        x = x.categories[x.codes]
    nulls = None
    zoned = False
    if isinstance(x, Column) and x.type.kind in ("number", "time", "instant"):
        nulls = x.nulls
        zoned = x.type.kind == "instant"
        if x.type.kind != "number":
            as_numpy_times(x.values if nulls is None else x.values[~nulls])  # raises for NaT
        x = x.values
    elif holds_objects:
        x, nulls, zoned = _from_objects(operand, meaning.as_read(x, frozenset({"nulls"})))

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
    return plain, zoned


def _from_objects(operand: Operand, x: np.ndarray) -> tuple[Array, Array, bool]:
    """Return objects in one dtype that holds them all, their nulls, and whether they have zones."""
    nulls = np.fromiter((value != value for value in x), bool, len(x))
    present = x[~nulls]
    zoned = len(present) > 0 and instants.is_aware(present[0])
    as_times = [instants.as_time(value, aware=zoned) for value in present]
    if _are_times_of_one_kind(as_times):
        unit = np.result_type(*{time.dtype for time in as_times})
        attempts = [from_objects.to_times(x, unit, aware=zoned)]
    else:
        widest = (Number.int64, Number.uint64, Number.float64)
        attempts = [from_objects.to_numbers(x, dtype) for dtype in widest]
    for values, exact in attempts:
        if (exact | nulls).all():
            return values, (nulls if nulls.any() else None), zoned
    raise _no_distance(operand, "objects that no one dtype of numbers or times holds")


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
