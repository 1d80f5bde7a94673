"""Objects that a dict cannot hold, and that are therefore compared by `==`."""

from __future__ import annotations

from collections import UserList
from collections.abc import KeysView, Mapping, Set
from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from .objects import Frozen, is_nan

ABSENT = -1  # the code of a value that is not known
_FIELD_DEPTH = 8  # a field that nests deeper may lead back to its owner

Entry = tuple[Any, int]  # a value and its code
Table = dict[Any, list[Entry]]  # the entries that share each summary


class Buckets:
    """A dict for unhashable values: each is compared with the few that share its summary.

    A summary is something hashable that equal values share. That of a dataclass is made of its
    fields. If any value fills a field with something that has no sure summary, such as a tensor,
    that field is ignored for all values.
    """

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._ignored = frozenset[str]()  # names of fields
        self._tables: dict[frozenset[str], Table] = {}  # by the fields that they ignore

    def get(self, value: Any) -> int:
        """Return the code of the entry that equals the value, or ABSENT."""
        summary, ignored = _summary_without(value, self._ignored)
        bucket = self._table_without(ignored).get(summary, [])
        return _find(bucket, value)

    def setdefault(self, value: Any, code: int) -> int:
        """Return the code of the entry that equals the value, adding one if there is none."""
        summary, self._ignored = _summary_without(value, self._ignored)
        table = self._table_without(self._ignored)
        bucket = table.setdefault(summary, [])
        known_code = _find(bucket, value)
        if known_code != ABSENT:
            return known_code
        self._tables = {self._ignored: table}  # the other tables would lack the new entry
        entry = (value, code)
        bucket.append(entry)
        self.entries.append(entry)
        return code

    def _table_without(self, ignored: frozenset[str]) -> Table:
        """Return the table whose summaries leave out these fields, building it if need be."""
        table = self._tables.get(ignored)
        if table is None:
            table = {}
            for value, code in self.entries:
                summary, _ = _summary_without(value, ignored)
                table.setdefault(summary, []).append((value, code))
            self._tables[ignored] = table
        return table


def _find(bucket: list[Entry], value: Any) -> int:
    for other, code in bucket:
        outcome = value is other or value == other
        cls: Any = type(value)
        if _compared_fields(cls):
            # From Python 3.13, a dataclass's == returns what its last field's == does.
            outcome = bool(outcome)
        if outcome is True or outcome is np.True_:  # `==` may give something that is no bool
            return code
    return ABSENT


def _summary_without(value: Any, ignored: frozenset[str]) -> tuple[Any, frozenset[str]]:
    """Return the summary, and the fields left out of it: those given, and any that are unsure."""
    cls: Any = type(value)
    if cls is Frozen or cls is tuple:
        return _summary_of_items(value, ignored)
    names = _compared_fields(cls)
    if not names:
        return _container_summary(value), ignored
    summaries = []
    for name in names:
        if name not in ignored:
            try:
                summaries.append(_field_summary(getattr(value, name), _FIELD_DEPTH))
            except (TypeError, ValueError):
                ignored |= {name}
    return tuple(summaries), ignored


def _summary_of_items(items: Any, ignored: frozenset[str]) -> tuple[Any, frozenset[str]]:
    """Do what `_summary_without` does for a tuple, whose dataclasses all ignore the same fields."""
    while True:
        summaries = [_summary_without(item, ignored) for item in items]
        all_ignored = ignored.union(*(more for _, more in summaries))
        if all_ignored == ignored:
            return tuple([summary for summary, _ in summaries]), ignored
        ignored = all_ignored


def _field_summary(value: Any, depth_left: int) -> Any:
    """Return a summary shared by all that `==` calls equal to the value. Raise if none is sure."""
    cls: Any = type(value)
    if cls is int or cls is str:
        return value
    if depth_left == 0:
        raise TypeError
    if hasattr(value, "dtype") and not _hashes_as_it_compares(value):
        raise TypeError

    depth_left -= 1
    names = _compared_fields(cls)
    if names:
        return tuple([_field_summary(getattr(value, name), depth_left) for name in names])
    if cls.__eq__ in (list.__eq__, tuple.__eq__):
        return tuple([_field_summary(item, depth_left) for item in value])
    if cls is dict:
        return frozenset((key, _field_summary(item, depth_left)) for key, item in value.items())
    value = hashable_twin(value)
    hash(value)  # raises if it has none
    return value


def _hashes_as_it_compares(value: Any) -> bool:
    """Whether a value that has a dtype shares its hash with all that equal it.

    A tensor hashes by identity, and np.float32(0.1) == 0.1 although their hashes differ.
    """
    is_exact = isinstance(value, np.generic) and value.dtype.kind in "biuSU"
    return is_exact or isinstance(value, float)


def _container_summary(value: Any) -> Any:
    """Return a summary shared by equal containers, whose items compare as members of a set.

    NaNs, and items that cannot be hashed, all have the summary None.
    """
    cls: Any = type(value)
    if cls is int or cls is str:
        return value
    if isinstance(value, (np.ndarray, np.void)):
        return _container_summary(value.tolist())
    if isinstance(value, (list, tuple, UserList)):
        return tuple(map(_container_summary, value))
    if isinstance(value, Mapping):
        return frozenset((key, _container_summary(item)) for key, item in value.items())
    if isinstance(value, Set):
        return frozenset(map(_container_summary, value))
    try:
        value = hashable_twin(value)
        hash(value)
    except (TypeError, ValueError):
        return None
    return None if is_nan(value) else value


@lru_cache
def _compared_fields(cls: type[Any]) -> tuple[str, ...]:
    """Return the fields that a dataclass's generated `==` compares. Other classes have none."""
    eq_code = getattr(cls.__eq__, "__code__", None)
    # A generated method was compiled from a string, not from a file.
    is_generated = "__eq__" in vars(cls) and getattr(eq_code, "co_filename", "") == "<string>"
    if not (is_generated and is_dataclass(cls)):
        return ()
    return tuple(field.name for field in fields(cls) if field.compare)


def hashable_twin(value: Any) -> Any:
    """Return the frozenset or bytes that a set or buffer equals; anything else as it is."""
    if isinstance(value, (set, KeysView)):
        return frozenset(value)
    if isinstance(value, bytearray) or (isinstance(value, memoryview) and value.format == "B"):
        return bytes(value)
    return value
