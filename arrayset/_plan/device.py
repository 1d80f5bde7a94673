"""Matching on a GPU, planned by bytes moved and launches.

These are estimates for a card that moves 3 TB/s: no GPU has measured them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

# Below this many elements, nothing repays stalling the stream to read a value back.
READ_BACK_ELEMENTS = 1_000_000
# A Lookup is built once, so its tables are planned as for this many elements.
EXPECTED_ELEMENTS = 1 << 30
# Every hash level costs read-backs. Three leave about 1% of the members to be searched.
HASH_ATTEMPTS = 3

_LAUNCH_BYTES = 30_000_000  # what the card moves in the 10 microseconds of a launch from Python
_SECTOR_BYTES = 32  # what a random read moves
_TABLE_LAUNCHES, _HASH_LAUNCHES = 15, 70  # a read-back counts as three
_HASH_BYTES_PER_MEMBER = 200  # beyond what a sort moves


def fused_compares(elements: int, members: int, capturing: bool) -> bool:
    """Whether a loop over the members beats sorting them, which takes several launches."""
    return members <= 16 or (members <= 1024 and (capturing or elements * members <= 1 << 26))


def unfused_compares(elements: int, members: int, positions: bool) -> bool:
    """Every member is a pass of its own, unless a matrix of all pairs is small."""
    return not positions and (members == 1 or elements * members <= 1 << 20)


def fused_structure(
    elements: int, members: int, fits_table: Callable[[], bool]
) -> Literal["table", "hash", "search"]:
    """What repays its build. `fits_table` reads the members' range back."""
    # A warp's threads share the first five steps of a search; a table needs one read in all.
    saved = elements * _SECTOR_BYTES * (members.bit_length() - 6)
    if elements < READ_BACK_ELEMENTS or saved < _TABLE_LAUNCHES * _LAUNCH_BYTES:
        return "search"
    if fits_table():
        return "table"
    hashing = _HASH_LAUNCHES * _LAUNCH_BYTES + members * _HASH_BYTES_PER_MEMBER
    return "hash" if saved > hashing else "search"
