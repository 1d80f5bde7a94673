"""A table of flags, filled from a stream on threads."""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, each_block
from ..._core.match import blocks_in_any_order
from ..._core.probes.table import Table, offsets
from ..._dtypes import Number
from ..._keys import Stream
from ..._plan.host import marks_privately


def flag_table(members: Stream, low: int, high: int, *, all_inside: bool) -> Table:
    """Flag the members from `low` to `high`. Others are ignored; `all_inside` promises none."""
    table = Table(NUMPY, low, high, False, Number.bool)
    blocks = blocks_in_any_order(members, members.block_size)
    is_private = members.size > members.block_size and marks_privately(high - low)

    def mark(block: Block) -> None:
        if is_private and table.entries[:-1].all():  # nothing is left to learn
            return
        words, valid = members.read(block)
        if valid is not None:
            words = NUMPY.compress(words, valid)
        slots = offsets(NUMPY, words, low) if all_inside else table.slots(words)
        if is_private:
            flags = np.zeros_like(table.entries)
            flags[slots] = True
            slots = np.flatnonzero(flags)
        table.entries[slots] = True

    each_block(NUMPY, mark, blocks)
    table.entries[-1] = False  # it stands for all that lie outside
    return table
