"""Inputs that could hang or fill the memory, and arrays on disk."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import arrayset as aset
from tests.support.memory import result_and_peak

CAPPED = """
import os, resource, signal, threading
import numpy as np, arrayset as aset
aset.set_num_threads(1)
with open("/proc/self/statm") as usage:
    cap = int(usage.read().split()[0]) * resource.getpagesize() + 2**30
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
signal.alarm(120)  # a deadlock takes no CPU time

def raises(error, words, function, *operands, **options):
    try:
        function(*operands, **options)
    except error as found:
        assert words in str(found), found
    else:
        raise AssertionError(f"not refused: {function.__name__} {options}")
"""

LISTS = """
def refused(error, words, data, element=(1,)):
    raises(error, words, aset.isin, element, data)

loop = []
loop += [loop, loop]
refused(ValueError, "holds itself", loop)
refused(ValueError, "holds itself", np.fromiter([loop], object), np.array([1], object))
deep = [1]
for _ in range(64):
    deep = [deep]
refused(ValueError, "more than 64 deep", deep)
assert aset.isin([1], deep[0])
refused(MemoryError, "10,000,000,000,000 values", range(10**13))
refused(MemoryError, "bytes", range(2**70))
refused(MemoryError, "bytes", [range(10**13)])
refused(MemoryError, "bytes", [[[0] * 10**4] * 10**4] * 10**4)
refused(MemoryError, "bytes", [np.broadcast_to(1, 10**13)])
refused(MemoryError, "bytes", range(10**13), aset.columns([1], [2]))
for sets, depth in (([range(10**13), {1}], 1), ([range(2**70), {1}], 1), ([range(10**13)], 2)):
    raises(MemoryError, "bytes", aset.isin, [[1], [2]], sets, batch_dims=depth)

short = [str(i) for i in range(100_000)]
words = [*short, "x" * 10_000]
assert aset.isin(np.array(["7", "x"], object), set(words)).tolist() == [True, False]
assert aset.Lookup(words).contains(words[-2:]).all()
assert len(aset.union1d(short, words[-1:])) == aset.nunique(words) == len(words)
"""

SIZES = """
for size, words in ((2**63 - 1, "9,223,372,036,854,775,807"), (10**13, "10000000000000")):
    for function in (aset.unique, aset.unique_consecutive):
        raises(MemoryError, words, function, [1], size=size)
    for function in (aset.intersect1d, aset.union1d, aset.setdiff1d, aset.setxor1d):
        raises(MemoryError, words, function, [1], [1], size=size)
    raises(MemoryError, f"{size:,}", aset.join, [1], [1], size=size)

endless = np.broadcast_to(1.0, 10**13)
for function in (aset.isin, aset.index_of, aset.nearest):
    raises(MemoryError, "000", function, endless, [1])
for function in (aset.isnan, aset.duplicated):
    raises(MemoryError, "000", function, endless)
"""

FORK = """
parent, building, forked = os.getpid(), threading.Event(), threading.Event()

class Key:
    def __hash__(self):
        if threading.current_thread().name == "builder" and os.getpid() == parent:
            building.set()
            forked.wait()
        return 0

keys = np.array([Key(), Key()])
lookup = aset.Lookup(keys)
threading.Thread(target=lookup.index_of, args=[keys], name="builder", daemon=True).start()
building.wait()
if not os.fork():
    signal.alarm(20)
    os._exit(lookup.index_of(keys).tolist() != [0, 1])
assert os.wait()[1] == 0
"""

# These reserve more address space than the cap would leave, so they come first.
WITH_JAX = """
import jax, numpy as np
jax.config.update("jax_enable_x64", False)
seven = jax.numpy.array([7], "int8", device=jax.devices("cpu")[0])
keys = np.zeros(2**31 + 1000, "int8")  # pages that are never written take no memory
keys[2**31 + 995] = 7
"""

OVERFLOW = """
raises(OverflowError, "2,147,484,643", aset.index_of, seven, keys)
assert aset.index_of(seven, keys[-1000:]).tolist() == [995]
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
@pytest.mark.parametrize("code", [LISTS, SIZES, FORK], ids=["lists", "sizes", "fork"])
def test_limits_under_a_cap_on_memory_and_time(code):
    run(CAPPED + code)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_a_position_beyond_the_index_dtype():
    pytest.importorskip("jax")
    run(WITH_JAX + CAPPED + OVERFLOW)


def run(code):
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.usefixtures("fixed_engine")
@pytest.mark.parametrize(("library", "name"), [("pyarrow", "array"), ("polars", "Series")])
def test_one_long_string_widens_no_column(library, name):
    words = [str(i) for i in range(50_000)] + ["x" * 10_000]
    c = getattr(pytest.importorskip(library), name)(words)
    for call in (lambda: aset.isin(c, c).sum(), lambda: len(aset.unique(c))):
        count, peak = result_and_peak(call)
        assert count == len(words)
        assert peak < 40e6


def on_disk(kind, path, values, chunks):
    if kind == "memmap":
        np.save(path / "x.npy", values)
        return np.load(path / "x.npy", mmap_mode="r")
    if kind == "zarr":
        return pytest.importorskip("zarr").create_array(path / "x", data=values, chunks=chunks)
    file = pytest.importorskip("h5py").File(path / "x.h5", "w")
    return file.create_dataset("x", data=values, chunks=chunks if kind == "hdf5 chunks" else None)


@pytest.mark.usefixtures("fixed_engine")
@pytest.mark.parametrize("kind", ["memmap", "hdf5", "hdf5 chunks", "zarr"])
@pytest.mark.parametrize(
    ("shape", "chunks"), [((9_000_000,), (300_001,)), ((30, 500, 600), (2, 256, 256))]
)
def test_arrays_on_disk_are_read_in_blocks(kind, shape, chunks, tmp_path, threads):
    threads(2)
    values = (np.arange(9_000_000.0) % 1001).reshape(shape)
    values.flat[-1] = np.nan
    x = on_disk(kind, tmp_path, values, chunks)
    out = np.memmap(tmp_path / "out", bool, "w+", shape=shape)
    members = np.arange(0, 1000, 3)
    for call, expected in (
        (lambda: aset.isin(x, members, out=out), values % 3 == 0),
        (lambda: aset.isnan(x, out), np.isnan(values)),
        (lambda: aset.any_nan(x), True),
        (lambda: aset.index_of([5, -1], x), [5, -1]),
    ):
        found, peak = result_and_peak(call)
        assert np.array_equal(found, expected)
        assert peak < values.nbytes / 2
    assert aset.isin(x, [0], out=out) is out
    assert aset.nunique(x) == 1002
