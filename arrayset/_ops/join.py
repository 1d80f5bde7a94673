"""join: the positions of every pair of equal elements."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, get_args

from .._core import How
from .._core.join import Stretches, located_in_groups, stretches, with_unmatched_right
from .._core.membership import encode_both
from .._core.sorted_keys import equal_stretches
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import Call, Operand, refuse_cells, require_order
from .join_kinds import check_kinds
from .lookup import example_of, kept_indexes, read_pair
from .matching import IndexCache, plan_match
from .requests import PairRequest, request_class
from .results import check_size
from .sorted_index import SortedIndex
from .subsets import IS_ABSENT


@request_class
class JoinRequest(PairRequest):
    how: How = "inner"
    size: int | None = None
    untyped_columns: tuple[int, ...] | None = None  # given as objects, which no Dask chunk shows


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
    untyped = request.untyped_columns or ()
    check_kinds(elements, members, example_of(left), example_of(right), untyped)
    left_cache = kept_indexes(left, call, request)
    right_cache = kept_indexes(right, call, request)
    in_left, in_right = _pairs(
        call, elements.flattened(), members.flattened(), request, left_cache, right_cache
    )
    return call.indices(in_left), call.indices(in_right)


def _pairs(
    call: Call,
    left: Operand,
    right: Operand,
    request: JoinRequest,
    left_cache: IndexCache | SortedIndex | None,
    right_cache: IndexCache | SortedIndex | None,
) -> tuple[Array, Array]:
    """Pair flat operands, by the way that makes most of what lookups keep of them."""
    b = call.b
    engine = engine_for(b)
    gives_only_matches = request.how == "inner" and request.size is None
    if left_cache is not None and gives_only_matches and right.size < left.size:
        # The few are located in the lookup, and the pairs are then put in the order of the left.
        rows = _stretches(call, right, left, request, left_cache)
        in_right, in_left = engine.pairs(rows, size=None)
        order = b.argsort(in_left)
        return b.take(in_left, order), b.take(in_right, order)
    has_sorted_side = isinstance(left_cache, SortedIndex) or isinstance(right_cache, SortedIndex)
    if has_sorted_side and request.how == "outer":
        rows = _stretches(call, left, right, replace(request, how="left"), right_cache)
        is_unmatched = plan_match(b, right, left, IS_ABSENT, request, left_cache).run()
        rows = with_unmatched_right(b, rows, is_unmatched)
    else:
        rows = _stretches(call, left, right, request, right_cache)
    return engine.pairs(rows, request.size)


def _stretches(
    call: Call,
    elements: Operand,
    members: Operand,
    request: JoinRequest,
    cache: IndexCache | SortedIndex | None,
) -> Stretches:
    """Find the partners of each element. The operands are flat, and `cache` is the members'."""
    engine = engine_for(call.b)
    located = None
    if isinstance(cache, SortedIndex):
        sides = cache.beside(elements, members, equal_nan=request.equal_nan)
        if sides is not None:
            left, right = sides
            return equal_stretches(call.b, left.read(), right, keep_unmatched=request.how == "left")
    elif cache is not None and elements.size:
        located = cache.located_in_groups(call.b, elements, members, equal_nan=request.equal_nan)
    if located is None:
        located = located_in_groups(engine, *encode_both(engine, elements, members, request))
    found, groups = located
    return stretches(engine, found, groups, request.how)


def _check_how(how: Any) -> None:
    if isinstance(how, str) and how in ("anti", "semi"):
        option = ", invert=True" if how == "anti" else ""
        raise ValueError(
            f"how={how!r} needs no pairs: isin(left, right{option}) flags the rows to keep; "
            "see the recipe 'Anti-joins and semi-joins' in the manual"
        )
    if not isinstance(how, str) or how not in get_args(How):
        raise ValueError(
            f"how must be 'inner', 'left' or 'outer', got {how!r}; "
            "for a right join, swap the operands"
        )
