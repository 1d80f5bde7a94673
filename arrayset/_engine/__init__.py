"""Three operations on keys: contains and locate (`match`), and `group`."""

from .batches import count_per_batch, match_batches
from .grouping import Groups, fold, group
from .index import Index, profile_of
from .match import Job, match

__all__ = [
    "Groups",
    "Index",
    "Job",
    "count_per_batch",
    "fold",
    "group",
    "match",
    "match_batches",
    "profile_of",
]
