"""Operations on keys: match elements with members, group equal ones, and what follows from both."""

from .batches import BatchedMatch, count_per_batch
from .grouping import Fields, Groups, firsts, fold, group, run_lengths
from .index import Index, profile_of
from .join import How, pairs, stretches
from .membership import IndexedMatch, Match, Question, match
from .nearest import NearestMatch, Side, Tolerance
from .presorted import MergedMatch, search_in_place
from .remap import AbsentError, gather

__all__ = [
    "AbsentError",
    "BatchedMatch",
    "Fields",
    "Groups",
    "How",
    "Index",
    "IndexedMatch",
    "Match",
    "MergedMatch",
    "NearestMatch",
    "Question",
    "Side",
    "Tolerance",
    "count_per_batch",
    "firsts",
    "fold",
    "gather",
    "group",
    "match",
    "pairs",
    "profile_of",
    "run_lengths",
    "search_in_place",
    "stretches",
]
