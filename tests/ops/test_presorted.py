"""Operands that are promised to be sorted, with `assume_sorted`."""

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle, values

TWO_SETS = ["intersect1d", "setdiff1d", "setxor1d", "union1d"]


@pytest.mark.parametrize(
    ("of", "count", "span"),
    [
        ("int64", 400_000, 2**21),
        ("uint32", 400_000, 2**31),
        ("float64", 400_000, 2**31),
        ("M8[s]", 300, 2**31),
        ("U9", 300, 2**31),
        (">i8", 400_000, 2**31),
    ],
)
def test_large_sorted_operands(of, count, span):
    rng = np.random.default_rng(0)
    large = rng.integers(0, span, 400_000)
    other = np.append(rng.choice(large, count // 2), rng.integers(0, span, count // 2))
    x, y = (np.sort(side.astype(of)) for side in (large, other))
    first, second = set(x.tolist()), set(y.tolist())
    for pair in ((x, y), (y, x)):
        assert aset.intersect1d(*pair, assume_sorted=True).tolist() == sorted(first & second)
    assert aset.setdiff1d(y, x, assume_sorted=True).tolist() == sorted(second - first)
    found = aset.index_of(y[::-1], x, assume_sorted=True)
    assert found.tolist() == oracle.index_of(y[::-1].tolist(), x.tolist())


def test_sorted_members_are_searched_where_they_lie(lib):
    members = lib.array(range(5_000))
    assert "sorted" in aset.explain(lib.array([1]), members, assume_sorted=True).reason
    assert aset.explain(lib.array([1]), members, kind="sort", assume_sorted=True).kind == "sort"


@pytest.mark.needs("large")
def test_a_false_promise_is_no_crash(lib):
    x, y = (lib.array(side, "int32") for side in values.overlapping("int32", 300_000, 300_000))
    assert aset.isin(x[:9], y, assume_sorted=True).shape == (9,)
    assert int(lib.fetch(aset.index_of(x[:99], y, assume_sorted=True)).max()) < 300_000
    assert int(lib.fetch(aset.nearest(x, y, assume_sorted=True)).max()) < 300_000
    for name in TWO_SETS:
        assert getattr(aset, name)(x, y, assume_sorted=True, size=5).shape == (5,)
