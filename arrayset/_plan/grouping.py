"""How the host groups equal words."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from . import MAX_TABLE_SPAN

# Below this size it sorts without looking at the values first.
GROUP_SAMPLING_SIZE = 1 << 15
# Below this size, a stable argsort is faster than sorting words with their positions packed in.
GROUP_ARGSORT_SIZE = 1 << 11
# A sort is split over threads from this size; the split costs a fifth of it.
PARALLEL_SORT_SIZE = 1 << 17


class Sample(NamedTuple):
    """What a few thousand words say about all of them."""

    elements: int
    distinct: float  # an estimate
    run_length: float  # the mean length of runs of equal neighbours
    span: int


def group_method(
    sample: Sample, span: Callable[[], int]
) -> Literal["runs", "table", "hash", "sort"]:
    if sample.run_length >= 8:
        return "runs"
    limit = min(2 * sample.elements, MAX_TABLE_SPAN)
    if sample.span <= limit and span() <= limit:
        return "table"
    return "hash" if 16 * sample.distinct <= sample.elements else "sort"


def runs_repay(runs: int, elements: int) -> bool:
    """Whether the runs are as few as the sample promised."""
    return 2 * runs <= elements


def survey_size(elements: int) -> int:
    return min(int(4 * elements**0.5), elements // 16)


def draws_for_hashing(sample: Sample) -> int:
    """Four draws per distinct word leave about 2% of the elements unmatched."""
    return max(int(4 * sample.distinct), 1 << 12)
