"""issubset and isdisjoint: membership with an early stop."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .._backends import Backend, upper_bound
from .._core import Match, Question
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import Operand
from .lookup import kept_indexes, read_pair
from .matching import plan_match
from .requests import PairRequest

IS_PRESENT = Question()
IS_ABSENT = Question(invert=True)


def issubset(request: PairRequest, a: Any, b: Any) -> Array:
    call, prepared = read_pair({"a": a, "b": b}, request)
    elements, members = call.operands
    match = plan_match(call.b, elements, members, IS_ABSENT, request, prepared)
    return call.result(holds_for_none(call.b, match, elements))


def isdisjoint(request: PairRequest, a: Any, b: Any) -> Array:
    call, prepared = read_pair({"a": a, "b": b}, request)
    elements, members = call.operands
    if prepared is None:  # the question is symmetric, so the sides may be swapped
        index_of_a = kept_indexes(a, call, request)
        if upper_bound(elements.size) < upper_bound(members.size):
            swaps = not request.assume_sorted  # only the side that streams can stop early
        else:
            swaps = index_of_a is not None
        if swaps:
            elements, members = members, elements
            prepared = index_of_a
            request = replace(request, assume_sorted=False)  # which was said of `b`
    match = plan_match(call.b, elements, members, IS_PRESENT, request, prepared)
    return call.result(holds_for_none(call.b, match, elements))


def holds_for_none(b: Backend, match: Match, elements: Operand) -> Array:
    """Return a 0-d bool: whether a match answers False for all its unmasked elements."""
    if elements.mask is None:
        return ~engine_for(b).holds_for_any(match)
    return ~b.any(match.run() & b.receive(~elements.mask, elements.backend))
