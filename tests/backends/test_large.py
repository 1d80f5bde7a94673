"""One large input on every backend, since some faults of a library start at 32,768 elements."""

from functools import cache

import pytest

import arrayset as aset
from tests.support import oracle, values


@cache
def operands_and_answers(dtype):
    elements, members = values.overlapping(dtype, 140_000, 40_000)
    first, second = elements.tolist(), members.tolist()
    return elements, members, oracle.index_of(first, second), oracle.unique(first)


@pytest.mark.needs("fast")
def test_matching_and_grouping_the_widest_unsigned_integers(lib):
    dtype = next(name for name in ("uint64", "uint32", "int64") if name in lib.dtypes)
    elements, members, places, (distinct, *fields) = operands_and_answers(dtype)
    x, y = lib.array(elements, dtype), lib.array(members, dtype)
    assert lib.fetch(aset.index_of(x, y)).tolist() == places
    for kind in (None, "sort"):
        assert lib.fetch(aset.isin(x, y, kind=kind)).tolist() == [place >= 0 for place in places]
    found = aset.unique_all(x, size=None if lib.dynamic else len(distinct))
    assert [lib.fetch(field).tolist() for field in found] == [distinct, *fields]
