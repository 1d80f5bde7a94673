"""Combining masks that may be None, which saves a pass where nothing is marked."""

from __future__ import annotations

from .._dtypes import Array


def both(first: Array, second: Array) -> Array:
    """The conjunction of two masks, where None stands for all True."""
    if first is None:
        return second
    return first if second is None else first & second


def either(first: Array, second: Array) -> Array:
    """The disjunction of two masks, where None stands for all False."""
    if first is None:
        return second
    return first if second is None else first | second
