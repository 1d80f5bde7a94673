"""issubset and isdisjoint."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from arrayset._core import Index
from tests.support import oracle, values
from tests.support.checks import F, T


@pytest.mark.needs("fast")
@given(data=st.data(), equal_nan=st.booleans(), promise=st.booleans())
def test_membership_and_subsets(lib, data, equal_nan, promise):
    first, second = (data.draw(st.sampled_from(lib.dtypes)) for _ in range(2))
    elements, members = data.draw(values.lists(first, 4)), data.draw(values.lists(second, 40))
    members = oracle.ascending(members) if promise else members
    x, y = lib.array(elements, first), lib.array(members, second)
    options = {"equal_nan": equal_nan, "assume_sorted": promise}
    places = oracle.index_of(elements, members, equal_nan)
    lib.check_indices(aset.index_of(x, y, **options), places)
    lib.check_flags(aset.isin(x, y, invert=True, **options), [place < 0 for place in places])
    lib.check_flags(aset.issubset(x, y, **options), -1 not in places)
    lib.check_flags(aset.isdisjoint(x, y, **options), set(places) <= {-1})


def test_subsets_of_rows_sets_and_masks(lib):
    rows = lib.array([[1, 2], [2, 1]])
    lib.check_flags(aset.issubset(rows, [(2, 1)], axis=0), F)
    lib.check_flags(aset.isdisjoint(rows, [(2, 2)], axis=0), T)
    lib.check_flags(aset.issubset({1, 2}, rows), T)
    lib.check_flags(aset.issubset(np.ma.array([1, 9], mask=[F, T]), rows), T)
    lib.check_flags(aset.isdisjoint(np.ma.array([1, 9], mask=[T, F]), rows), T)


@pytest.mark.usefixtures("fixed_engine")
@pytest.mark.parametrize("where", [5, -1, None])
def test_the_first_deciding_block_is_the_last(threads, monkeypatch, where):
    threads(1)
    x, blocks, find = np.zeros(2_000_000, int), [], Index.find
    if where:
        x[where] = 99
    monkeypatch.setattr(Index, "find", lambda *args: blocks.append(1) or find(*args))
    assert aset.issubset(x, range(50)) == (where is None)
    assert aset.isdisjoint(range(50, 100), x) == (where is None)
    assert (len(blocks) == 2) == (where == 5)
