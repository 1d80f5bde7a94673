"""What the compiled probes share."""

from __future__ import annotations

import secrets
from typing import Any, NamedTuple

import numpy as np

from ..._core.probes.common import Probe
from ..._dtypes import Array


class Dtypes(NamedTuple):
    """The dtypes for which a probe's loops are compiled."""

    words: np.dtype[Any]
    positions: np.dtype[Any] | None  # None for flags


class CompiledProbe(Probe):
    """Making one loads its loops, which may fail. `build` then gives it its members."""

    def __init__(self, dtypes: Dtypes) -> None:
        self.dtypes = dtypes

    def build(self, members: Array) -> bool:
        """Take contiguous members. False if no table for them was found."""
        raise NotImplementedError

    def find_into(self, words: Array, out: Array) -> None:
        """As `find`, from contiguous words into a contiguous array of their length."""
        raise NotImplementedError

    def find(self, words: Array) -> Array:
        out = np.empty(len(words), bool if self.dtypes.positions is None else np.int64)
        self.find_into(contiguous(words), out)
        return out


def contiguous(words: Array) -> Array:
    """The words as a loop needs them: contiguous, and aligned."""
    return words if words.flags.c_contiguous and words.flags.aligned else words.copy()


def random_multiplier() -> int:
    """An odd 64-bit number that nobody can know, so that no keys can be chosen to collide."""
    return secrets.randbits(64) | 1
