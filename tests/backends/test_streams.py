"""CuPy's devices, streams and graphs."""

from contextlib import contextmanager

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import F, T

pytestmark = pytest.mark.backends("cupy-on-cpu", "cupy")


@contextmanager
def own_stream(lib):
    lib.device.synchronize()
    with lib.scope(), lib.cupy.cuda.Stream(non_blocking=True) as stream:
        yield stream
        stream.synchronize()


def captured(stream, call):
    stream.begin_capture()
    try:
        result = call()
    finally:
        graph = stream.end_capture()
    return result, graph


def test_isin_can_be_captured_in_a_cuda_graph(lib):
    x, y = lib.array([1, 2, 3]), lib.array(range(2, 100, 2))
    with own_stream(lib) as stream:
        aset.isin(x, y, kind="compare")  # compiles the kernels
        found, graph = captured(stream, lambda: aset.isin(x, y, kind="compare"))
        graph.launch()
    lib.check_flags(found, [False, True, False])


@pytest.mark.parametrize("of", ["int16", "int32", "int64", "float32"])
@pytest.mark.parametrize("stop", [[2, 7, 900], [2, 7.0, 0.5], set(range(2, 500, 5))], ids=len)
@pytest.mark.parametrize("prepared", [False, True])
def test_stop_tokens_in_a_captured_decode_loop(lib, of, stop, prepared):
    tokens, lookup = lib.array([0, 3], of), aset.Lookup(sorted(stop))
    with own_stream(lib) as stream:
        done, graph = captured(
            stream, lambda: lookup.contains(tokens) if prepared else aset.isin(tokens, stop)
        )
        bystanders = [lib.cupy.full(16, 77) for _ in range(9)]  # would get its scratch memory
        for step in range(1, 9):
            tokens += 1
            graph.launch()
            lib.check_flags(done, [step in stop, step + 3 in stop])
        assert all(lib.fetch(array).tolist() == [77] * 16 for array in bystanders)


@pytest.mark.parametrize("on_device", [False, True])
def test_a_lookup_keeps_nothing_that_was_only_recorded(lib, on_device):
    elements, members = values.overlapping("int64", 500, 700)
    x, lookup = lib.array(elements), aset.Lookup(lib.array(members) if on_device else members)
    expected = oracle.index_of(elements.tolist(), members.tolist())
    with own_stream(lib) as stream:
        recorded, graph = captured(stream, lambda: lookup.index_of(x))
        lib.check_indices(lookup.index_of(x), expected)
        graph.launch()
    lib.check_indices(recorded, expected)


def test_a_lookup_made_while_recording_never_keeps_a_table(lib):
    x, keys = lib.array([1, 2, 3]), lib.array(range(0, 150, 3))
    with own_stream(lib) as stream:
        lookup, graph = captured(stream, lambda: aset.Lookup(keys))
        lookup.contains(x)  # its keys are not there yet
        graph.launch()
        lib.check_flags(lookup.contains(x), [F, F, T])


@pytest.mark.backends("cupy-on-cpu")
@pytest.mark.parametrize("on_device", [False, True])
def test_a_lookup_built_on_one_stream_serves_another(lib, on_device):
    elements, members = values.overlapping("int64", 500, 50)
    x, y = lib.array(elements), lib.array(members) if on_device else members
    with own_stream(lib) as slow, lib.hold(slow):
        lookup = aset.Lookup(y)
        lookup.index_of(x)
        with lib.cupy.cuda.Stream(non_blocking=True):
            found = lib.fetch(lookup.index_of(x))
    assert found.tolist() == oracle.index_of(elements.tolist(), members.tolist())


def test_copies_land_on_the_device_of_the_data(lib):
    x = lib.array([[3, 1], [1, 3], [3, 1]])
    lib.check_flags(aset.Lookup(x.T).contains(x.T), [[T] * 3] * 2)
    lib.check_indices(aset.union1d(x.T, [2]), [1, 2, 3])
    lib.check_indices(aset.unique(x.T, axis=1), [[1, 3], [3, 1]])
    lookup = aset.Lookup(x.T[:, :1], axis=1)
    assert (len(lookup), [3, 1] in lookup, x[1] in lookup) == (1, T, F)
    assert "cupy" in repr(lookup)


def test_dask_tasks_enter_the_device_of_their_chunks(lib):
    dask, da = map(pytest.importorskip, ["dask", "dask.array"])
    with lib.scope():
        x, y = (da.from_array(lib.array(np.arange(12) * n), 5, asarray=False) for n in (2, 3))
    for result, expected in [
        (aset.intersect1d(x, y), [0, 6, 12, 18]),
        (aset.unique(x, return_counts=True)[1], [1] * 12),
        (aset.index_of(x, y)[:], [0, -1, -1, 2, -1, -1, 4, -1, -1, 6, -1, -1]),
    ]:
        chunks = dask.compute(*result.to_delayed(), scheduler="threads")
        assert {chunk.device.id for chunk in chunks} == {lib.device.id}
        assert [value for chunk in chunks for value in chunk.tolist()] == expected
