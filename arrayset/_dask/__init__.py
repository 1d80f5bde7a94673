"""Dask graphs whose tasks call the in-memory operations, under the same names."""

from .consecutive import unique_consecutive
from .duplicated import duplicated, nunique
from .join import join
from .many import intersect_many, union_many
from .membership import explain, index_of, isin
from .nearest import nearest
from .predicates import all_finite, any_nan, predicate
from .records import by_records
from .remap import remap
from .setops import (
    intersect1d,
    setdiff1d,
    setxor1d,
    union1d,
)
from .subsets import isdisjoint, issubset
from .unique import unique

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
