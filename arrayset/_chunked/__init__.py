"""Dask graphs whose tasks call the in-memory operations, under the same names."""

from .membership import explain, index_of, isin
from .predicates import all_finite, any_nan, predicate
from .records import by_records
from .setops import intersect1d, setdiff1d, setxor1d, union1d
from .uniqueness import duplicated, nunique, unique

__all__ = [
    "all_finite",
    "any_nan",
    "by_records",
    "duplicated",
    "explain",
    "index_of",
    "intersect1d",
    "isin",
    "nunique",
    "predicate",
    "setdiff1d",
    "setxor1d",
    "union1d",
    "unique",
]
