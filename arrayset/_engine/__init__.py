"""Three operations on keys: contains and locate (`match`), and `group`."""

from .batches import count_per_batch, match_batches
from .direct import contains_without_keys
from .group import fold, group
from .groups import Groups
from .index import Index, profile_of
from .match import Job, match

__all__ = [
    "Groups",
    "Index",
    "Job",
    "contains_without_keys",
    "count_per_batch",
    "fold",
    "group",
    "match",
    "match_batches",
    "profile_of",
]
