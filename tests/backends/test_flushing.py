"""Subnormals on a processor that has been told to take them for zero."""

from contextlib import contextmanager

import numpy as np
import pytest

import arrayset as aset
from tests.support.checks import F, T

torch = pytest.importorskip("torch")


@contextmanager
def flushing():
    """On one thread, since new ones would inherit the mode and keep it."""
    threads = aset.get_num_threads()
    aset.set_num_threads(1)
    assert torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        aset.set_num_threads(threads)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
@pytest.mark.parametrize("repeats", [1, 10_000, 50_000])
def test_subnormals_stay_apart_from_zero(dtype, repeats):
    tiny = np.finfo(dtype).smallest_subnormal
    distinct = np.array([0, tiny, 2 * tiny, 1], dtype)
    x, one = np.tile(distinct, repeats), distinct[1:2]
    with flushing():
        flags = [aset.isin(x, one), aset.Lookup(one).contains(x), aset.index_of(x, one) == 0]
        everything = [aset.unique(x), aset.union1d(x, one), aset.unique_consecutive(distinct)]
        shared, rest = aset.intersect1d(x, one), aset.setdiff1d(x, one)
    assert all(found.tolist() == [F, T, F, F] * repeats for found in flags)
    assert all(found.tolist() == distinct.tolist() for found in everything)
    assert (shared.tolist(), rest.tolist()) == (one.tolist(), distinct[[0, 2, 3]].tolist())


def test_subnormals_of_another_width():
    narrow = np.array([0, 2.0**-149, 2.0**-148, 1], np.float32)
    wide = narrow.astype(np.float64)
    with flushing():
        flags = [aset.isin(narrow, wide[1:2]), aset.isin(wide, narrow[1:2])]
        flags.append(aset.isin(wide, wide[1:2], assume_sorted=True))
    assert all(found.tolist() == [F, T, F, F] for found in flags)
