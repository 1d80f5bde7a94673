"""join: the positions of every pair of equal elements."""

from __future__ import annotations

from typing import Any, get_args

from .._core import How
from .._core.join import located_in_groups, pairs, stretches
from .._core.membership import encode_both
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import Call, Operand, refuse_cells, require_order
from .join_kinds import check_kinds
from .lookup import example_of, kept_indexes, read_pair
from .matching import IndexCache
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
        refuse_cells("join", left=example_of(left), right=example_of(right))
    call, _ = read_pair({"left": left, "right": right}, request, needs_members=True)
    b = call.b
    elements, members = call.operands
    check_size(b, request.size, "join")
    b.check_index(elements.size)
    b.check_index(2 * members.size)
    check_kinds(elements, members, example_of(left), example_of(right))
    elements = elements.flattened()
    members = members.flattened()

    left_cache = kept_indexes(left, call, request)
    gives_only_matches = request.how == "inner" and request.size is None
    if left_cache is not None and gives_only_matches and members.size < elements.size:
        # The few are located in the lookup, and the pairs are then put in the order of the left.
        in_right, in_left = _pairs(call, members, elements, request, left_cache)
        order = b.argsort(in_left)
        return call.indices(b.take(in_left, order)), call.indices(b.take(in_right, order))
    in_left, in_right = _pairs(call, elements, members, request, kept_indexes(right, call, request))
    return call.indices(in_left), call.indices(in_right)


def _pairs(
    call: Call, elements: Operand, members: Operand, request: JoinRequest, cache: IndexCache | None
) -> tuple[Array, Array]:
    """Return the positions of the pairs in two flat operands. `cache` is that of the members."""
    engine = engine_for(call.b)
    located = None
    if cache is not None and elements.size:
        located = cache.located_in_groups(call.b, elements, members, equal_nan=request.equal_nan)
    if located is None:
        located = located_in_groups(engine, *encode_both(engine, elements, members, request))
    found, groups = located
    return pairs(engine, stretches(engine, found, groups, request.how), request.size)


def _check_how(how: Any) -> None:
    if not isinstance(how, str) or how not in get_args(How):
        raise ValueError(
            f"how must be 'inner', 'left' or 'outer', got {how!r}; "
            "for a right join, swap the operands"
        )
