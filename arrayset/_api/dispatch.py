"""The door through which every public function calls its operation."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Concatenate, TypeVar

from .._backends import tracing
from .._backends.views import PLAIN_TYPES
from .._ops import PairRequest, Request
from .._threads import call_limited
from .base_lookup import BaseLookup, run_with_lookups
from .routes import count_if_otherwise_plain, run

Q = TypeVar("Q", bound=Request)
R = TypeVar("R")


@tracing.not_to_static
def dispatch(operation: Callable[Concatenate[Q, ...], R], request: Q, *operands: Any) -> R:
    """Call an operation of `_ops`, in the way that its operands need."""
    if tracing.is_compiling():
        return _route(operation, request, operands)
    # Small calls would notice all that follows this loop, and even a call of `all`.
    for data in operands:
        if type(data) not in PLAIN_TYPES:
            break
    else:
        return operation(request, *operands)
    library_count = count_if_otherwise_plain(operands)
    if library_count is not None:
        return call_limited(library_count, operation, request, *operands)
    return tracing.call_unwatched(_route, operation, request, operands)


def _route(operation: Callable[..., R], request: Request, operands: tuple[Any, ...]) -> R:
    if isinstance(request, PairRequest):
        for data in operands:
            if isinstance(data, BaseLookup):
                return run_with_lookups(operation, request, operands)
    return run(operation, request, operands)
