"""Arguments that many calls share, such as the keys of a lookup, and what was read of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from .composite import split_columns
from .reading import ReadArgument

R = TypeVar("R")


class CachedArgument:
    """An argument of many calls, which is read once for each way that it is needed."""

    def __init__(self, data: Any) -> None:
        self.data = data
        self.results: dict[tuple[Any, ...], Any] = {}  # by the function and its options


def data_of(argument: Any) -> Any:
    """Return the data that the user passed, whether or not it is cached."""
    return argument.data if isinstance(argument, CachedArgument) else argument


def call_once(function: Callable[..., R], name: str, argument: Any, **options: Any) -> R:
    """Return `function(name, data, **options)`. A cached argument keeps it, whatever the name."""
    if not isinstance(argument, CachedArgument):
        return function(name, argument, **options)
    key = (function, *options.values())
    if key not in argument.results:
        argument.results[key] = function(name, argument.data, **options)
    return argument.results[key]


def read_once(
    read: Callable[..., ReadArgument], name: str, argument: Any, **options: Any
) -> ReadArgument:
    """Read an argument as `call_once` would, under the name that it has in this call."""
    if not isinstance(argument, CachedArgument):
        return read(name, argument, **options)
    key = (name, read, *options.values())
    if key not in argument.results:
        argument.results[key] = _renamed(call_once(read, name, argument, **options), name)
    return argument.results[key]


def split_once(name: str, argument: Any, count: int, fields: tuple[str, ...] | None) -> list[Any]:
    """Split an argument into columns. Those of a cached argument are cached in their turn."""
    if not isinstance(argument, CachedArgument):
        return split_columns(name, argument, count, fields)
    return call_once(_cached_columns, name, argument, count=count, fields=fields)


def _cached_columns(
    name: str, data: Any, count: int, fields: tuple[str, ...] | None
) -> list[CachedArgument]:
    return [CachedArgument(column) for column in split_columns(name, data, count, fields)]


def _renamed(found: ReadArgument, name: str) -> ReadArgument:
    units = tuple(unit._replace(name=name) for unit in found.units)
    operand = replace(found.operand, name=name)
    if operand.find_result_dtype is not None:  # it takes a pass over the values
        operand.find_result_dtype = cache(operand.find_result_dtype)
    return found._replace(operand=operand, units=units)
