"""The compiled loops: equal to their definitions, and safe whatever they are given."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import arrayset as aset
from arrayset._backends import NUMPY
from arrayset._core import Engine
from arrayset._engines import host_engine
from arrayset._keys import Keys
from arrayset._plan import compiled as plan
from tests.support import oracle, values
from tests.support.matrix import COMPLEX, DTYPES

pytest.importorskip("numba", exc_type=ImportError)

from arrayset._engines.compiled import bit_table, bucket_loops, buckets, own_slots, search, table
from arrayset._engines.compiled.index import CompiledIndex

REAL = [name for name in DTYPES if name not in (*COMPLEX, "bfloat16")]
KNOWN_MULTIPLIER = (5 << 32) + 3


@pytest.fixture(autouse=True)
def _compiled(use_engine, shrunk):
    use_engine("compiled")


def members_for(probe, dtype, rng):
    """Members, with repeats, for which the planner chooses a probe."""
    limits = np.iinfo(dtype)
    if probe in ("RangeTable", "BitTable"):
        return limits.max - rng.integers(0, 100, 60).astype(dtype)
    count = {"VectorComparison": 7, "OwnSlots": 14, "Buckets": 3_000}[probe]
    pool = rng.integers(limits.min, limits.max, count, dtype=dtype)
    return np.append([limits.min, limits.max], rng.choice(pool, count - 2)).astype(dtype)


CASES = [
    (probe, dtype, positions)
    for dtype in ("int8", "int16", "int32", "int64")
    for probe in ("VectorComparison", "RangeTable", "BitTable", "OwnSlots", "Buckets")
    for positions in (False, True)
    if not (probe in ("VectorComparison", "BitTable") and positions)
    if probe not in ("OwnSlots", "Buckets") or dtype in ("int32", "int64")
]


@pytest.mark.parametrize(("probe", "of", "positions"), CASES)
def test_each_probe_equals_the_definition(monkeypatch, probe, of, positions):
    monkeypatch.setattr(plan, "BYTE_TABLE_SPAN", 0 if probe == "BitTable" else 1 << 16)
    rng, limits = np.random.default_rng(0), np.iinfo(of)
    members = members_for(probe, of, rng)
    strangers = rng.integers(limits.min, limits.max, 999, dtype=of)
    words = np.concatenate([members, members + 1, members - 1, strangers, np.zeros(1, of)])
    for valid in (None, np.arange(len(members)) % 3 > 0):
        keys = Keys(members, valid)
        index = host_engine().index(keys, len(words), positions=positions).build()
        definition = Engine(NUMPY).index(keys, len(words), positions=positions).build()
        assert type(index.probe).__name__ == probe
        for count in (0, 1, 33, 511, 513, 545, len(words)):  # around a prefetch and a batch
            part = Keys(words[:count])
            assert index.find(part).tolist() == definition.find(part).tolist()


def check_compiled(x, y, first, second):
    """`first` and `second` are the values of `x` and `y`, flattened."""
    assert aset.explain(x, y).engine == "compiled"
    for equal_nan in (False, True):
        expected = oracle.index_of(first, second, equal_nan)
        found = aset.index_of(x, y, equal_nan=equal_nan, missing=-7)
        assert np.ravel(found).tolist() == [-7 if place < 0 else place for place in expected]
        found = aset.isin(x, y, equal_nan=equal_nan, invert=True)
        assert np.ravel(found).tolist() == [place < 0 for place in expected]
        found = aset.Lookup(y, equal_nan=equal_nan).index_of(x)
        assert np.ravel(found).tolist() == expected


@pytest.mark.parametrize("of", REAL)
@pytest.mark.parametrize("count", [3, 12, 99])
def test_every_real_dtype(of, count):
    elements = values.pool(of) * 60
    members = values.pool(of)[::-2][:count]
    check_compiled(np.array(elements, of), np.array(members, of), elements, members)


@pytest.mark.parametrize("of", ["M8[ns]", "m8[s]"])
def test_times(of):
    x, y = values.overlapping("int64", 300, 40)
    x[::9] = y[5] = -(2**63)
    first, second = ([np.nan if tick == -(2**63) else tick for tick in s.tolist()] for s in (x, y))
    check_compiled(x.view(of), y.view(of), first, second)


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


LAYOUTS = {
    "fortran": np.asfortranarray,
    "strided": lambda x: x[::2, ::-3],
    "big-endian": lambda x: x.astype(x.dtype.newbyteorder()),
    "unaligned and read-only": unaligned,
    "broadcast": lambda x: np.broadcast_to(x[:1, :1], x.shape),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("of", ["int64", "float32"])
def test_any_layout(layout, of):
    x, y = (LAYOUTS[layout](side.reshape(10, -1)) for side in values.overlapping(of, 600, 60))
    first, second = x.ravel().tolist(), y.ravel().tolist()
    check_compiled(x, y, first, second)
    out = np.empty((len(x), 2 * x.shape[1]), bool)[:, ::2]
    assert aset.isin(x, y, out=out).ravel().tolist() == oracle.isin(first, second)


@pytest.mark.backends("torch", "jax32", "paddle", "mlx")
@pytest.mark.parametrize("of", ["int32", "float32", "bfloat16"])
def test_host_arrays_of_other_libraries(lib, of):
    elements, members = values.pool(of) * 9, values.pool(of)[::2]
    x, y = lib.array(elements, of), lib.array(members, of)
    assert aset.explain(x, y).engine == "compiled"
    lib.check_flags(aset.isin(x, y), oracle.isin(elements, members))
    lib.check_indices(aset.Lookup(y).index_of(x), oracle.index_of(elements, members))


def test_the_plan_names_numpy_where_its_methods_run():
    x = np.arange(500) << 40
    assert aset.explain(x, x, kind="compare").engine == "numpy"
    assert aset.explain(x, x, kind="hash").engine == "compiled"


@pytest.mark.parametrize(("of", "engine"), [("i8", "compiled"), ("i4", "numpy")])
@pytest.mark.parametrize("options", [{"kind": "search"}, {"assume_sorted": True}])
def test_the_plan_of_a_search_names_the_engine_that_searches(monkeypatch, of, engine, options):
    searches, inner = [], search.search
    monkeypatch.setattr(search, "search", lambda *given: searches.append(1) or inner(*given))
    members = np.arange(50_000, dtype=of) * 3
    plan = aset.explain(members[:9] + 2, members, **options)
    assert aset.isin(members[:9] + 3, members, **options).all()
    assert (plan.kind, plan.engine, bool(searches)) == ("search", engine, engine == "compiled")


def test_dask_tasks_run_the_loops_and_their_plan_says_so(monkeypatch):
    da = pytest.importorskip("dask.array")
    indexes, inner = [], CompiledIndex.build
    monkeypatch.setattr(CompiledIndex, "build", lambda index: indexes.append(1) or inner(index))
    x = da.arange(9_000, chunks=4_500) << 30
    assert aset.explain(x, x).engine == "compiled"
    assert aset.isin(x, x[::3]).sum().compute() == 3_000
    assert indexes


def colliding(multiplier, count):
    """Words whose two halves cancel in the hash with this multiplier."""
    high, low = divmod(multiplier, 2**32)
    return np.array([(n * low << 32) + (count - n) * high for n in range(count)])


@pytest.mark.parametrize(("count", "probe"), [(200, "Buckets"), (511, "Buckets"), (5_000, "Pos")])
def test_keys_that_collide_under_a_known_multiplier(monkeypatch, count, probe):
    """A segment takes so many, found in a bounded number of steps. More get another table."""
    monkeypatch.setattr(buckets, "random_multiplier", lambda: KNOWN_MULTIPLIER)
    words = colliding(KNOWN_MULTIPLIER, 2 * count)
    index = host_engine().index(Keys(words[:count]), count, positions=True).build()
    assert type(index.probe).__name__.startswith(probe)
    assert index.find(Keys(words)).tolist() == [*range(count), *[-1] * count]


def test_keys_that_collide_under_one_multiplier_do_not_under_the_next(monkeypatch):
    multipliers = [0x2545F4914F6CDD1D, KNOWN_MULTIPLIER]
    monkeypatch.setattr(buckets, "random_multiplier", multipliers.pop)
    words = colliding(KNOWN_MULTIPLIER, 5_000)
    index = host_engine().index(Keys(words), 5_000, positions=True).build()
    assert (type(index.probe), multipliers) == (buckets.Buckets, [])
    assert index.find(Keys(words)).tolist() == list(range(5_000))


def test_the_first_member_is_found_in_a_segment_without_a_free_slot(monkeypatch):
    monkeypatch.setattr(buckets, "random_multiplier", lambda: KNOWN_MULTIPLIER)
    slots = bucket_loops.SEGMENT_BUCKETS * buckets.BUCKET_SLOTS
    words = colliding(KNOWN_MULTIPLIER, slots + 1)
    assert aset.index_of(words, words).tolist() == list(range(slots + 1))


def test_members_that_no_multiplier_separates(monkeypatch):
    monkeypatch.setattr(own_slots, "random_multiplier", lambda: 1)
    x = np.arange(300) << 20
    assert aset.index_of(x, x[:12]).tolist() == [*range(12), *[-1] * 288]


def test_a_range_table_ignores_members_that_have_left_its_range():
    probe = table.RangeTable(table.Dtypes(np.dtype("i8"), np.dtype("i4")), 0, 9)
    probe.build(np.array([3, 10, -1, 2**62, -(2**63)]))
    assert probe.find(np.array([3, 10, -1, 2**62, 9])).tolist() == [0, -1, -1, -1, -1]


def test_a_bit_table_ignores_members_that_have_left_its_cells():
    probe = bit_table.BitTable(table.Dtypes(np.dtype("i8"), None), 0, 63)
    probe.build(np.array([63, 128, -1, 2**62, -(2**63)]))
    assert probe.find(np.array([63, 128, -1, 2**62, 0])).tolist() == [True, *[False] * 4]


@pytest.mark.parametrize("count", [4, 14, 900])
@pytest.mark.parametrize("high", [40, 2**62])
def test_operands_that_another_thread_overwrites(count, high):
    """The answer is unspecified, but every position is one that the members have."""
    rng, done = np.random.default_rng(0), threading.Event()
    x, y = rng.integers(0, high, 2_000), rng.integers(0, high, count)
    versions = [y.copy(), rng.integers(-(2**63), 2**63 - 1, count)]

    def overwrite():
        while not done.wait(1e-4):
            versions.reverse()
            y[:] = x[:count] = versions[0]

    with ThreadPoolExecutor(1) as writer:
        writer.submit(overwrite)
        try:
            found = np.array([aset.index_of(x, y) for _ in range(10)])
        finally:
            done.set()
    assert -1 <= found.min() <= found.max() < count


def test_many_threads_share_a_lookup():
    x, y = values.overlapping("int64", 900, 700)
    lookup, expected = aset.Lookup(y), oracle.index_of(x.tolist(), y.tolist())
    with ThreadPoolExecutor(6) as callers:
        for found in callers.map(lambda _: lookup.index_of(x), range(12)):
            assert found.tolist() == expected


@pytest.mark.parametrize("run_length", [1, 30])
@pytest.mark.parametrize("of", ["int8", "float32", "uint64", "M8[s]", "bool"])
def test_remap_equals_its_definition(use_engine, run_length, of):
    keys = np.arange(1, 20) << 40
    x = np.repeat(np.random.default_rng(0).choice([0, *keys], 600 // run_length), run_length)
    entries, others = np.arange(19).astype(of), (np.arange(600) % 3).astype(of)

    def answers():
        grid, own = x.reshape(20, 30).T, x.copy()
        yield aset.remap(x[x > 0], keys, entries)
        yield aset.remap(grid, keys, entries, default=entries[5])
        yield aset.remap(grid, keys, entries, default=others.reshape(30, 20))
        yield aset.remap(x, keys, entries, default=others, out=np.empty(1_200, of)[::2])
        yield aset.remap(own, keys, np.arange(19), default=own, out=own)
        yield aset.remap(own, np.arange(19), np.arange(19)[::-1], out=own)
        with pytest.raises(KeyError):
            aset.remap(x, keys, entries)

    found = [(answer.dtype, answer.tolist()) for answer in answers()]
    use_engine("portable")
    assert found == [(answer.dtype, answer.tolist()) for answer in answers()]
