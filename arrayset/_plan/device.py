"""Matching on a GPU, planned by bytes moved and launches.

These are estimates for a card that moves 3 TB/s: no GPU has measured them.
"""

from __future__ import annotations

from collections.abc import Callable

from . import GENERAL, HANDFUL, NARROW, Facts, Plan
from .tables import longest_table, spans_whole_dtype

# Below this many elements, nothing repays stalling the stream to read a value back.
READ_BACK_ELEMENTS = 1_000_000
# A Lookup is built once, so its tables are planned as for this many elements.
EXPECTED_ELEMENTS = 1 << 30
# Every hash level costs read-backs. Three leave about 1% of the members to be searched.
HASH_ATTEMPTS = 3

_LAUNCH_BYTES = 30_000_000  # what the card moves in the 10 microseconds of a launch from Python
_SECTOR_BYTES = 32  # what a random read moves
_TABLE_LAUNCHES = 15  # to build one; a read-back counts as three
_HASH_LAUNCHES = 70
_HASH_BYTES_PER_MEMBER = 200  # beyond what a sort moves

_NO_READ_BACK = Plan("search", "a search reads nothing back, and no table would repay doing so")


def choose_without_kernels(facts: Facts) -> Plan:
    """Tables and hashing would take more passes than a search, and so would most comparisons.

    Every member is a pass of its own, unless a matrix of all pairs is small.
    """
    is_one_pass = facts.members == 1 or facts.elements * facts.members <= 1 << 20
    return HANDFUL if is_one_pass and not facts.positions else _NO_READ_BACK


def choose_with_kernels(facts: Facts, span: Callable[[], int]) -> Plan:
    """Choose what repays its build. `span` reads the members' range back."""
    if _loop_beats_sorting(facts):
        return HANDFUL
    if spans_whole_dtype(facts.word_bits, positions=facts.positions):
        return NARROW
    if facts.capturing or facts.elements < READ_BACK_ELEMENTS:
        return _NO_READ_BACK
    # A warp's threads share the first five steps of a search; a table needs one read in all.
    saved_bytes = facts.elements * _SECTOR_BYTES * (facts.members.bit_length() - 6)
    if saved_bytes < _TABLE_LAUNCHES * _LAUNCH_BYTES:
        return _NO_READ_BACK
    if span() <= longest_table(facts):
        return NARROW
    hashing_bytes = _HASH_LAUNCHES * _LAUNCH_BYTES + facts.members * _HASH_BYTES_PER_MEMBER
    return GENERAL if saved_bytes > hashing_bytes else _NO_READ_BACK


def _loop_beats_sorting(facts: Facts) -> bool:
    """Whether a loop over the members beats sorting them, which takes several launches."""
    if facts.members <= 16:
        return True
    return facts.members <= 1024 and (facts.capturing or facts.elements * facts.members <= 1 << 26)
