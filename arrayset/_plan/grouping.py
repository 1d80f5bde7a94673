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
    ascends: bool


def group_method(
    sample: Sample, span: Callable[[], int]
) -> Literal["runs", "table", "hash", "sort"]:
    if sample.run_length >= 8:
        return "runs"
    if fits_table(sample.span, sample.elements) and fits_table(span(), sample.elements):
        return "table"
    return "hash" if 16 * sample.distinct <= sample.elements else "sort"


def fits_table(span: int, elements: int) -> bool:
    return span <= min(2 * elements, MAX_TABLE_SPAN)


def runs_repay(runs: int, elements: int) -> bool:
    """Whether the runs are as few as the sample promised."""
    return 2 * runs <= elements


def survey_size(elements: int) -> int:
    return min(int(4 * elements**0.5), elements // 16)


def draws_for_hashing(sample: Sample) -> int:
    """Four draws per distinct word leave about 2% of the elements unmatched."""
    return max(int(4 * sample.distinct), 1 << 12)


def sieve_bits(members: int) -> int:
    """The size of a sieve's table; 0 for so few members that a hash table has no rivals."""
    size = members.bit_length()
    return 0 if size <= 12 else max(min(size + 3, 19), size + 1)


def next_prefix(done: int, elements: int) -> int:
    """Where the next part ends: four times as far, or at the end if that is near."""
    stop = max(4 * done, 1 << 14)
    return elements if 2 * stop > elements else stop


def prefix_misleads(new: int, unseen: int, done: int, elements: int) -> bool:
    """Whether so many words are distinct that screening by the earlier ones will not pay."""
    # The repeats among n draws from d words number about n * n / 2d.
    distinct = unseen * unseen / (2 * (unseen - new) + 1)
    return done < elements and done <= 1 << 14 and 12 * distinct > elements


def sorts_outright(elements: int, kind: str, matches: int) -> bool:
    """Floats get no table: sorting wins in one block, and at any size against two matches."""
    if kind == "f":
        return elements > 0 and (elements <= 1 << 17 or matches > 1)
    return 0 < elements < GROUP_SAMPLING_SIZE


def groups_both_sides(elements: int, kind: str) -> bool:
    """Matches of several words take long to set up, and each converts StringDType anew."""
    return kind == "T" or (kind in "cSU" and elements < GROUP_SAMPLING_SIZE)


def sets_gaps_aside(elements: int) -> bool:
    return elements >= GROUP_ARGSORT_SIZE


def ranks_by_lead(width: int, rows: int, tied: int = 0) -> bool:
    """Whether rows are so wide, and so few tie in the first column, that it should go first."""
    return width >= 8 and rows * width >= GROUP_ARGSORT_SIZE and 2 * tied <= rows


def reuses_memory(distinct: int, elements: int) -> bool:
    """Whether a result may be a view of the sorted copy, of which it then wastes little."""
    return 8 * distinct > 7 * elements
