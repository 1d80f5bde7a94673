"""Arrays and lists that remember the logical type of the container they came from."""

from __future__ import annotations

from typing import Any

import numpy as np

from .logical_type import PLAIN, LogicalType, common_type, type_of_dtype


class Marked(np.ndarray[Any, Any]):
    """A NumPy array with a logical type.

    It is for chunks that travel through a graph, where only arrays can, and for the keys of
    lookups. It is never a result.
    """

    type: LogicalType

    def __array_finalize__(self, source: Any) -> None:
        self.type = source.type if isinstance(source, Marked) else PLAIN

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return marked, (np.asarray(self), self.type)

    @property
    def unit(self) -> Any:
        return self.type.unit


class ListWithNulls(list[Any]):
    """Python's own values, which have been joined by the null of a column."""


def marked(array: Any, logical_type: LogicalType) -> Any:
    """Return a view of a NumPy array with a type, which adds to any rules that it had.

    An array that needs no mark, or can take none, is returned as it is.
    """
    if type(array) not in (np.ndarray, Marked):
        return array
    own = type_in(array)
    logical_type = logical_type.beside(own)
    if logical_type == own and logical_type.unit is None:
        return array
    view = array.view(Marked)
    view.type = logical_type
    return view


def marked_like(array: Any, *sources: Any) -> Any:
    """Give values that were made from some arrays the meaning that those had."""
    common = common_type(*map(type_in, sources))
    return array if common is PLAIN else marked(array, common)


def type_in(array: Any) -> LogicalType:
    """Return the type of an array of any library, which a mark may give."""
    if not isinstance(array, np.ndarray):
        return PLAIN
    of_dtype = type_of_dtype(array.dtype)
    if not isinstance(array, Marked):
        return of_dtype
    return array.type if of_dtype is PLAIN else array.type.beside(of_dtype)
