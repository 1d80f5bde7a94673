"""An index that may look at its members: it drops those that are not valid."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..._core import Index
from ..._core.probes.common import Probe
from ..._dtypes import Array
from ..._keys import Keys, Stream
from ..._plan import Facts, Kind
from .flag_table import flag_table

if TYPE_CHECKING:
    from .engine import NumpyEngine


class HostIndex(Index):
    engine: NumpyEngine

    def __init__(
        self,
        engine: NumpyEngine,
        members: Keys,
        elements: int,
        kind: Kind | None,
        *,
        positions: bool,
        swapped: bool = False,
    ) -> None:
        self.swapped = swapped
        super().__init__(engine, members, elements, kind, positions=positions)

    def find(self, keys: Keys) -> Array:
        self.engine.words_matched += keys.words.size
        return super().find(keys)

    def _remove_invalid(self, valid: Array) -> None:
        self.labels = np.flatnonzero(valid)
        self.words = self.b.take(self.words, self.labels)

    def _facts(self) -> Facts:
        word_bits = 8 * self.words.itemsize
        return Facts(
            "host", self.elements, len(self.words), word_bits, self.positions, self.swapped
        )

    def _build_probe(self, *, all_present: bool) -> Probe:
        self.engine.words_matched += len(self.words)
        if self.plan.kind == "table" and not self.positions:
            members = Stream.of(self.b, Keys(self.words))
            return flag_table(members, *self.bounds(), all_inside=True)
        return super()._build_probe(all_present=all_present)
