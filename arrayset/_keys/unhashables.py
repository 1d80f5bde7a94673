"""Objects that a dict cannot hold, and that are therefore compared by `==`."""

from __future__ import annotations

from collections import UserList
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from .objects import is_nan

ABSENT = -1
_FIELD_DEPTH = 8  # a field that nests deeper may lead back to its owner

Entry = tuple[Any, int]  # a value and its code


class Buckets:
    """A dict for unhashable values: each is compared with the few that share its summary.

    A dataclass is summarised by its fields. One that any value fills with something that has no
    sure summary, such as a tensor, is ignored for all values.
    """

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._ignored = frozenset[str]()
        self._tables: dict[frozenset[str], dict[Any, list[Entry]]] = {}

    def get(self, value: Any) -> int:
        summary, ignored = _summary_without(value, self._ignored)
        return _find(self._table(ignored).get(summary, []), value)

    def setdefault(self, value: Any, code: int) -> int:
        summary, self._ignored = _summary_without(value, self._ignored)
        table = self._table(self._ignored)
        bucket = table.setdefault(summary, [])
        if (found := _find(bucket, value)) != ABSENT:
            return found
        self._tables = {self._ignored: table}
        bucket.append(entry := (value, code))
        self.entries.append(entry)
        return code

    def _table(self, ignored: frozenset[str]) -> dict[Any, list[Entry]]:
        if (table := self._tables.get(ignored)) is None:
            table = {}
            for entry in self.entries:
                table.setdefault(_summary_without(entry[0], ignored)[0], []).append(entry)
            self._tables[ignored] = table
        return table


def _find(bucket: list[Entry], value: Any) -> int:
    outcome: Any
    for other, code in bucket:
        if isinstance(value, np.ndarray) or isinstance(other, np.ndarray):
            outcome = np.array_equal(value, other)
        else:
            outcome = value is other or value == other
        if outcome is True or outcome is np.True_:
            return code
    return ABSENT


def _summary_without(value: Any, ignored: frozenset[str]) -> tuple[Any, frozenset[str]]:
    """The summary, and the fields that it leaves out: those given, and any that are unsure."""
    kind: Any = type(value)
    if not (names := _compared_fields(kind)):
        return _summary(value), ignored
    parts = []
    for name in names:
        if name not in ignored:
            try:
                parts.append(_sure_summary(getattr(value, name), _FIELD_DEPTH))
            except (TypeError, ValueError):
                ignored |= {name}
    return tuple(parts), ignored


def _sure_summary(value: Any, depth: int) -> Any:
    """Shared by all that `==` calls equal to the value; an error if there is no such thing."""
    kind: Any = type(value)
    if kind is int or kind is str:
        return value
    if not depth or (hasattr(value, "dtype") and not _hashes_as_it_compares(value)):
        raise TypeError
    if names := _compared_fields(kind):
        return tuple([_sure_summary(getattr(value, name), depth - 1) for name in names])
    if kind.__eq__ in (list.__eq__, tuple.__eq__):
        return tuple([_sure_summary(item, depth - 1) for item in value])
    if kind is dict:
        return frozenset((key, _sure_summary(item, depth - 1)) for key, item in value.items())
    hash(value := frozen(value))
    return value


def _hashes_as_it_compares(value: Any) -> bool:
    """A tensor hashes by identity, and np.float32(0.1) == 0.1 although their hashes differ."""
    is_exact = isinstance(value, np.generic) and value.dtype.kind in "biuSU"
    return is_exact or isinstance(value, float)


def _summary(value: Any) -> Any:
    """Hashable, and shared by equal containers. Their items compare as members of a set."""
    kind: Any = type(value)
    if kind is int or kind is str:
        return value
    if isinstance(value, (np.ndarray, np.void)):
        return _summary(value.tolist())
    if isinstance(value, (list, tuple, UserList)):
        return tuple(map(_summary, value))
    if isinstance(value, Mapping):
        return frozenset((key, _summary(item)) for key, item in value.items())
    if isinstance(value, Set):
        return frozenset(map(_summary, value))
    try:
        hash(value := frozen(value))
    except (TypeError, ValueError):
        return None
    return None if is_nan(value) else value


@lru_cache
def _compared_fields(kind: type[Any]) -> tuple[str, ...]:
    """Those of a dataclass whose `==` is the generated one."""
    source = getattr(getattr(kind.__eq__, "__code__", None), "co_filename", "")
    if "__eq__" not in vars(kind) or source != "<string>":
        return ()
    return tuple(f.name for f in fields(kind) if f.compare) if is_dataclass(kind) else ()


def frozen(value: Any) -> Any:
    """The hashable twin that a set or bytearray is equal to."""
    if isinstance(value, (set, bytearray)):
        return frozenset(value) if isinstance(value, set) else bytes(value)
    return value
