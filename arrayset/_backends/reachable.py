"""Finding the arrays that an index or a table is made of."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from functools import cache
from typing import Any

from .._dtypes import Array, Number
from .base import Backend


def reachable_arrays(root: Any, array_type: type) -> Iterator[Array]:
    """Yield the arrays in `root`, at any depth of tuples, lists, dicts and our own objects."""
    pending = [root]
    seen: set[int] = set()
    while pending:
        item = pending.pop()
        kind: Any = type(item)
        if issubclass(kind, array_type):
            yield item
        elif _may_hold_arrays(kind) and id(item) not in seen:
            seen.add(id(item))
            pending += gc.get_referents(item)  # items, attributes and slots alike


@cache
def _may_hold_arrays(kind: type) -> bool:
    is_ours = kind.__module__.startswith("arrayset.") and not issubclass(kind, (Backend, Number))
    return is_ours or kind in (tuple, list, dict)
