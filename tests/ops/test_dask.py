import datetime
import time

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle
from tests.support.checks import objects
from tests.support.values import NAN

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")


def refuse(*args, **kwargs):
    raise AssertionError("something was computed while the graph was built")


@pytest.fixture(params=["shared", "partitioned"])
def strategy(request):
    """A set is shared if it is well below Dask's chunk size."""
    size = "128MiB" if request.param == "shared" else "100B"
    with dask.config.set({"scheduler": refuse, "array.chunk-size": size}):
        yield request.param


def computed(result):
    fields = result if isinstance(result, tuple) else (result,)
    assert all(isinstance(field, da.Array) for field in fields)
    values = dask.compute(*fields, scheduler="sync")
    for field, value in zip(fields, values, strict=True):
        assert field.dtype == value.dtype
        assert all(np.isnan(n) or n == m for n, m in zip(field.shape, value.shape, strict=True))
    return values


def agree(call, lazy, eager):
    expected = call(*eager)
    expected = expected if isinstance(expected, tuple) else (expected,)
    for found, wanted in zip(computed(call(*lazy)), expected, strict=True):
        assert found.dtype == wanted.dtype
        assert found.shape == wanted.shape
        assert oracle.comparable(found.ravel().tolist()) == oracle.comparable(
            wanted.ravel().tolist()
        )


def calls(axis):
    return {
        "isin": lambda x, y: aset.isin(x, y, axis=axis),
        "isin inverted": lambda x, y: aset.isin(x, y, invert=True, equal_nan=True, axis=axis),
        "index_of": lambda x, y: aset.index_of(x, y, missing=-7, equal_nan=True, axis=axis),
        "Lookup": lambda x, y: aset.Lookup(y, axis=axis).index_of(x),
        "unique": lambda x, y: aset.unique(x, True, True, True, axis),
        "each NaN": lambda x, y: aset.unique(x, True, True, True, axis, equal_nan=False),
        "sized": lambda x, y: aset.unique(x, True, False, True, axis, size=45),
        "duplicated": lambda x, y: tuple(
            aset.duplicated(x, keep=k, axis=axis) for k in ("first", "last", False)
        ),
        "nunique": lambda x, y: aset.nunique(x, equal_nan=False, axis=axis),
        "intersect1d": lambda x, y: aset.intersect1d(
            x, y, return_indices=True, equal_nan=True, axis=axis
        ),
        "intersect1d sized": lambda x, y: aset.intersect1d(
            x, y, return_indices=True, axis=axis, size=40
        ),
        "setdiff1d": lambda x, y: aset.setdiff1d(x, y, axis=axis),
        "setdiff1d in order": lambda x, y: aset.setdiff1d(x, y, True, axis=axis),
        "setxor1d": lambda x, y: aset.setxor1d(x, y, axis=axis),
        "union1d": lambda x, y: aset.union1d(x, y, axis=axis, size=60, fill_value=None),
        "join": lambda x, y: aset.join(x, y, how="outer", equal_nan=True, axis=axis),
        "join sized": lambda x, y: aset.join(x, y, axis=axis, size=70),
        "issubset": lambda x, y: (aset.issubset(x, y, axis=axis), aset.isdisjoint(x, y, axis=axis)),
        "intersect_many": lambda x, y: aset.intersect_many([x, y, x], axis=axis),
        "union_many": lambda x, y: aset.union_many([y, x, y], axis=axis, size=50),
        "runs": lambda x, y: aset.unique_consecutive(
            x, return_inverse=True, return_counts=True, axis=axis
        ),
    }


def sample(name):
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 40, 60), rng.integers(20, 60, 48)
    floats = np.where(x % 7 == 0, NAN, x), np.where(y % 9 == 0, NAN, y / 2)
    return {
        "mixed dtypes": (x.astype("uint8"), floats[1].astype("float32"), None),
        "NaN": (*floats, None),
        "grid": (floats[0].reshape(6, 10), floats[1].reshape(8, 6), None),
        "rows": (floats[0].reshape(-1, 2) % 3, floats[1].reshape(-1, 2) % 3, 0),
        "columns": (x.reshape(2, -1) % 4, y.reshape(2, -1) % 3, 1),
        "text": (x.astype("U2"), y.astype("U5"), None),
        "masked": (np.ma.masked_less(x, 5), np.ma.masked_greater(y, 35), None),
        "empty": (x[:0], y, None),
    }[name]


