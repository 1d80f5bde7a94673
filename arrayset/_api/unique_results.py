"""The named tuples that the standard's forms of `unique` return, and that of `factorize`."""

from typing import Generic, NamedTuple, TypeVar

_Values = TypeVar("_Values", covariant=True)
_Indices = TypeVar("_Indices", covariant=True)


class UniqueCountsResult(NamedTuple, Generic[_Values, _Indices]):
    """What `unique_counts` returns: the `values`, and the `counts` of their occurrences."""

    values: _Values
    counts: _Indices


class UniqueInverseResult(NamedTuple, Generic[_Values, _Indices]):
    """What `unique_inverse` returns: `values[inverse_indices]` rebuilds the input."""

    values: _Values
    inverse_indices: _Indices


class UniqueAllResult(NamedTuple, Generic[_Values, _Indices]):
    """What `unique_all` returns; `indices` holds the first flat position of each value."""

    values: _Values
    indices: _Indices
    inverse_indices: _Indices
    counts: _Indices


class FactorizeResult(NamedTuple, Generic[_Indices, _Values]):
    """What `factorize` returns: `take(values, codes)` rebuilds the input."""

    codes: _Indices
    values: _Values


# Pickles name the class, and must not depend on a private module. The annotations above are not
# postponed, because `typing.get_type_hints` would look for their names in the public one.
UniqueCountsResult.__module__ = "arrayset"
UniqueInverseResult.__module__ = "arrayset"
UniqueAllResult.__module__ = "arrayset"
FactorizeResult.__module__ = "arrayset"
