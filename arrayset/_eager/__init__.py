"""Every operation on arrays in memory: operands become keys, and the engine's answers results."""

from .membership import explain, index_of, isin
from .predicates import all_finite, any_nan, predicate
from .prepared import PreparedSet
from .setops import Layout, intersect1d, resized, setdiff1d, setxor1d, union1d
from .uniqueness import duplicated, numpy_merges_missing, nunique, unique

__all__ = [
    "Layout",
    "PreparedSet",
    "all_finite",
    "any_nan",
    "duplicated",
    "explain",
    "index_of",
    "intersect1d",
    "isin",
    "numpy_merges_missing",
    "nunique",
    "predicate",
    "resized",
    "setdiff1d",
    "setxor1d",
    "union1d",
    "unique",
]
