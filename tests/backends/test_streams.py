"""CuPy's devices, streams and graphs."""

import gc
from contextlib import contextmanager
from functools import partial
from importlib import import_module

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import F, T
from tests.support.lookup_uses import KEYS, QUERY, USES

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


@contextmanager
def bystanders(lib):
    """Take all the memory that the current stream's pool has free, and check that it stays ours."""
    pool, taken, size = lib.cupy.get_default_memory_pool(), [], 1 << 22
    while size >= 512:
        before = pool.total_bytes()
        taken.append(lib.cupy.empty(size, "uint8"))
        taken[-1].data.memset_async(77, size)
        if pool.total_bytes() > before:  # no free block was so large
            size //= 2
    yield
    assert all((lib.fetch(array) == 77).all() for array in taken)


def used_bytes(lib):
    with lib.scope():
        return lib.cupy.get_default_memory_pool().used_bytes()


@contextmanager
def joining(lib, stream):
    """Move to a second stream, which thereby takes part in the first one's capture."""
    with lib.cupy.cuda.Stream(non_blocking=True) as side:
        side.wait_event(stream.record())
        yield side
        stream.wait_event(side.record())


@pytest.mark.parametrize("count", [2_000, 131_073])
@pytest.mark.parametrize("capturer", ["this stream", "another stream", "another library"])
def test_a_graph_owns_its_scratch_memory(lib, count, capturer):
    x, y = lib.array([1, 2, 3]), lib.array(np.arange(count)[::-1] * 2)
    gc.collect()
    before = used_bytes(lib)
    with own_stream(lib) as stream:
        runtime, working = lib.cupy.cuda.runtime, stream
        if capturer == "another library":
            runtime.streamBeginCapture(stream.ptr, runtime.streamCaptureModeRelaxed)
            found = aset.isin(x, y)
            handle = runtime.streamEndCapture(stream.ptr)
            launch = partial(runtime.graphLaunch, runtime.graphInstantiate(handle), stream.ptr)
        elif capturer == "another stream":
            stream.begin_capture()
            with joining(lib, stream) as working:
                found = aset.isin(x, y)
            launch = stream.end_capture().launch
        else:
            stream.begin_capture()
            found = aset.isin(x, y)
            launch = stream.end_capture().launch
        with working, bystanders(lib):
            launch()
            assert lib.fetch(found).tolist() == [F, T, F]
    del found, launch
    if capturer != "another library":  # which never says that its graph has ended
        assert used_bytes(lib) == before


@pytest.mark.backends("cupy-on-cpu")
def test_a_graph_records_the_release_of_stream_ordered_memory(lib):
    x, y = lib.array([1, 2, 3]), lib.array(range(0, 4000, 2))
    buffers = import_module("tests.support.cupy_on_cpu.runtime")._buffers
    with own_stream(lib) as stream, lib.cupy.cuda.using_allocator(lib.cupy.cuda.malloc_async):
        before = set(buffers)
        found, graph = captured(stream, lambda: aset.isin(x, y))
        assert set(buffers) - before == {found.data.ptr}
        graph.launch()
        assert lib.fetch(found).tolist() == [F, T, F]
        del found


@pytest.mark.parametrize("use", [use for use in USES if use != "one of many"])  # that reads back
def test_a_graph_keeps_the_lookup_that_it_reads(lib, use):
    (ask, expected), x = USES[use], lib.array(QUERY)
    before = used_bytes(lib)
    with own_stream(lib) as stream:
        lookups = [aset.Lookup(lib.array(KEYS))]
        ask(x, lookups[0])
        found, graph = captured(stream, lambda: ask(x, lookups.pop()))
        with bystanders(lib):
            graph.launch()
            assert lib.fetch(found).tolist() == expected
    del found, graph
    assert used_bytes(lib) <= before


def answer_on_a_slow_stream(lib, ask, meanwhile):
    """Ask on a stream that lags, while the current one runs `meanwhile` and reuses its memory."""
    slow = lib.cupy.cuda.Stream(non_blocking=True)
    with lib.hold(slow):
        with slow:
            found = ask()
        meanwhile()
        with bystanders(lib), slow:
            return found.tolist()


@pytest.mark.backends("cupy-on-cpu")
@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("kind_of_lookup", ["fixed", "fixed, of a list", "growing"])
def test_a_lookup_may_be_deleted_while_another_stream_reads_it(lib, use, kind_of_lookup):
    (ask, expected), x = USES[use], lib.array(QUERY)
    with own_stream(lib):
        keys = KEYS if kind_of_lookup == "fixed, of a list" else lib.array(KEYS)
        before = used_bytes(lib)
        lookups = [(aset.GrowingLookup if kind_of_lookup == "growing" else aset.Lookup)(keys)]
        ask(x, lookups[0])  # builds on this stream
        assert answer_on_a_slow_stream(lib, lambda: ask(x, lookups[0]), lookups.clear) == expected
    assert used_bytes(lib) <= before


@pytest.mark.backends("cupy-on-cpu")
@pytest.mark.parametrize("axis", [None, 0])
@pytest.mark.parametrize("use", ["index_of", "keys"])
def test_a_lookup_may_grow_while_another_stream_reads_it(lib, use, axis):
    def array(numbers):
        return lib.array(numbers if axis is None else [[n, n] for n in numbers])

    (ask, expected), x, more = USES[use], array(QUERY), array(range(5000, 9000))
    with own_stream(lib):
        lookup = aset.GrowingLookup(array(KEYS), axis=axis)
        ask(x, lookup)
        found = answer_on_a_slow_stream(lib, lambda: ask(x, lookup), lambda: lookup.add(more))
    assert found == (array(KEYS).tolist() if use == "keys" else expected)


@pytest.mark.backends("cupy-on-cpu")
@pytest.mark.parametrize("make", [aset.Lookup, aset.GrowingLookup])
@pytest.mark.parametrize("use", ["contains", "forced kind", "keys"])
def test_a_new_lookup_is_ready_for_any_stream(lib, make, use):
    (ask, expected), x, keys = USES[use], lib.array(QUERY), lib.array(KEYS)
    with own_stream(lib) as slow, lib.hold(slow):
        lookup = make(keys)
        with lib.cupy.cuda.Stream(non_blocking=True):
            assert lib.fetch(ask(x, lookup)).tolist() == expected


@pytest.mark.backends("cupy-on-cpu")
def test_a_lookup_remembers_only_the_streams_that_are_busy(lib):
    x, lookup = lib.array(QUERY), aset.Lookup(lib.array(KEYS))

    def events_after_ten_more_streams():
        for _ in range(10):
            with own_stream(lib):
                lookup.contains(x)
        return sum(isinstance(thing, lib.streams.Event) for thing in lib.streams.objects.values())

    assert events_after_ten_more_streams() >= events_after_ten_more_streams()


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
