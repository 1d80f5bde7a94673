"""issubset and isdisjoint: membership with an early stop."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from .._backends import Backend, upper_bound
from .._blocks import Block, both, each
from .._core import Question
from .._dtypes import Array, Number
from .._inputs import Operand
from .lookup import read
from .matching import MatchRequest, plan_match


class _DecidedError(Exception):
    """Raised to drop the blocks that are left."""


def issubset(
    a: Any, b: Any, *, equal_nan: bool = False, axis: int | None = None, assume_sorted: bool = False
) -> Array:
    call, options = read(
        {"a": a, "b": b}, MatchRequest(equal_nan, assume_sorted=assume_sorted), axis
    )
    elements, members = call.operands
    return call.result(holds_for_none(call.b, elements, members, options, absent=True))


def isdisjoint(
    a: Any, b: Any, *, equal_nan: bool = False, axis: int | None = None, assume_sorted: bool = False
) -> Array:
    call, options = read(
        {"a": a, "b": b}, MatchRequest(equal_nan, assume_sorted=assume_sorted), axis
    )
    elements, members = call.operands
    fewer = upper_bound(elements.size) < upper_bound(members.size)
    if fewer and options.cache is None and not assume_sorted:
        elements, members = members, elements  # only the side that streams can stop early
    return call.result(holds_for_none(call.b, elements, members, options, absent=False))


def holds_for_none(
    b: Backend, elements: Operand, members: Operand, options: MatchRequest, *, absent: bool
) -> Array:
    """A 0-d bool: whether no element is `absent`, or else present. Masked ones do not count."""
    match = plan_match(b, elements, members, Question(invert=absent), options)
    if not b.host or elements.mask is not None:
        shown = None if elements.mask is None else ~elements.mask
        shown = shown if shown is None or elements.backend is b else b.from_host(shown)
        return ~b.any(both(match.run(), shown))

    def visit(block: Block) -> None:
        if b.any(match.answer(block)):
            raise _DecidedError

    with suppress(_DecidedError):
        each(b, visit, match.start())
        return b.full((), True, Number.bool)
    return b.full((), False, Number.bool)
