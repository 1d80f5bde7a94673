"""Every operation on arrays in memory: operands become keys, and the engine's answers results."""

from .consecutive import unique_consecutive
from .duplicated import duplicated, nunique
from .join import join
from .lookup import FixedStore
from .many import intersect_many, union_many
from .membership import explain, index_of, isin
from .nearest import nearest
from .predicates import all_finite, any_nan, predicate
from .remap import remap
from .setops import (
    SetRequest,
    intersect1d,
    resized,
    setdiff1d,
    setxor1d,
    union1d,
)
from .subsets import isdisjoint, issubset
from .unique import numpy_merges_missing, unique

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
