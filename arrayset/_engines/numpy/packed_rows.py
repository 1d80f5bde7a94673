"""Pack rows of words into one word, as digits, where the members' range allows it."""

from __future__ import annotations

from typing import NamedTuple

from ..._backends import NUMPY
from ..._core.probes.table import offsets
from ..._dtypes import Array
from ..._plan import host


class Digits(NamedTuple):
    """A numbering that gives only equal rows a member's word."""

    low: int
    radix: int  # the last digit stands for all words outside the members' range

    @classmethod
    def of(cls, members: Array) -> Digits | None:
        """None if the range is too wide."""
        for rows in (members[: host.ROWS_AT_A_GLANCE], members):
            low, high = NUMPY.bounds(rows)
            radix = high - low + 2
            if radix.bit_length() * members.shape[1] > 63:
                return None
        return cls(low, radix)

    def pack(self, rows: Array) -> Array:
        digits = NUMPY.clamp(offsets(NUMPY, rows, self.low), self.radix - 1)
        word = digits[:, 0] * self.radix
        for column in range(1, rows.shape[1] - 1):
            word += digits[:, column]
            word *= self.radix
        word += digits[:, -1]
        return word
