"""Tuples, lists, arrays and dicts as hashable values, so that they compare by what they hold."""

from __future__ import annotations

from collections import Counter, OrderedDict, UserList
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from operator import itemgetter
from typing import Any, Literal

import numpy as np

from .instants import Moment, as_moment, is_aware
from .objects import DICT, LIST, Entries, Frozen, as_python, is_nan, null_types
from .unhashables import hashable_twin

# Items of these types stand for themselves.
FINAL_TYPES = frozenset({str, bytes, int, bool, type(None), Frozen, Moment})
Container = Literal["tuple", "list", "array", "dict"]


@lru_cache
def container_of(cls: type[Any]) -> Container | None:
    """Return what kind of container a class is. One with an `==` of its own is none."""
    if issubclass(cls, np.ndarray):
        return "array"
    equals: Any = cls.__eq__
    if equals is tuple.__eq__:
        return "tuple"
    if equals is list.__eq__ or equals is UserList.__eq__:
        return "list"
    if any(equals is model.__eq__ for model in (dict, OrderedDict, Mapping)):
        return "dict"
    return None


class Freezer:
    """Makes `Frozen` values.

    With `typed_times`, times inside compare as they do in a typed column, where a date is its
    midnight. With `maps`, a list of pairs is a dict.
    """

    def __init__(self, *, typed_times: bool = False, maps: bool = False) -> None:
        self._typed_times = typed_times
        self._maps = maps
        self._null_types = null_types()

    def frozen(self, value: Any) -> Any:
        """Return a container as a `Frozen`, and anything else as it is."""
        cls: Any = type(value)
        container = None if cls in FINAL_TYPES else container_of(cls)
        if container is None:
            return value
        if container == "tuple":
            return Frozen(self.items(value))
        if container == "dict":
            return self.of_entries(
                list(zip(self.items(value), self.items(value.values()), strict=True))
            )
        if container == "array":
            if not value.ndim:
                return self.frozen(as_python(np.asarray(value)[()]))
            value = _as_list(value)
        if self._maps and all(type(item) is tuple and len(item) == 2 for item in value):
            return self.of_entries(self.items(value))
        return Frozen([LIST, *self.items(value)])

    def items(self, values: Iterable[Any]) -> list[Any]:
        """Return what stands for each of a container's items."""
        return [value if type(value) in FINAL_TYPES else self._item(value) for value in values]

    def _item(self, value: Any) -> Any:
        if type(value) is float:
            return value if value == value else None
        value = self.frozen(value)
        if type(value) is Frozen:
            return value
        if type(value) in self._null_types or is_nan(value):
            return None
        if self._typed_times or is_aware(value):
            value = as_moment(value)
        return hashable_twin(as_python(value))

    def of_entries(self, entries: list[Any]) -> Frozen:
        """Return the dict of these pairs, which are frozen already, whatever their order."""
        if not entries and self._maps:  # an empty list is a list of pairs too
            return Frozen([LIST])
        keys = list(map(itemgetter(0), entries))
        if all(isinstance(key, str) for key in keys) and len(set(keys)) == len(keys):
            return Frozen([DICT, *sorted(entries, key=itemgetter(0))])
        with suppress(TypeError):  # a value cannot be hashed
            return Frozen([DICT, Entries(Counter(entries).items())])
        return Frozen([DICT, dict(entries)])


def _as_list(array: np.ndarray) -> list[Any]:
    """Return the first axis of an array. `tolist` alone would turn some times into integers."""
    if array.dtype.kind not in "Mm":
        return array.tolist()
    if array.ndim > 1:
        return list(array)
    return [_as_python_time(time) for time in array]


def _as_python_time(time: Any) -> Any:
    """Return Python's object for one of NumPy's times, if there is one."""
    value = time.item()
    if type(value) is int and np.datetime_data(time.dtype) == ("ns", 1) and value % 1000 == 0:
        return time.astype(f"{time.dtype.kind}8[us]").item()
    return time if type(value) is int else value
