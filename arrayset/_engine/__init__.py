"""Two operations on keys: match elements with members, and group equal elements."""

from .batches import BatchedMatch, count_per_batch
from .grouping import Fields, Groups, fold, group
from .index import Index, profile_of
from .match import IndexedMatch, Match, Question, match

__all__ = [
    "BatchedMatch",
    "Fields",
    "Groups",
    "Index",
    "IndexedMatch",
    "Match",
    "Question",
    "count_per_batch",
    "fold",
    "group",
    "match",
    "profile_of",
]
