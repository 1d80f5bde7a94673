"""The positions of a take, checked against the number of values."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from .._backends import NUMPY
from .._dtypes import Array
from .._inputs import Call, Coded, Column, Operand
from .._keys import both, convert, either


class Positions(NamedTuple):
    """Flat positions on the working backend, in its index dtype. Each is in range, or is -1."""

    places: Array
    may_be_absent: bool  # False if there is surely no -1


def read_positions(call: Call, count: int) -> Positions:
    """Check the positions against `count` values. A null or a masked position counts as -1."""
    b = call.b
    operand, is_null = _integers(call.operands[0])
    holder = operand.backend
    places, is_exact = convert(holder, operand.flat(), operand.dtype, b.index)
    if is_null is not None:
        places = holder.replace(places, is_null, -1)
        is_exact = None if is_exact is None else is_exact | is_null
    if not operand.size:
        return Positions(b.receive(places, holder), may_be_absent=False)

    def flag_valid() -> Array:
        return both(is_exact, (places >= -1) & (places < count))

    if b.traced or b.capturing:
        places = b.receive(holder.where(flag_valid(), places, -1), holder)
        return Positions(places, may_be_absent=True)
    least, greatest = holder.bounds(places)
    if least < -1 or greatest >= count or (is_exact is not None and holder.any(~is_exact)):
        example = holder.take(operand.flat(), holder.first_true(~flag_valid()))[0]
        raise IndexError(
            f"positions holds {int(example)}, which is out of range for {count:,} values; "
            "a position counts from the front, and only -1 stands for no match"
        )
    return Positions(b.receive(places, holder), may_be_absent=least < 0)


def numbers_and_nulls(operand: Operand) -> tuple[Operand, Array]:
    """Split a column of numbers into plain ones and flags for its nulls. Other data has None."""
    x = operand.array
    if isinstance(x, Coded):
        x = x.without_codes()
    if isinstance(x, Column) and x.type.kind == "number":
        return replace(operand, array=x.values, dtype=NUMPY.dtype_of(x.values)), x.nulls
    return operand, None


def _integers(positions: Operand) -> tuple[Operand, Array]:
    """Return the positions as plain integers, with flat flags for the null and masked, if any."""
    positions, is_null = numbers_and_nulls(positions)
    if positions.mask is not None:
        is_null = either(is_null, positions.mask.reshape(-1))
    if positions.dtype.kind == "b":
        raise TypeError("positions must be integers, got bools; select by a mask with values[mask]")
    if positions.dtype.kind not in "iu" and not positions.untyped:
        got = "several columns" if positions.parts else f"dtype {positions.dtype}"
        raise TypeError(f"positions must be integers, got {got}; cast them, with -1 for no match")
    return positions, is_null
