"""Every operation on arrays in memory: operands become keys, and the engine's answers results."""

from .consecutive import unique_consecutive
from .join import join
from .lookup import FixedStore
from .membership import explain, index_of, isin
from .nearest import nearest
from .predicates import all_finite, any_nan, predicate
from .remap import remap
from .setops import (
    SetRequest,
    intersect1d,
    intersect_many,
    resized,
    setdiff1d,
    setxor1d,
    union1d,
    union_many,
)
from .subsets import isdisjoint, issubset
from .unique import duplicated, numpy_merges_missing, nunique, unique

__all__ = [
    "FixedStore",
    "SetRequest",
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
