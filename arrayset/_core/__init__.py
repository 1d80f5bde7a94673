"""The definitions: every step of every operation, once, in array API code."""

from .engine import Engine
from .groups import Fields, Groups
from .index import Index
from .join import How
from .match import LOCATE, Match, MatchRequest, Question
from .numbering import Numbered
from .remap import AbsentError, Gather
from .unique import DistinctRequest, Selection

__all__ = [
    "LOCATE",
    "AbsentError",
    "DistinctRequest",
    "Engine",
    "Fields",
    "Gather",
    "Groups",
    "How",
    "Index",
    "Match",
    "MatchRequest",
    "Numbered",
    "Question",
    "Selection",
]
