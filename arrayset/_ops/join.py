"""join."""

from __future__ import annotations

from typing import Any, get_args

from .._core import How, pairs, stretches
from .._dtypes import Array
from .._inputs import require_order
from .lookup import read
from .matching import MatchRequest, encoded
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
    call, options = read({"left": left, "right": right}, MatchRequest(equal_nan), axis, whole=True)
    b, (elements, members) = call.b, call.operands
    check_size(b, size, "join")
    b.check_index(elements.size)
    b.check_index(2 * members.size)
    own, sets, _ = encoded(b, elements.flattened(), members.flattened(), options, by_value=False)
    in_left, in_right = pairs(b, stretches(own, sets, how), size)
    return call.indices(in_left), call.indices(in_right)


def check_how(how: Any) -> None:
    if not isinstance(how, str) or how not in get_args(How):
        raise ValueError(
            f"how must be 'inner', 'left' or 'outer', got {how!r}; "
            "for a right join, swap the operands"
        )
