"""Operations on keys: match elements with members, group equal ones, and what follows from both."""

from .batches import BatchedMatch, count_per_batch
from .gather import AbsentError, gather
from .grouping import Fields, Groups, firsts, fold, group, run_lengths
from .index import Index, profile_of
from .match import IndexedMatch, Match, Question, match
from .neighbours import NearestMatch, Side, Tolerance
from .ordered import MergedMatch, search_in_place
from .pairs import How, pairs, stretches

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
