"""join: the positions of every pair of equal elements."""

from __future__ import annotations

from typing import Any, get_args

from .._core import How
from .._core.join import pairs, stretches
from .._core.membership import encode_both
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import refuse_cells, require_order
from .lookup import KeyStore, read_pair
from .requests import PairRequest, request_class
from .results import check_size


@request_class
class JoinRequest(PairRequest):
    how: How = "inner"
    size: int | None = None


def join(request: JoinRequest, left: Any, right: Any) -> tuple[Array, Array]:
    _check_how(request.how)
    require_order(left=left, right=right)
    if request.axis is None:
        refuse_cells(
            "join", left=left, right=right.example if isinstance(right, KeyStore) else right
        )
    call, _ = read_pair({"left": left, "right": right}, request, needs_members=True)
    b = call.b
    elements, members = call.operands
    check_size(b, request.size, "join")
    b.check_index(elements.size)
    b.check_index(2 * members.size)
    engine = engine_for(b)
    left_keys, right_keys = encode_both(engine, elements.flattened(), members.flattened(), request)
    partners = stretches(engine, left_keys, right_keys, request.how)
    in_left, in_right = pairs(engine, partners, request.size)
    return call.indices(in_left), call.indices(in_right)


def _check_how(how: Any) -> None:
    if not isinstance(how, str) or how not in get_args(How):
        raise ValueError(
            f"how must be 'inner', 'left' or 'outer', got {how!r}; "
            "for a right join, swap the operands"
        )
