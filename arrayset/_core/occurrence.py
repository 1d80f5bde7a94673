"""How many equal elements stand before each: its place within its group."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._dtypes import Array

if TYPE_CHECKING:
    from .engine import Engine


def occurrences(engine: Engine, codes: Array, count: int) -> Array:
    """Order the elements by group, and see how far each then lies from its group's beginning."""
    b = engine.b
    order, begins = engine.order_by_group(codes, count)
    places = b.unpermute(b.arange(codes.shape[0]), order)
    return places - b.take(begins, codes)
