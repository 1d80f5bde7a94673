"""Independent sets side by side, with `batch_dims`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.values import matrix

pytestmark = pytest.mark.needs("fast")


@given(data=st.data(), shape=st.tuples(*[st.integers(0, 4)] * 3), equal_nan=st.booleans())
def test_batches(lib, kind, data, shape, equal_nan):
    batches, own, other = shape
    dtypes = st.sampled_from([d for d in lib.dtypes if kind != "table" or "int" in d])
    first, second = data.draw(dtypes), data.draw(dtypes)
    elements = [data.draw(values.lists(first, own, own)) for _ in range(batches)]
    members = [data.draw(values.lists(second, other, other)) for _ in range(batches)]
    x, y = lib.array(matrix(elements, own), first), lib.array(matrix(members, other), second)
    pairs = zip(elements, members, strict=True)
    expected = matrix([oracle.index_of(a, b, equal_nan) for a, b in pairs], own)
    options = {"batch_dims": 1, "equal_nan": equal_nan}
    lib.check_flags(aset.isin(x, y, kind=kind, **options), expected >= 0)
    lib.check_indices(aset.index_of(x, y, **options), expected)
    counts = [len(oracle.unique(row, equal_nan)[0]) for row in elements]
    lib.check_indices(aset.nunique(x, **options), counts)


@pytest.mark.needs("large")
@pytest.mark.parametrize(("own", "other"), [(20, 50), (20, 300), (1, 200)])
def test_many_batches(lib, own, other):
    rng = np.random.default_rng(0)
    x, y = (rng.integers(0, 400, (40, 60, width)) * 5_000_000 for width in (own, other))
    pairs = zip(x.reshape(-1, own).tolist(), y.reshape(-1, other).tolist(), strict=True)
    expected = np.reshape([oracle.index_of(a, b) for a, b in pairs], x.shape)
    lib.check_indices(aset.index_of(lib.array(x), lib.array(y), batch_dims=2), expected)
    lib.check_flags(aset.isin(lib.array(x), lib.array(y), invert=True, batch_dims=2), expected < 0)


def test_empty_batches_against_a_wide_span():
    x, y = np.empty((1, 0), "int64"), np.array([[0, 2**40]])
    assert aset.isin(x, y, kind="table", batch_dims=1).shape == (1, 0)


def test_batches_of_rows(lib):
    x = lib.array([[[1, 2], [2, 1], [1, 2]], [[1, 2], [3, 4], [5, 6]]])
    y = lib.array([[[9, 9], [2, 1]], [[1, 2], [2, 1]]])
    lib.check_indices(aset.index_of(x, y, axis=1, batch_dims=1), [[-1, 1, -1], [0, -1, -1]])
    lib.check_indices(aset.nunique(x, axis=1, batch_dims=1), [2, 3])
    lib.check_flags(aset.isin(lib.array([2, 2]), y[:, 0, :], batch_dims=1), [False, True])
