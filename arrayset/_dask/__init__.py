"""Dask graphs whose tasks call the in-memory operations, under the same names."""

from .consecutive import unique_consecutive
from .membership import explain, index_of, isin
from .predicates import all_finite, any_nan, predicate
from .records import by_records
from .relations import join, nearest, remap
from .setops import (
    intersect1d,
    intersect_many,
    isdisjoint,
    issubset,
    setdiff1d,
    setxor1d,
    union1d,
    union_many,
)
from .unique import duplicated, nunique, unique

__all__ = [
    "all_finite",
    "any_nan",
    "by_records",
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
    "nunique",
    "predicate",
    "remap",
    "setdiff1d",
    "setxor1d",
    "union1d",
    "union_many",
    "unique",
    "unique_consecutive",
]
