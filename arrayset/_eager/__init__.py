"""Every operation on arrays in memory: operands become keys, and the engine's answers results."""

from .membership import explain, index_of, isin
from .neighbours import nearest
from .pairs import join
from .predicates import all_finite, any_nan, predicate
from .prepared import PreparedSet
from .remapping import remap
from .runs import unique_consecutive
from .setops import (
    Layout,
    intersect1d,
    intersect_many,
    resized,
    setdiff1d,
    setxor1d,
    union1d,
    union_many,
)
from .subsets import isdisjoint, issubset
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
    "intersect_many",
    "isdisjoint",
    "isin",
    "issubset",
    "join",
    "nearest",
    "numpy_merges_missing",
    "nunique",
    "predicate",
    "remap",
    "resized",
    "setdiff1d",
    "setxor1d",
    "union1d",
    "union_many",
    "unique",
    "unique_consecutive",
]
