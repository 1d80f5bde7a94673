"""unique_consecutive: one element for each run of equal neighbours."""

from __future__ import annotations

from typing import Any

from .._core import Fields
from .._core.consecutive import run_heads
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import Call, require_order
from .requests import Request, request_class
from .results import Sizer, check_size, place_of_smallest


@request_class
class ConsecutiveRequest(Request):
    return_inverse: bool = False
    return_counts: bool = False
    equal_nan: bool = True
    size: int | None = None
    fill_value: Any = None


def unique_consecutive(request: ConsecutiveRequest, x: Any) -> tuple[Array, ...]:
    """Return the values, then whichever of the inverse and the counts were asked for."""
    require_order(x=x)
    call = Call({"x": x}, request.axis)
    call.flag_masked_parts()
    b = call.b
    (operand,) = call.operands
    check_size(b, request.size, "unique_consecutive")
    wanted = Fields(inverse=request.return_inverse, counts=request.return_counts)
    runs = run_heads(engine_for(b), operand, wanted, equal_nan=request.equal_nan)
    pads_with_smallest = request.size is not None and request.fill_value is None
    if pads_with_smallest and operand.size:
        runs.smallest = place_of_smallest(b, runs.chosen)

    sizer = Sizer(b, runs, request.size)
    results = [sizer.values(call, request.fill_value, request.axis)]
    if request.return_inverse:
        results.append(call.indices(b.reshape(runs.inverse, operand.shape)))
    if request.return_counts:
        results.append(call.indices(sizer.padded_with(runs.counts, 0)))
    return tuple(results)
