"""Pack keys of several words into one, as digits, where the members' range allows it."""

from __future__ import annotations

from .._backends import ScatterBackend
from .._dtypes import Array
from .common import Probe
from .table import offsets

_GLANCE = 64  # rows that usually show a range to be too wide


def packer(b: ScatterBackend, members: Array) -> Probe | None:
    """A function that gives only equal rows a member's word. None if the range is too wide."""
    width = members.shape[1]
    for rows in (members[:_GLANCE], members):
        low, high = b.bounds(rows)
        radix = high - low + 2  # the last digit stands for all words outside the range
        if radix.bit_length() * width > 63:
            return None

    def pack(rows: Array) -> Array:
        digits = b.clamp(offsets(b, rows, low), radix - 1)
        word = digits[:, 0] * radix
        for column in range(1, width - 1):
            word += digits[:, column]
            word *= radix
        word += digits[:, -1]
        return word

    return pack
