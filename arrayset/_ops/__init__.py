"""Every operation on arrays in memory: read the arguments, make keys, ask the engine, give back.

An operation takes its request, which holds the options, and then its operands.
"""

from .consecutive import ConsecutiveRequest, unique_consecutive
from .duplicated import CountRequest, DuplicatedRequest, duplicated, nunique
from .factorize import FactorizeRequest, factorize
from .growing import GrowingStore
from .join import JoinRequest, join
from .lookup import FixedStore, KeyStore
from .many import intersect_many, union_many
from .membership import IndexOfRequest, IsinRequest, explain, index_of, isin
from .nearest import NearestRequest, nearest
from .occurrence import occurrence
from .predicates import PredicateRequest, all_finite, any_nan, predicate
from .remap import NO_DEFAULT, RemapRequest, remap
from .requests import NO_OPTIONS, PairRequest, Request
from .setops import SetRequest, UnionRequest, intersect1d, resized, setdiff1d, setxor1d, union1d
from .subsets import isdisjoint, issubset
from .take import NO_FILL, TakeRequest, take
from .unique import Distinct, UniqueRequest, find_distinct, numpy_merges_missing, unique

__all__ = [
    "NO_DEFAULT",
    "NO_FILL",
    "NO_OPTIONS",
    "ConsecutiveRequest",
    "CountRequest",
    "Distinct",
    "DuplicatedRequest",
    "FactorizeRequest",
    "FixedStore",
    "GrowingStore",
    "IndexOfRequest",
    "IsinRequest",
    "JoinRequest",
    "KeyStore",
    "NearestRequest",
    "PairRequest",
    "PredicateRequest",
    "RemapRequest",
    "Request",
    "SetRequest",
    "TakeRequest",
    "UnionRequest",
    "UniqueRequest",
    "all_finite",
    "any_nan",
    "duplicated",
    "explain",
    "factorize",
    "find_distinct",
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
    "occurrence",
    "predicate",
    "remap",
    "resized",
    "setdiff1d",
    "setxor1d",
    "take",
    "union1d",
    "union_many",
    "unique",
    "unique_consecutive",
]
