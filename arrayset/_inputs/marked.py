"""NumPy arrays that remember what the container they came from said about their values."""

from __future__ import annotations

from typing import Any

import numpy as np

from .operand import NO_TRAITS, Traits


class Marked(np.ndarray[Any, Any]):
    """A NumPy array with traits.

    It is for chunks that travel through a graph, where only arrays can. It is never a result.
    """

    traits: Traits

    def __array_finalize__(self, source: Any) -> None:
        self.traits = source.traits if isinstance(source, Marked) else NO_TRAITS

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return marked, (np.asarray(self), self.traits)


def marked(array: Any, traits: Traits) -> Any:
    """Return a view of a NumPy array with more traits. Any other array is returned as it is."""
    if not traits or type(array) not in (np.ndarray, Marked):
        return array
    view = array.view(Marked)
    view.traits |= traits
    return view


class ListWithNulls(list[Any]):
    """Python's own values, which have been joined by the null of a column."""
