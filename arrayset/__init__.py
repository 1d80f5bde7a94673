"""Exact, fast set operations and predicates for arrays of any library."""

from . import compat
from ._api.consecutive import unique_consecutive
from ._api.duplicated import duplicated, nunique
from ._api.factorize import factorize
from ._api.growing import GrowingLookup
from ._api.join import join
from ._api.lookup import Lookup
from ._api.many import intersect_many, union_many
from ._api.membership import explain, index_of, isin
from ._api.nearest import nearest
from ._api.occurrence import occurrence
from ._api.predicates import (
    all_finite,
    any_nan,
    is_array,
    isfinite,
    isinf,
    isnan,
    isneginf,
    isposinf,
)
from ._api.remap import remap
from ._api.setops import intersect1d, setdiff1d, setxor1d, union1d
from ._api.subsets import isdisjoint, issubset
from ._api.take import take
from ._api.unique import unique, unique_all, unique_counts, unique_inverse, unique_values
from ._api.unique_results import (
    FactorizeResult,
    UniqueAllResult,
    UniqueCountsResult,
    UniqueInverseResult,
)
from ._engines import get_engine, set_engine
from ._inputs import columns
from ._plan import Kind, Plan
from ._threads import get_num_threads, set_num_threads

__version__ = "0.2.0"

__all__ = [
    "FactorizeResult",
    "GrowingLookup",
    "Kind",
    "Lookup",
    "Plan",
    "UniqueAllResult",
    "UniqueCountsResult",
    "UniqueInverseResult",
    "__version__",
    "all_finite",
    "any_nan",
    "columns",
    "compat",
    "duplicated",
    "explain",
    "factorize",
    "get_engine",
    "get_num_threads",
    "index_of",
    "intersect1d",
    "intersect_many",
    "is_array",
    "isdisjoint",
    "isfinite",
    "isin",
    "isinf",
    "isnan",
    "isneginf",
    "isposinf",
    "issubset",
    "join",
    "nearest",
    "nunique",
    "occurrence",
    "remap",
    "set_engine",
    "set_num_threads",
    "setdiff1d",
    "setxor1d",
    "take",
    "union1d",
    "union_many",
    "unique",
    "unique_all",
    "unique_consecutive",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]
