"""Where stored result tuples look for their classes: earlier pickles name this module."""

from ._api.unique_results import UniqueAllResult, UniqueCountsResult, UniqueInverseResult

__all__ = ["UniqueAllResult", "UniqueCountsResult", "UniqueInverseResult"]
