"""occurrence: how many equal elements stand before each."""

from __future__ import annotations

import math
from typing import Any

from .._core import Fields
from .._core.duplicated import keys_within_batches
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import Call, require_order
from .duplicated import CountRequest


def occurrence(request: CountRequest, x: Any) -> Array:
    require_order(x=x)
    call = Call({"x": x}, request.axis, request.batch_dims)
    call.flag_masked_parts()
    b = call.b
    (operand,) = call.operands
    engine = engine_for(b)
    batches = math.prod(operand.shape[: request.batch_dims])
    keys = keys_within_batches(engine, operand, equal_nan=request.equal_nan, batches=batches)
    groups = engine.number(keys, Fields(inverse=True))
    counts = engine.occurrences(groups.inverse, groups.first.shape[0])
    return call.remask(call.indices(b.reshape(counts, operand.shape)), operand)
