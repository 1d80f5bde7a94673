"""Runs of equal neighbours: unique_consecutive, and the distinct elements of a sorted operand."""

from __future__ import annotations

from typing import Any

from .._core import (
    DistinctRequest,
    Fields,
)
from .._core.consecutive import run_heads
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import Call, require_order
from .results import Sizer, check_size


def unique_consecutive(
    x: Any,
    *,
    inverse: bool = False,
    counts: bool = False,
    axis: int | None = None,
    equal_nan: bool = True,
    size: int | None = None,
    fill_value: Any = None,
) -> tuple[Array, ...]:
    require_order(x=x)
    call = Call({"x": x}, axis)
    b, (operand,) = call.b, call.operands
    check_size(b, size, "unique_consecutive")
    engine = engine_for(b)
    found = run_heads(engine, operand, Fields(inverse=inverse, counts=counts), equal_nan=equal_nan)
    if size is not None and fill_value is None and operand.size:
        smallest = engine.distinct(
            found.chosen, DistinctRequest(equal_nan=True, wanted=Fields(first=True))
        )
        found.smallest = smallest.first[:1]
    sized = Sizer(b, found, size)
    fields = [b.reshape(found.inverse, operand.shape)] if inverse else []
    fields += [sized.padded_with(found.counts, 0)] if counts else []
    return sized.values(call, fill_value, axis), *map(call.indices, fields)
