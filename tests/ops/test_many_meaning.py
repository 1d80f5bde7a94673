"""Many operands whose meaning, or whose cost, depends on one another."""

import itertools
from functools import reduce

import numpy as np
import pytest

import arrayset as aset
from arrayset._ops import promotion


def test_an_intersection_is_the_fold_in_any_order():
    pl = pytest.importorskip("polars")
    column = pl.Series([None, "a"])
    assert aset.intersect_many([[None, "a"], column, column]).tolist() == ["a", None]
    text = [[None, "a"], column, np.array(["a", None], object)]
    floats = [[0.3, 1], pl.Series([0.3, 1, None], dtype=pl.Float32), pl.Series([0.3, 1.0])]
    for operands in (text, floats):
        for chosen in itertools.product(operands, repeat=3):
            found, expected = aset.intersect_many(chosen), reduce(aset.intersect1d, chosen)
            assert repr(found) == repr(expected)


def test_the_work_of_a_union_is_linear(monkeypatch):
    calls = []
    promote = promotion.promote
    monkeypatch.setattr(promotion, "promote", lambda *pair: calls.append(pair) or promote(*pair))
    lists = [[number + 0.5] for number in range(100)]
    assert aset.union_many(lists).tolist() == [value for (value,) in lists]
    assert len(calls) <= 3 * len(lists)


def test_one_long_string_widens_no_union():
    short = [[f"{part}.{number}" for number in range(2000)] for part in range(5)]
    found = aset.union_many([*short, ["x" * 1000]])
    assert (found.dtype, len(found)) == (object, 10_001)
