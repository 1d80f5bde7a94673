"""Few elements against many members."""

from __future__ import annotations

import threading
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, each_block, flat_positions
from ..._core import Match, Question
from ..._core.match import blocks_in_any_order
from ..._core.probes.common import or_missing
from ..._dtypes import Array
from ..._keys import Keys, Stream, both
from ..._plan import Kind
from ..._plan.host import expected_hits
from .flag_table import flag_table

if TYPE_CHECKING:
    from .engine import NumpyEngine

_REASON = "far fewer elements than test values, so the two swap roles: "


class SwappedMatch(Match):
    """The few elements are indexed, so that memory does not grow with the many members."""

    def __init__(
        self,
        engine: NumpyEngine,
        elements: Stream,
        members: Stream,
        question: Question,
        kind: Kind | None,
    ) -> None:
        self.engine = engine
        self.kind = kind
        self.keys = elements.read()
        only_flags = not question.positions  # so the members' order does not matter
        self.members = members.in_memory_order() if only_flags else members
        # Finds the members that match any element.
        self.screen = engine.index(
            self.keys, members.size, kind, positions=False, swapped=only_flags
        )
        plan = replace(self.screen.plan, reason=_REASON + self.screen.plan.reason)
        self.marks_table = only_flags and plan.kind == "table" and self.keys.words.ndim == 1
        if self.marks_table:  # which NumPy calls fill, whatever the engine
            plan = replace(plan, engine="numpy")
        super().__init__(elements, question, plan)

    def find(self, block: Block) -> Array:
        if self.marks_table:
            table = flag_table(self.members, *self.screen.bounds(), all_inside=False)
            return both(table.find(self.keys.words), self.keys.valid)
        first = self._first_matches()
        is_found = first < self.members.size
        return or_missing(NUMPY, is_found, first) if self.question.positions else is_found

    def _first_matches(self) -> Array:
        """Each element's first position among the members, else their count."""
        members = self.members
        screen = self.screen.build()
        # Equal elements share the slot of the first of them. The last slot is for -1.
        slots = self.engine.index(self.keys, expected_hits(members.size), self.kind, positions=True)
        slots.build()
        first = np.full(self.elements.size + 1, members.size, np.int64)
        lock = threading.Lock()

        def visit(block: Block) -> None:
            keys = members.read(block)
            hits = NUMPY.nonzero(screen.find(keys))
            if len(hits):
                hit_keys = Keys(NUMPY.take(keys.words, hits))
                hit_slots = slots.find(hit_keys).astype(np.intp, copy=False)
                positions = flat_positions(block, hits, members.shape)
                with lock:
                    np.minimum.at(first, hit_slots, positions)

        each_block(NUMPY, visit, blocks_in_any_order(members, members.block_size))
        return NUMPY.take(first, slots.find(self.keys))
