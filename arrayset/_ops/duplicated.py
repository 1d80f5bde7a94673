"""duplicated and nunique: which elements repeat another, and how many do not."""

from __future__ import annotations

import math
from typing import Any, Literal

from .._core import DistinctRequest
from .._core.duplicated import repeats
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import Call, refuse_cells, require_order
from .._keys import ordering
from .requests import Request, request_class
from .stored import distinct_by_tiles, is_on_disk


@request_class
class CountRequest(Request):
    equal_nan: bool = True
    batch_dims: int = 0


@request_class
class DuplicatedRequest(CountRequest):
    keep: Literal["first", "last", False] = "first"


def duplicated(request: DuplicatedRequest, x: Any) -> Array:
    _check_keep(request.keep)
    require_order(x=x)
    if request.axis is None and request.batch_dims == 0:
        refuse_cells("duplicated", x=x)
    call = Call({"x": x}, request.axis, request.batch_dims)
    call.flag_masked_parts()
    b = call.b
    (operand,) = call.operands
    batches = math.prod(operand.shape[: request.batch_dims])
    flags = repeats(
        engine_for(b), operand, request.keep, equal_nan=request.equal_nan, batches=batches
    )
    return call.deliver(b.reshape(flags, operand.shape), operand, out=None)


def _check_keep(keep: Any) -> None:
    is_named = isinstance(keep, str) and keep in ("first", "last")
    if not is_named and keep is not False:
        raise ValueError(f"keep must be 'first', 'last' or False, got {keep!r}")


def nunique(request: CountRequest, x: Any) -> Array:
    call = Call({"x": x}, request.axis, request.batch_dims)
    call.flag_masked_parts()
    b = call.b
    (operand,) = call.operands
    engine = engine_for(b)
    if is_on_disk(operand) and not request.batch_dims:
        operand = distinct_by_tiles(
            engine, operand, DistinctRequest(equal_nan=request.equal_nan)
        ).chosen
    stream = ordering(engine, operand, equal_nan=request.equal_nan, sorts=False).stream
    counts = engine.count_distinct(stream, operand.shape[: request.batch_dims])
    if operand.is_ragged and operand.mask is not None:
        # The padding of a short batch was counted as one more value.
        is_padded = b.any(b.reshape(operand.mask, (*counts.shape, -1)), axis=-1)
        counts = counts - is_padded
    return call.indices(counts)
