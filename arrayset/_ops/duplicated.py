"""duplicated and nunique."""

from __future__ import annotations

import math
from typing import Any

from .._core.duplicated import repeats
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import Call, require_order
from .._keys import ordering


def check_keep(keep: Any) -> None:
    if keep is not False and (not isinstance(keep, str) or keep not in ("first", "last")):
        raise ValueError(f"keep must be 'first', 'last' or False, got {keep!r}")


def duplicated(
    x: Any, *, keep: Any, equal_nan: bool, axis: int | None, batch_dims: int = 0
) -> Array:
    check_keep(keep)
    require_order(x=x)
    call = Call({"x": x}, axis, batch_dims)
    b, (operand,) = call.b, call.operands
    flags = repeats(
        engine_for(b),
        operand,
        keep,
        equal_nan=equal_nan,
        batches=math.prod(operand.shape[:batch_dims]),
    )
    return call.deliver(b.reshape(flags, operand.shape), operand, None)


def nunique(x: Any, *, equal_nan: bool, axis: int | None, batch_dims: int = 0) -> Array:
    call = Call({"x": x}, axis, batch_dims)
    b, (operand,) = call.b, call.operands
    engine = engine_for(b)
    stream = ordering(engine, operand, equal_nan=equal_nan, sorts=False).stream
    counts = engine.count_distinct(stream, operand.shape[:batch_dims])
    if "ragged" in operand.traits and operand.mask is not None:  # the padding is no value
        counts = counts - b.any(b.reshape(operand.mask, (*counts.shape, -1)), -1)
    return call.indices(counts)
