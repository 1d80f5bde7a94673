"""The stand-in for CUDA has the hazards that other tests rely on it for."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ..support import libraries

pytestmark = pytest.mark.backends("cupy-on-cpu")


@pytest.fixture
def cupy(lib):
    with lib.scope():
        yield lib.cupy


def test_it_does_not_pass_for_hardware(lib):
    with pytest.raises(libraries.UnavailableError, match="no CUDA device"):
        libraries.load("cupy")


def test_a_forgotten_scope_fails(lib):
    with pytest.raises(ValueError, match="different from the current device"):
        lib.array([1]) + 1


def test_reused_memory_is_garbage(lib, cupy):
    cupy.zeros(100, "uint8")
    assert cupy.empty(100, "uint8").get().all()


def test_any_writer_may_win(lib, cupy):
    target, winners = cupy.zeros(1, "int64"), set()
    for _ in range(8):
        target[cupy.zeros(500, "int64")] = cupy.arange(500)
        winners.add(int(target[0]))
    assert len(winners) > 2


def test_only_float32_is_flushed(lib, cupy):
    both_zero = cupy.ElementwiseKernel(
        "float32 a, float64 b", "int8 c", "c = (a == 0) + 2 * (b == 0)"
    )
    assert both_zero(lib.array([1e-40], "float32"), lib.array([1e-310], "float64")).tolist() == [1]


@pytest.mark.parametrize("source", ["float32", "float64"])
@pytest.mark.parametrize("target", ["int32", "int64"])
def test_casts_saturate(lib, cupy, source, target):
    limits = np.iinfo(target)
    x = lib.array([-float(limits.min), -1e30, limits.min, -2.5], source)
    assert x.astype(target).tolist() == [limits.max, limits.min, limits.min, -2]


def test_arrayset_may_not_sort_floats(lib, cupy):
    x = lib.array([2, 1], "float32")
    assert cupy.sort(x).tolist() == [1, 2]
    with pytest.raises(AssertionError, match="floats were sorted"):
        eval("x.argsort()", {"__name__": "arrayset._core", "x": x})


def test_the_meter(lib, cupy):
    with lib.meter() as cost:
        x = cupy.zeros(1000, "int32") + lib.array([1], "int32")
        x.sort()
        assert int(x.sum()) == 1000
    assert [work.size for work in cost.launches] == [4000, 1000, 1000]
    assert cost.sorts == [("sort int32", 1000)]
    assert (cost.uploads, cost.read_backs, cost.allocations) == ([4], [8], [4000, 4, 4000, 8])
    assert (len(cost.passes(1000)), cost.passes(10_000)) == (4, [])


def test_a_graph_runs_when_launched(lib, cupy):
    x = lib.array([3, 1])
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        x += 10
        ordered = cupy.sort(x)
        graph = stream.end_capture()
        assert x.tolist() == [3, 1]
        graph.launch()
        graph.launch()
        assert ordered.tolist() == [21, 23]


@pytest.mark.parametrize("act", ["read", "upload", "stream", "device", "event"])
def test_what_capture_forbids(lib, cupy, act):
    x, earlier = lib.array([1]), cupy.cuda.Stream(non_blocking=True).record()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        forbidden = {
            "read": x.get,
            "upload": lambda: cupy.asarray([1]),
            "stream": stream.synchronize,
            "device": lib.device.synchronize,
            "event": lambda: stream.wait_event(earlier),
        }
        stream.begin_capture()
        with pytest.raises(RuntimeError, match=r"(?i)captur"):
            forbidden[act]()


def test_a_missing_wait_shows(lib, cupy):
    x = lib.array([1])
    writer, reader = (cupy.cuda.Stream(non_blocking=True) for _ in range(2))
    with lib.hold(writer):
        with writer:
            x += 1
            written = writer.record()
            x += 1
        with reader:
            assert (x.tolist(), written.done) == ([1], False)
            reader.wait_event(written)
            assert (x.tolist(), written.done) == ([2], True)
    assert x.tolist() == [3]


def test_a_process_ends_cleanly(lib):
    code = (
        "from tests.support import cupy_on_cpu; cupy_on_cpu.install(); import cupy;"
        "cupy.kept = cupy.arange(3) + cupy.asarray([1]), cupy.cuda.Stream().record()"
    )
    root = Path(__file__).parents[2]
    run = subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
