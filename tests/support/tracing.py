"""Programs that call many functions at once, and their operands, for the tests of tracers."""

import numpy as np

import arrayset as aset

from .values import INF, NAN

X = [[3, NAN, 1e-40, 3, -0.0, 0, INF, NAN], [5, 4, 3, 2, 1, 2, 3, 4]]
Y = [[0, 3, NAN, *range(20, 37)], [2, 2, 9, *range(20, 37)]]


def everything(x, y):
    rows, other_rows = x.reshape(-1, 2), y.reshape(-1, 2)
    return [
        aset.isin(x, y),
        aset.isin(x, y, kind="sort", equal_nan=True, invert=True),
        aset.isin(x, [3, 0.5]),
        aset.isin(rows, other_rows, axis=0),
        aset.index_of(rows, y.reshape(4, -1), batch_dims=1),
        aset.index_of(x, y, missing=7),
        aset.Lookup(y).index_of(x),
        aset.duplicated(x, keep="last"),
        aset.nunique(x),
        aset.isposinf(x),
        aset.any_nan(x),
        aset.all_finite(x),
        *aset.unique_all(x, size=7),
        aset.unique(x, sorted=False, size=7, fill_value=-1),
        *aset.intersect1d(x, y, return_indices=True, size=3),
        aset.setdiff1d(x, y, size=6),
        aset.setxor1d(x, y, size=25),
        aset.union1d(x, y, size=5),
    ]


def matches(x, y):
    return [
        aset.isin(x, y),
        aset.isin(x, [3, 0.5, 1]),
        aset.isin(x, range(2, 90), invert=True),
        aset.isin(x, y, kind="compare"),
        aset.isin(x, y, kind="sort", equal_nan=True),
        aset.isin(x, y, axis=0),
        aset.isin(x, [[3, 3], [1, 2]], axis=0),
        aset.index_of(x, y, missing=7),
        aset.index_of([3, 9], y),
        aset.index_of(x, x, batch_dims=1),
        aset.Lookup(y).index_of(x),
        aset.isposinf(x),
        aset.any_nan(x),
    ]


def queries(x, y):
    return [
        *matches(x, y),
        aset.duplicated(x, keep="last"),
        aset.nunique(x),
        *aset.unique_all(x, size=7),
        aset.setdiff1d(x, y, size=4),
        aset.remap(x, [3, 1], [30, 10], default=-1),
        aset.nearest(x, y),
        aset.issubset(x, y),
        aset.isdisjoint(x, y),
        aset.unique_consecutive(x, size=5),
        *aset.join(x, y, how="left", size=9),
    ]


def pairs(length):
    return np.random.default_rng(length).choice([NAN, -0.0, 1e-40, 1, 2, 3, 3, 4.5], (length, 2))


def agree(lib, found, expected):
    for position, (result, wanted) in enumerate(zip(found, expected, strict=True)):
        assert result.dtype == wanted.dtype, position
        np.testing.assert_array_equal(lib.fetch(result), lib.fetch(wanted), err_msg=str(position))
