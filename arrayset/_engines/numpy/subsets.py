"""Stopping at the first block that decides a question."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, each_block
from ..._core import Match
from ..._dtypes import Array


class _DecidedError(Exception):
    """Raised to drop the blocks that are left."""


def holds_for_any(match: Match) -> Array:
    return any_block(match.answer, match.start())


def any_block(flags_of: Callable[[Block], Array], blocks: Sequence[Block]) -> Array:
    """A 0-d bool: whether the flags of any block hold a True."""

    def visit(block: Block) -> None:
        if NUMPY.any(flags_of(block)):
            raise _DecidedError

    try:
        each_block(NUMPY, visit, blocks)
    except _DecidedError:
        return np.array(True)
    return np.array(False)
