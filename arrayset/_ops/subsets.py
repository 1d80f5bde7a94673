"""issubset and isdisjoint: membership with an early stop."""

from __future__ import annotations

from typing import Any

from .._backends import Backend, upper_bound
from .._core import (
    MatchRequest,
    Question,
)
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import Operand
from .lookup import read
from .matching import Cache, plan_match


def issubset(
    a: Any, b: Any, *, equal_nan: bool = False, axis: int | None = None, assume_sorted: bool = False
) -> Array:
    request = MatchRequest(equal_nan=equal_nan, assume_sorted=assume_sorted)
    call, cache = read({"a": a, "b": b}, request, axis)
    elements, members = call.operands
    return call.result(holds_for_none(call.b, elements, members, request, cache, absent=True))


def isdisjoint(
    a: Any, b: Any, *, equal_nan: bool = False, axis: int | None = None, assume_sorted: bool = False
) -> Array:
    request = MatchRequest(equal_nan=equal_nan, assume_sorted=assume_sorted)
    call, cache = read({"a": a, "b": b}, request, axis)
    elements, members = call.operands
    fewer = upper_bound(elements.size) < upper_bound(members.size)
    if fewer and cache is None and not assume_sorted:
        elements, members = members, elements  # only the side that streams can stop early
    return call.result(holds_for_none(call.b, elements, members, request, cache, absent=False))


def holds_for_none(
    b: Backend,
    elements: Operand,
    members: Operand,
    request: MatchRequest,
    cache: Cache | None,
    *,
    absent: bool,
) -> Array:
    """A 0-d bool: whether no element is `absent`, or else present. Masked ones do not count."""
    match = plan_match(b, elements, members, Question(invert=absent), request, cache)
    if elements.mask is None:
        return ~engine_for(b).holds_for_any(match)
    return ~b.any(match.run() & b.receive(~elements.mask, elements.backend))
