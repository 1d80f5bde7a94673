"""A table that grows, whose work counts towards loading the compiled one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..._core.probes.open_table import OpenTable
from ..._dtypes import Array
from ..._plan.compiled import WORDS_PER_GROUPED_KEY

if TYPE_CHECKING:
    from .engine import NumpyEngine


class HostOpenTable(OpenTable):
    def __init__(self, engine: NumpyEngine, like: Array, encode: Callable[[Array], Array]) -> None:
        super().__init__(engine.b, like, encode)
        self.engine = engine

    def find(self, words: Array) -> Array:
        self.engine.words_matched += WORDS_PER_GROUPED_KEY * words.size
        return super().find(words)

    def add_into(self, values: Array, positions: Array) -> Array:
        self.engine.words_matched += WORDS_PER_GROUPED_KEY * values.size
        return super().add_into(values, positions)
