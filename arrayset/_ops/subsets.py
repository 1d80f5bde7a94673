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
    has_fewer_elements = upper_bound(elements.size) < upper_bound(members.size)
    if has_fewer_elements and prepared is None and not request.assume_sorted:
        elements, members = members, elements  # only the side that streams can stop early
        prepared = kept_indexes(a, call, request)
    elif prepared is None and not has_fewer_elements:
        prepared = kept_indexes(a, call, request)
        if prepared is not None:
            elements, members = members, elements
            request = replace(request, assume_sorted=False)  # which was said of `b`
    match = plan_match(call.b, elements, members, IS_PRESENT, request, prepared)
    return call.result(holds_for_none(call.b, match, elements))


def holds_for_none(b: Backend, match: Match, elements: Operand) -> Array:
    """Return a 0-d bool: whether a match answers False for all its unmasked elements."""
    if elements.mask is None:
        return ~engine_for(b).holds_for_any(match)
    return ~b.any(match.run() & b.receive(~elements.mask, elements.backend))
