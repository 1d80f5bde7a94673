"""How the host groups equal words."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from . import MAX_TABLE_SPAN

# Below this size it sorts without looking at the values first.
SAMPLING_SIZE = 1 << 15
# Below this size, a stable argsort is faster than any method that needs setting up.
ARGSORT_SIZE = 1 << 11
# A sort is split over threads from this size; the split costs a fifth of it.
PARALLEL_SORT_SIZE = 1 << 17
# Floats get no table, so up to this size nothing beats sorting them as they are.
FLOAT_SORT_SIZE = 1 << 17
# The fewest elements that are drawn to learn the common words.
FEWEST_DRAWS = 1 << 12
# First occurrences are sought in parts that grow from this size.
FIRST_PART = 1 << 14


class Sample(NamedTuple):
    """What a few thousand words say about all of them."""

    elements: int
    distinct: float  # an estimate
    run_length: float  # the mean length of runs of equal neighbours
    span: int
    ascends: bool


def is_small(elements: int) -> bool:
    return elements < ARGSORT_SIZE


def repays_sampling(elements: int) -> bool:
    return elements >= SAMPLING_SIZE


def splits_sort(elements: int) -> bool:
    return elements >= PARALLEL_SORT_SIZE


def group_method(
    sample: Sample, span: Callable[[], int]
) -> Literal["runs", "table", "hash", "sort"]:
    if comes_in_runs(sample.run_length):
        return "runs"
    if fits_table(sample.span, sample.elements) and fits_table(span(), sample.elements):
        return "table"
    return "hash" if has_few_distinct(sample) else "sort"


def comes_in_runs(run_length: float) -> bool:
    return run_length >= 8


def has_few_distinct(sample: Sample) -> bool:
    return 16 * sample.distinct <= sample.elements


def fits_table(span: int, elements: int) -> bool:
    return span <= min(2 * elements, MAX_TABLE_SPAN)


def runs_repay(runs: int, elements: int) -> bool:
    """Whether the runs are as few as the sample promised."""
    return 2 * runs <= elements


def survey_size(elements: int) -> int:
    return min(int(4 * elements**0.5), elements // 16)


def draws_for_hashing(sample: Sample) -> int:
    """Four draws per distinct word leave about 2% of the elements unmatched."""
    return max(int(4 * sample.distinct), FEWEST_DRAWS)


def next_part_end(done: int, elements: int) -> int:
    """Where the next part ends: four times as far, or at the end if that is near."""
    stop = max(4 * done, FIRST_PART)
    return elements if 2 * stop > elements else stop


def screening_pays(first_part: int, distinct_in_it: int, elements: int) -> bool:
    """Whether so few words are distinct that earlier parts will hold most of the later ones."""
    # The repeats among n draws from d words number about n * n / 2d.
    repeats = first_part - distinct_in_it
    distinct = first_part * first_part / (2 * repeats + 1)
    return 12 * distinct <= elements


def sorts_outright(elements: int, kind: str, matches: int) -> bool:
    """Whether to sort values as they are, in place of grouping them after so many matches."""
    if kind == "f":  # they get no table, so a sort beats two matches at any size
        return elements > 0 and (elements <= FLOAT_SORT_SIZE or matches > 1)
    return 0 < elements < SAMPLING_SIZE


def groups_both_sides(elements: int, kind: str) -> bool:
    """Matches of several words take long to set up, and each converts StringDType anew."""
    return kind == "T" or (kind in "cSU" and elements < SAMPLING_SIZE)


def ranks_by_first_column(width: int, rows: int, tied: int = 0) -> bool:
    """Whether rows are so wide, and so few tie in the first column, that it should go first."""
    return width >= 8 and not is_small(rows * width) and 2 * tied <= rows


def reuses_memory(distinct: int, elements: int) -> bool:
    """Whether a result may be a view of the sorted copy, of which it then wastes little."""
    return 8 * distinct > 7 * elements