@pytest.mark.parametrize("call", calls(None))
@pytest.mark.parametrize(
    "name", ["mixed dtypes", "NaN", "grid", "rows", "columns", "text", "masked", "empty"]
)
def test_answers_equal_the_in_memory_ones(strategy, name, call):
    x, y, axis = sample(name)
    lazy = [
        da.from_array(side, chunks=13 if side.ndim == 1 else 5, asarray=False) for side in (x, y)
    ]
    agree(calls(axis)[call], lazy, (x, y))


@pytest.mark.parametrize("call", calls(None))
def test_unknown_chunk_sizes_and_plain_data(strategy, call):
    x, y, _ = sample("NaN")
    lazy_x, lazy_y = (da.from_array(side, chunks=2 * len(side) // 7) for side in (x, y))
    lazy_x, lazy_y, x, y = lazy_x[~(lazy_x > 30)], lazy_y[lazy_y != 12], x[~(x > 30)], y[y != 12]
    agree(calls(None)[call], (lazy_x, lazy_y), (x, y))
    agree(calls(None)[call], (lazy_x, y.tolist()), (x, y))
    if call.startswith(("i", "j", "set", "union", "Lookup")):
        agree(calls(None)[call], (x, lazy_y), (x, y))


def test_inputs_that_dask_gets_wrong():
    d = da.from_array(np.array([5, 3, 5]), chunks=2)
    assert [f.tolist() for f in computed(aset.unique(d[d > 3], return_counts=True))] == [[5], [2]]
    nans = da.from_array(np.array([NAN, 4, NAN, 4]), chunks=2)
    assert computed(aset.unique(nans, return_counts=True))[1].tolist() == [2, 2]
    assert computed(aset.isin(d, {3}))[0].tolist() == [False, True, False]
    assert computed(aset.isin(da.full(1, 0.3, dtype="float32"), [0.3]))[0].tolist() == [True]


def test_elementwise_results_keep_the_chunks(strategy):
    host = np.arange(35.0).reshape(5, 7)
    host[2, 3] = NAN
    x = da.from_array(host, chunks=(2, 3))
    for call in (
        lambda x: aset.isin(x, x[:3] * 2),
        lambda x: aset.index_of(x, x[::-1]),
        lambda x: aset.isin(x, x[:, ::2], batch_dims=1),
        lambda x: aset.duplicated(x % 4),
        aset.isnan,
        aset.isfinite,
    ):
        assert call(x).chunks == x.chunks
        agree(call, [x], [host])
    for call in (aset.any_nan, aset.all_finite, lambda x: aset.nunique(x // 3, batch_dims=1)):
        agree(call, [x], [host])
    assert strategy in aset.explain(x, x).reason


def test_chunks_keep_their_library(strategy):
    jnp = pytest.importorskip("jax.numpy")
    x = da.arange(40, chunks=10, dtype="int32").map_blocks(jnp.asarray, meta=jnp.zeros(0, "int32"))
    for result, expected in [
        (aset.isin(x, x[::2]), [True, False] * 20),
        (aset.unique(x // 2, return_counts=True)[1], [2] * 20),
        (aset.setdiff1d(x, [*range(3, 50)]), [0, 1, 2]),
    ]:
        chunks = dask.compute(*result.to_delayed(), scheduler="sync")
        assert all(isinstance(chunk, jnp.ndarray) for chunk in chunks)
        assert np.concatenate(chunks).tolist() == expected


def test_a_dask_array_inside_xarray_stays_lazy(strategy):
    x = pytest.importorskip("xarray").DataArray(da.arange(4, chunks=2))
    assert computed(aset.isin(x, [1]))[0].tolist() == [False, True, False, False]


def test_what_cannot_be_lazy(strategy):
    x = da.arange(4, chunks=2)
    with pytest.raises(ValueError, match="would have to compute"):
        aset.index_of(x, x, missing="raise")
    with pytest.raises(ValueError, match="sorted=False"):
        aset.unique(x, sorted=False)
    with pytest.raises(TypeError, match="out cannot be filled lazily"):
        aset.isin(x, x, out=np.zeros(4, bool))
    with pytest.raises(TypeError, match="would have to compute"):
        len(aset.Lookup(x))
    with pytest.raises(ValueError, match="kind must be"):
        aset.isin(x, x, kind="quick")
    with pytest.raises(TypeError, match="same library"):
        aset.isin(x, pytest.importorskip("array_api_strict").asarray([1]))


def test_graph_size():
    def tasks(chunks, set_chunk):
        x, y = (da.zeros(chunks * size, chunks=size, dtype="int64") for size in (10**6, set_chunk))
        return len(aset.isin(x, y).dask)

    assert tasks(400, 10) <= 3 * 400 + 401
    assert tasks(400, 10**6) <= 30 * tasks(40, 10**6)


def test_no_task_holds_a_frequent_value_or_a_whole_operand(monkeypatch):
    from arrayset._dask import partition

    sizes, joined = [], partition.joined
    monkeypatch.setattr(
        partition, "joined", lambda *args: sizes.append(len(found := joined(*args))) or found
    )
    host = np.where(np.arange(40_000) % 2, 7, np.arange(40_000) ** 2)
    x = da.from_array(host, chunks=2_000)
    with dask.config.set({"array.chunk-size": "1kB"}):
        assert computed(aset.isin(x, x + 0))[0].all()
    assert 0 < max(sizes) < 1_500


def slowly(chunk):
    time.sleep(0.05)
    return chunk


@pytest.mark.filterwarnings("ignore")
def test_a_killed_worker_changes_no_answer():
    rng = np.random.default_rng(0)
    hosts = [rng.integers(0, 50_000, 40_000) * 2**30 for _ in range(2)]
    x, y = (da.from_array(host, chunks=2_000).map_blocks(slowly) for host in hosts)
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60}
    with (
        dask.config.set({"array.chunk-size": "1kB"}),
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        futures = client.compute([aset.index_of(x, y), aset.isin(x, hosts[1]), aset.unique(x)])
        victim = cluster.workers[0]
        while not any(
            ws.has_what for ws in cluster.scheduler.workers.values() if ws.name == victim.name
        ):
            time.sleep(0.01)
        assert not any(future.done() for future in futures[::2])
        victim.process.process._process.kill()
        positions, flags, distinct = client.gather(futures)
    first, second = (host.tolist() for host in hosts)
    assert positions.tolist() == oracle.index_of(first, second)
    assert flags.tolist() == oracle.isin(first, second)
    assert distinct.tolist() == sorted(set(first))


@pytest.mark.parametrize(
    "make",
    [datetime.timedelta, lambda i: frozenset([i]), lambda i: (NAN, i), lambda i: i % 2 or {1: i}],
)
def test_objects_without_one_order(make):
    x = objects(*map(make, (8, 10, 12, 12, 10, 8, 10, 12)), None, "a", 3)
    lazy = da.from_array(x, 3)
    for call in (aset.nunique, aset.duplicated, lambda x: aset.setdiff1d(x[:3], x[3:])):
        agree(call, [lazy], [x])


def test_plain_data_is_read_as_in_memory():
    x, records = np.array([3, 4], ">i4"), np.array([(1, 2), (3, 4)], "i4,i2")
    for array, data in ((x, {(3, 4): 0}.keys()), (records, [(3, 4)])):
        for call in (aset.isin, lambda x, y: aset.setdiff1d(x, y, assume_unique=True)):
            agree(call, [da.from_array(array, 1), data], [array, data])


@pytest.mark.parametrize("holder", [lambda items: objects(*items), "Series"])
@pytest.mark.parametrize("call", [aset.isin, aset.index_of, aset.setdiff1d])
def test_sets_whose_strings_join_alike_get_their_own_tasks(holder, call):
    hold = pytest.importorskip("pandas").Series if holder == "Series" else holder
    x, sets = objects("p-q", "p"), [hold(["p-q", "r"]), hold(["p", "q-r"])]
    found = dask.compute(*(call(da.from_array(x, 1), y) for y in sets), scheduler="sync")
    assert [result.tolist() for result in found] == [call(x, y).tolist() for y in sets]
    assert found[0].tolist() != found[1].tolist()
    assert call(da.from_array(x, 1), sets[0]).name == call(da.from_array(x, 1), sets[0]).name


def test_the_first_complex_nan_is_the_match(strategy):
    host = np.array([complex(5, NAN), complex(1, NAN), 2, 3])
    x = da.from_array(host, 2)
    unsized = x[da.ones(4, dtype=bool, chunks=2)]
    assert computed(aset.index_of(x, unsized, equal_nan=True))[0].tolist() == [0, 0, 2, 3]
    agree(lambda a, b: aset.intersect1d(a, b, False, True, equal_nan=True), (x, x), (host, host))


@pytest.mark.usefixtures("fixed_engine")
def test_explain_reads_a_set_that_is_in_memory():
    x = da.arange(10**6, chunks=250_000)
    kinds = [aset.explain(x, y).kind for y in (np.arange(1000), np.arange(1000) << 40, [1])]
    assert kinds == ["table", "hash", "compare"]
    assert aset.explain(x.reshape(-1, 2), [[1, 2**40], [3, 4]], axis=0).kind == "hash"
    assert aset.explain(x.astype("int8"), x.astype("int8")).kind == "table"


@pytest.mark.parametrize("equal_nan", [False, True])
def test_runs_that_span_chunks(strategy, equal_nan):
    host = np.array([1, 1, 1, 1, 1, 1, 1, 9, 9, NAN, NAN, NAN, 2, 9, 9, 2, 2, 3])
    x = da.from_array(host, 2)
    options = {"return_inverse": True, "return_counts": True, "equal_nan": equal_nan}
    agree(lambda x: aset.unique_consecutive(x, **options), [x], [host])
    agree(lambda x: aset.unique_consecutive(x[x != 9], size=9, **options), [x], [host])


@pytest.mark.parametrize("lazy", ["x", "keys", "values", "x keys", "x values", "x keys values"])
def test_remap_and_nearest_with_any_part_lazy(strategy, lazy):
    host = {"x": np.arange(24).reshape(4, 6) % 9, "keys": np.array([7, 2, 4, 2])}
    host["values"] = np.arange(8, dtype="uint8").reshape(4, 2)
    given = [da.from_array(a, 3) if name in lazy.split() else a for name, a in host.items()]
    for call in (
        lambda x, keys, values: aset.remap(x, keys, values, default=-1),
        lambda x, keys, values: aset.remap(x, keys, values[:, 0], default=x),
        lambda x, keys, values: aset.remap(x, keys, values[:, 0], default=host["x"] / 2),
        lambda x, keys, values: aset.remap(x[:, :1], keys[:, None], values, default=[0, 9], axis=0),
    ):
        agree(call, given, host.values())
    if lazy != "values":
        agree(lambda x, keys, _: aset.nearest(x, keys, atol=1), given, host.values())


def test_the_other_jobs_on_dask(strategy):
    host = np.array([[1, 2, 1], [3, 3, 3]])
    x, growing = da.from_array(host, (1, 2)), aset.GrowingLookup([3, 2])
    for call in (
        lambda x: aset.duplicated(x, keep="last", batch_dims=1),
        lambda x: aset.remap(x, {1: "a", 3: "bb"}, default=""),
        lambda x: aset.remap(
            x.astype("uint64") << 62, {2**62: 5}, default=x.astype("uint64") << 62
        ),
        lambda x: aset.remap(aset.columns(x, x + 1), {(3, 4): 7}, default=0),
        lambda x: aset.join(aset.columns(x, x), [(3, 3), (1, 2)], how="left"),
        lambda x: aset.remap(x, [[0, 1], [2, 3]], x[:, :2], default=host.tolist()),
        lambda x: aset.remap(x, [1], [[4, 5, 6]], default=x[0]),
        lambda x: aset.issubset({1, 3}, x),
        lambda x: aset.intersect_many([[1, 2, 3], [3, 1], x]),
        lambda x: aset.isin(x, [1, 3], assume_sorted=True),
        growing.index_of,
    ):
        agree(call, [x], [host])
    for error, message, call in [
        (ValueError, "pass default=", lambda: aset.remap(x, {1: 2})),
        (ValueError, "sorted=False", lambda: aset.union1d(x, x, sorted=False)),
        (TypeError, "Dask array", lambda: growing.add(x)),
    ]:
        with pytest.raises(error, match=message):
            call()
