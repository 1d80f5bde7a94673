"""Every function on NumPy results, against the oracle."""

import pickle

import numpy as np

import arrayset as aset

from . import oracle

T, F = True, False


def objects(*items):
    return np.fromiter(items, dtype=object)


def same(found, expected):
    return oracle.comparable(np.ravel(found).tolist()) == oracle.comparable(expected)


def check_every_function(x, y, first, second):
    """`first` and `second` are the values of `x` and `y`, flattened."""
    for equal_nan in (F, T):
        assert same(
            aset.index_of(x, y, equal_nan=equal_nan), oracle.index_of(first, second, equal_nan)
        )
        found = aset.Lookup(y, equal_nan=equal_nan).contains(x)
        assert same(found, oracle.isin(first, second, equal_nan))
    assert same(aset.isin(x, y), oracle.isin(first, second))
    for found, expected in zip(aset.unique(x, T, T, T), oracle.unique(first), strict=True):
        assert same(found, expected)
    assert same(aset.unique(x), oracle.unique(first)[0])
    assert same(aset.duplicated(x, keep="last"), oracle.duplicated(first, "last"))
    for name in ("intersect1d", "setdiff1d", "setxor1d", "union1d"):
        assert same(getattr(aset, name)(x, y), getattr(oracle, name)(first, second))


def size_for(lib, expected):
    return None if lib.dynamic else len(expected)


def twins(growing):
    return growing, pickle.loads(pickle.dumps(growing))
