"""Subnormals on a processor that has been told to take them for zero."""

from contextlib import contextmanager

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import F, T
from tests.support.processes import output

torch = pytest.importorskip("torch")


@contextmanager
def flushing():
    assert torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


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


@pytest.mark.backends("torch-device")
def test_every_pair_of_dtypes_on_a_torch_device(lib, dtype):
    pools = {other: values.pool(other) for other in lib.dtypes}
    arrays = {other: lib.array(pool, other) for other, pool in pools.items()}
    with flushing():
        results = {other: aset.isin(arrays[dtype], members) for other, members in arrays.items()}
        count = aset.nunique(arrays[dtype])
    for other, found in results.items():
        assert found.tolist() == oracle.isin(pools[dtype], pools[other]), other
    assert count == len(oracle.unique(pools[dtype])[0])


# Each program starts with no pool. The barrier makes each of three threads take one item.
POOL = """
import threading
import numpy as np, arrayset as aset
from arrayset._backends import NUMPY
from arrayset._threads import parallel_map
aset.set_num_threads(3)
tiny = np.full(4_000_000, 5e-324)
barrier = threading.Barrier(3, timeout=20)

def flushes(item):
    barrier.wait()
    return NUMPY.flushes_subnormals

def report():
    print(set(parallel_map(flushes, range(3))), aset.isin(tiny, [0.0]).sum())
"""


@pytest.mark.parametrize("first", [True, False])
def test_helpers_flush_only_when_their_caller_does(first):
    modes = [first, not first, first]
    code = f"""
    import torch
    for mode in {modes}:
        torch.set_flush_denormal(mode)
        report()
    """
    assert output(POOL, code).splitlines() == [f"{{{mode}}} 0" for mode in modes]


def test_after_a_first_large_call_inside_a_jax_callback():
    pytest.importorskip("jax")
    code = """
    import jax
    def callback(x):
        report()
        return x
    jax.jit(lambda x: jax.pure_callback(callback, x, x))(1.0).block_until_ready()
    report()
    """
    assert output(POOL, code) == "{True} 0\n{False} 0\n"


def test_a_helper_that_was_made_to_flush_takes_no_more_work():
    code = """
    import torch
    parallel_map(lambda item: (barrier.wait(), torch.set_flush_denormal(True)), range(3))
    torch.set_flush_denormal(False)
    print(sum(aset.isin(tiny, [0.0]).sum() for _ in range(5)))
    """
    assert output(POOL, code) == "0\n"
