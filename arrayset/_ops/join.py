"""join."""

from __future__ import annotations

from typing import Any, get_args

from .._core import (
    How,
    MatchRequest,
)
from .._core.join import pairs, stretches
from .._core.membership import encode_both
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import require_order
from .lookup import read
from .results import check_size


def join(
    left: Any,
    right: Any,
    *,
    how: How = "inner",
    equal_nan: bool = False,
    axis: int | None = None,
    size: int | None = None,
) -> tuple[Array, Array]:
    check_how(how)
    require_order(left=left, right=right)
    request = MatchRequest(equal_nan=equal_nan)
    call, _ = read({"left": left, "right": right}, request, axis, whole=True)
    b, (elements, members) = call.b, call.operands
    check_size(b, size, "join")
    b.check_index(elements.size)
    b.check_index(2 * members.size)
    engine = engine_for(b)
    left_keys, right_keys = encode_both(engine, elements.flattened(), members.flattened(), request)
    in_left, in_right = pairs(engine, stretches(engine, left_keys, right_keys, how), size)
    return call.indices(in_left), call.indices(in_right)


def check_how(how: Any) -> None:
    if not isinstance(how, str) or how not in get_args(How):
        raise ValueError(
            f"how must be 'inner', 'left' or 'outer', got {how!r}; "
            "for a right join, swap the operands"
        )
