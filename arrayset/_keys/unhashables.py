"""Objects that a dict cannot hold, and that are therefore compared by `==`."""

from __future__ import annotations

from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from .objects import is_nan

ABSENT = -1


class Buckets:
    """A dict for unhashable values: each is compared with the few that share its summary."""

    def __init__(self) -> None:
        self.entries: dict[Any, list[tuple[Any, int]]] = {}

    def get(self, value: Any) -> int:
        return _find(self.entries.get(_summary(value), []), value)

    def setdefault(self, value: Any, code: int) -> int:
        bucket = self.entries.setdefault(_summary(value), [])
        if (found := _find(bucket, value)) != ABSENT:
            return found
        bucket.append((value, code))
        return code


def _find(bucket: list[tuple[Any, int]], value: Any) -> int:
    outcome: Any
    for other, code in bucket:
        if isinstance(value, np.ndarray) or isinstance(other, np.ndarray):
            outcome = np.array_equal(value, other)
        else:
            outcome = value is other or value == other
        if outcome is True or outcome is np.True_:
            return code
    return ABSENT


def _summary(value: Any) -> Any:
    """Hashable, and shared by equal values."""
    kind: Any = type(value)
    if kind is int or kind is str:
        return value
    if names := _compared_fields(kind):
        return tuple([_summary(getattr(value, name)) for name in names])
    if isinstance(value, (np.ndarray, np.void)):
        return _summary(value.tolist())
    if isinstance(value, (list, tuple)):
        return tuple(map(_summary, value))
    if isinstance(value, dict):
        return frozenset((key, _summary(item)) for key, item in value.items())
    if kind in (set, bytearray):
        return frozenset(value)
    return value if kind.__hash__ is not None and not is_nan(value) else None


@lru_cache
def _compared_fields(kind: type[Any]) -> tuple[str, ...]:
    """Those of an unhashable dataclass whose `==` is the generated one."""
    source = getattr(getattr(kind.__eq__, "__code__", None), "co_filename", "")
    if kind.__hash__ is not None or "__eq__" not in vars(kind) or source != "<string>":
        return ()
    return tuple(f.name for f in fields(kind) if f.compare) if is_dataclass(kind) else ()


def frozen(value: Any) -> Any:
    """The hashable twin that a set or bytearray is equal to."""
    if isinstance(value, (set, bytearray)):
        return frozenset(value) if isinstance(value, set) else bytes(value)
    return value
