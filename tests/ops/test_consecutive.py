"""unique_consecutive."""

from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import F, T, same, size_for
from tests.support.values import NAN


def runs(elements, equal_nan=True):
    def name(pair):
        return oracle.key(pair[1]) if equal_nan or not oracle.has_nan(pair[1]) else object()

    groups = [list(group) for _, group in groupby(enumerate(elements), name)]
    inverse = [number for number, group in enumerate(groups) for _ in group]
    return [group[0][1] for group in groups], inverse, list(map(len, groups))


@pytest.mark.needs("fast")
@given(data=st.data(), equal_nan=st.booleans())
def test_unique_consecutive(lib, data, equal_nan):
    dtype = data.draw(st.sampled_from(lib.dtypes))
    elements = data.draw(values.lists(dtype))
    heads, inverse, counts = runs(elements, equal_nan)
    x, size = lib.array(elements, dtype), size_for(lib, heads)
    lib.check(aset.unique_consecutive(x, equal_nan=equal_nan, size=size), heads, dtype)
    found = aset.unique_consecutive(
        x, return_inverse=True, return_counts=True, equal_nan=equal_nan, size=13
    )
    lib.check(found[0], oracle.fit(heads, 13, min(heads, key=oracle.rank, default=0)), dtype)
    lib.check_indices(found[1], inverse)
    lib.check_indices(found[2], oracle.fit(counts, 13, 0))


@pytest.mark.parametrize("of", ["int64", "float32", ">f8", "M8[s]", "U3", "O"])
def test_long_runs_across_blocks(of):
    rng = np.random.default_rng(0)
    x = np.repeat(rng.integers(0, 4, 20_000), rng.integers(1, 20, 20_000)).astype(of)
    if x.dtype.kind == "f":
        x[x == 0] = NAN
    heads, inverse, counts = runs(x.tolist())
    assert same(aset.unique_consecutive(x), heads)
    found = aset.unique_consecutive(x, return_inverse=True, return_counts=True)
    assert (found[1].tolist(), found[2].tolist()) == (inverse, counts)


def test_runs_of_rows_masks_and_columns(lib):
    x = lib.array([[1, 1, 1], [2, 2, 3]])
    lib.check_indices(aset.unique_consecutive(x, axis=1, size=2), [[1, 1], [2, 3]])
    found = aset.unique_consecutive(x, return_inverse=True, size=3)
    lib.check_indices(found[1], [[0, 0, 0], [1, 1, 2]])
    masked = np.ma.array([1, 2, 3, 3, 3], mask=[F, T, T, F, F])
    assert aset.unique_consecutive(masked).tolist() == [1, None, 3]
    pairs = aset.unique_consecutive(aset.columns([1, 1, 1], ["a", "a", "b"]))
    assert [part.tolist() for part in pairs] == [[1, 1], ["a", "b"]]
