"""GrowingLookup."""

import copy
import datetime
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from arrayset._engines import host_engine
from arrayset._ops import growing as growing_ops
from tests.support import oracle, values
from tests.support.checks import F, T, objects, same, twins
from tests.support.values import NAN

growable = pytest.mark.needs("dynamic", "fast")


def add(seen, batch, equal_nan=False):
    """The oracle: `seen` maps each key to its value, in order of arrival."""
    flags = []
    for value in batch:
        flags.append(oracle.key(value) not in seen and (equal_nan or not oracle.has_nan(value)))
        if flags[-1]:
            seen[oracle.key(value)] = value
    return flags


@growable
@given(data=st.data(), equal_nan=st.booleans())
def test_agrees_with_the_oracle(lib, data, equal_nan):
    dtype, other = (data.draw(st.sampled_from(lib.dtypes)) for _ in range(2))
    growing, seen = aset.GrowingLookup(equal_nan=equal_nan), {}
    for batch in [[1], *data.draw(st.lists(values.lists(dtype), max_size=4))]:
        lib.check_flags(growing.add(lib.array(batch, dtype)), add(seen, batch, equal_nan))
    keys, asked = list(seen.values()), data.draw(values.lists(other))
    places, x = oracle.index_of(asked, keys, equal_nan), lib.array(asked, other)
    with lib.scope():
        twin = pickle.loads(pickle.dumps(growing))
    for lookup in (growing, twin):
        assert len(lookup) == len(keys)
        lib.check(lookup.keys, keys, dtype)
        lib.check_indices(lookup.index_of(x), places)
        lib.check_flags(lookup.contains(x, invert=True), [place < 0 for place in places])


@pytest.mark.needs("dynamic", "large")
@pytest.mark.parametrize("axis", [None, 0])
def test_many_batches(lib, axis):
    rng, growing, seen = np.random.default_rng(0), aset.GrowingLookup(axis=axis), {}
    for count in (1, 700, 150_000, *[3_000] * 9):
        batch = rng.integers(0, 200_000, count) << 13
        rows = batch if axis is None else np.stack([batch >> 20, batch], 1)
        found = growing.add(lib.array(rows, "int32"))
        assert lib.fetch(found).tolist() == add(seen, batch.tolist())
    assert lib.fetch(growing.index_of(growing.keys)).tolist() == list(range(len(seen)))
    assert lib.fetch(growing.keys).reshape(len(seen), -1)[:, -1].tolist() == list(seen)


@growable
def test_the_first_batch_fixes_library_and_dtype(lib):
    growing = aset.GrowingLookup()
    assert (growing.add([]).tolist(), growing.contains([1]).tolist(), len(growing)) == ([], [F], 0)
    lib.check_flags(growing.add(lib.array([[1, 2], [2, 3]], "int8")), [[T, T], [F, T]])
    lib.check_flags(growing.add([4.0, NAN, 1]), [T, F, F])
    for bad in ([5, 0.5], ["a"], lib.array([5, 0.5], "float32")):
        with pytest.raises(ValueError, match="nothing was added"):
            growing.add(bad)
    lib.check(growing.keys, [1, 2, 3, 4], "int8")
    assert [value in growing for value in (4, 5, "a", None)] == [T, F, F, F]
    assert repr(growing).startswith("GrowingLookup(4 keys, dtype=int8")
    if lib.family != "numpy":
        with pytest.raises(TypeError, match="holds numpy keys"):
            aset.GrowingLookup([1]).add(lib.array([1]))
        lib.check_indices(aset.GrowingLookup([7, 1]).index_of(lib.array([1, 2])), [1, -1])
    lib.check_flags(growing.add(lib.array([4, 300], "int32")), [F, T])
    lib.check(growing.keys, [1, 2, 3, 4, 300], "int32")


@pytest.mark.parametrize(
    "batches",
    [
        [["b", "a", "b"], ["a", "longer"], ["x\0", "x", "longer"]],
        [[b"ab"], [b"ab\0", b"ab"]],
        [np.array(["b"]), np.array(["cc", "b"], "T"), objects("d", "cc")],
        [objects(1, "a", (1, 2)), objects((1, 2), 1.0, None)],
        [[datetime.date(2031, 5, 6)], [datetime.date(2031, 5, 7), datetime.date(2031, 5, 6)]],
        [np.array([3, 1], "M8[s]"), np.array([1, 2], "M8[s]")],
    ],
    ids=repr,
)
def test_text_objects_and_times(batches):
    growing, seen = aset.GrowingLookup(), {}
    for batch in batches:
        items = batch if isinstance(batch, list) else batch.tolist()
        assert growing.add(batch).tolist() == add(seen, items)
        growing = pickle.loads(pickle.dumps(growing))
    assert growing.keys.tolist() == list(seen)
    assert growing.index_of(growing.keys).tolist() == list(range(len(seen)))
    with pytest.raises(ValueError, match="nothing was added"):
        aset.GrowingLookup(["a"]).add([1])


def test_columns_frames_nulls_and_masks():
    growing = aset.GrowingLookup(aset.columns([1, 1], ["a", "b"]))
    assert growing.add([(1, "b"), (2, "long")]).tolist() == [F, T]
    assert [part.tolist() for part in growing.keys] == [[1, 1, 2], ["a", "b", "long"]]
    assert (2, "long") in pickle.loads(pickle.dumps(growing))
    masked = np.ma.array([1, 2], mask=[T, F])
    assert aset.GrowingLookup().add(masked).tolist() == [None, T]
    assert aset.GrowingLookup(masked).keys.tolist() == [2]
    pd = pytest.importorskip("pandas")
    ids = aset.GrowingLookup(pd.Series([None, 1], dtype="Int64"))
    assert ids.add(pd.Series([2**60 + 1, None, 1], dtype="Int64")).tolist() == [T, F, F]
    assert ids.keys.tolist() == [1, 2**60 + 1]
    names = aset.GrowingLookup(pd.Series(["a"]), equal_nan=True)
    assert names.add(pd.Series([None, "a", None, "b"])).tolist() == [T, F, F, T]
    assert names.index_of(pd.Series(["b", None])).tolist() == [2, 1]
    frame = pd.DataFrame({"id": [2**60, 2**60 + 1], "w": [0.5, 0.5]})
    rows = aset.GrowingLookup(frame[:1], axis=0)
    assert (
        pickle.loads(pickle.dumps(rows)).add(frame).tolist() == rows.add(frame).tolist() == [F, T]
    )


def test_an_interrupted_add_adds_nothing(monkeypatch):
    growing = aset.GrowingLookup([-1])
    table_class = type(host_engine().open_table(np.arange(0), np.asarray))
    inner, calls = table_class.add_into, []

    def fails_later(*arguments):
        calls.append(inner(*arguments))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return calls[-1]

    monkeypatch.setattr(table_class, "add_into", fails_later)
    with pytest.raises(KeyboardInterrupt):
        growing.add(np.arange(300_000))
    assert (growing.keys.tolist(), growing.contains([0, -1]).tolist()) == ([-1], [F, T])
    assert growing.add(np.arange(300_000)).all()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([], [2, 3]),
        ([1], [2, 3]),
        ([1.5], [2, 0.1]),
        (np.int8([1]), [2, 300]),
        (["a"], ["b", "c" * 300]),
        (objects("a"), objects("b", 3)),
        ([1j], [2j, 3j]),
    ],
)
def test_an_add_that_fails_at_its_very_end_adds_nothing(monkeypatch, first, second):
    def fail(*_):
        raise MemoryError

    growing = aset.GrowingLookup(first)
    before = repr(growing.keys)
    with monkeypatch.context() as patch:
        patch.setattr(growing_ops, "_flags_at", fail)
        with pytest.raises(MemoryError):
            growing.add(second)
    assert repr(growing.keys) == repr(copy.copy(growing).keys) == before
    assert growing.contains(second).tolist() == [F, F]
    assert growing.add(second[::-1]).tolist() == [T, T]
    assert growing.index_of(second).tolist() == [len(first) + 1, len(first)]


def test_threads_may_share_one():
    growing, batches = (
        aset.GrowingLookup(),
        np.random.default_rng(0).integers(0, 90_000, (40, 5_000)),
    )

    def work(batch):
        new = batch[growing.add(batch)]
        return new, growing.index_of(new)

    with ThreadPoolExecutor(6) as pool:
        new, places = map(np.concatenate, zip(*pool.map(work, batches), strict=True))
    assert sorted(new.tolist()) == sorted(set(batches.ravel().tolist()))
    assert np.array_equal(growing.keys[places], new)


@pytest.mark.parametrize("engine", ["numpy", "compiled"])
def test_a_large_batch_of_repeats_leaves_little_behind(use_engine, engine):
    use_engine(engine)
    batch = np.arange(300_000) % 1_000
    aset.GrowingLookup(batch)  # loading a loop takes memory too
    tracemalloc.start()
    try:
        growing = aset.GrowingLookup(batch)
        assert tracemalloc.get_traced_memory()[0] < 100 * len(growing)
    finally:
        tracemalloc.stop()
    assert growing.add(np.arange(998, 1_002), return_index=True)[1].tolist() == [*range(998, 1_002)]


@pytest.mark.usefixtures("fixed_engine")
def test_under_64_bytes_a_key():
    tracemalloc.start()
    try:
        growing = aset.GrowingLookup()
        for start in range(0, 600_000, 10_000):
            growing.add(np.arange(start, start + 10_000) << 20)
            assert tracemalloc.get_traced_memory()[0] < 64 * len(growing) + 100_000
    finally:
        tracemalloc.stop()


def test_copies_are_independent_and_keys_are_safe():
    growing = aset.GrowingLookup([1.0, -0.0])
    for twin in (copy.copy(growing), copy.deepcopy(growing)):
        assert twin.add([5]).tolist() == [T]
    for lookup in (growing, aset.Lookup(np.array([1.0, -0.0]))):
        lookup.keys[0] = 9
        assert lookup.keys.tolist() == [1, 0]
        assert np.signbit(lookup.keys[1])


def test_a_stored_pickle_of_format_1_opens():
    stored = (Path(__file__).parent / "growing_lookup_format_1.pickle").read_bytes()
    assert b"arrayset._" not in stored
    numbers, rows, text, pairs, empty = pickle.loads(stored)
    assert numbers.add([NAN, 7, 3]).tolist() == [F, F, T]
    assert (numbers.keys.dtype, same(numbers.keys, [7, NAN, 3])) == ("float32", T)
    assert rows.index_of([[3, 4], [1, 2], [2, 1]]).tolist() == [1, 0, -1]
    assert text.add(["a", "a\0"]).tolist() == [F, T]
    assert pairs.index_of([(2, "y")]).tolist() == [1]
    assert empty.add(["z"]).tolist() == [T]
    state = empty.__getstate__() | {"version": 99}
    with pytest.raises(ValueError, match=r"format version 99.*upgrade arrayset"):
        aset.GrowingLookup.__new__(aset.GrowingLookup).__setstate__(state)


@pytest.mark.backends("strict-fixed", "jax64")
def test_it_cannot_be_traced(lib):
    run = lib.jax.jit if lib.name == "jax64" else lambda function: function
    for method in (aset.GrowingLookup().add, aset.GrowingLookup([1]).contains):
        with pytest.raises(TypeError, match="cannot be traced"):
            run(method)(lib.array([1]))


def test_it_remembers_what_its_first_batch_meant():
    pd, pl, u = map(pytest.importorskip, ["pandas", "polars", "astropy.units"])
    for growing in twins(aset.GrowingLookup([1, 2] * u.m)):
        assert growing.add([2, 3] * u.m).tolist() == [F, T]
        for call in (growing.add, growing.contains, lambda x, g=growing: aset.join(x, g)):
            with pytest.raises(TypeError, match="has the unit"):
                call([1] * u.km)
    for growing in twins(aset.GrowingLookup(pd.MultiIndex.from_tuples([(1, "a"), (2, "b")]))):
        assert growing.add([(2, "b"), (3, "a")]).tolist() == [F, T]
    for growing in twins(aset.GrowingLookup(pl.Series([[1], [1, 2]]))):
        assert growing.add([[1, 2], [3, 4]]).tolist() == [F, T]
    for growing in twins(aset.GrowingLookup(pl.Series([1, None]), equal_nan=True)):
        assert growing.add(pl.Series([None, 2**60 + 1, 1])).tolist() == [F, T, F]
        assert growing.index_of([None, 2**60, 2**60 + 1]).tolist() == [1, -1, 2]
    for growing in twins(aset.GrowingLookup(np.array(["a"]))):
        assert (growing.add(["b\0", "b"]).tolist(), "b" in growing) == ([T, F], T)
    with pytest.raises(ValueError, match="nothing was added"):
        aset.GrowingLookup([datetime.date(2031, 5, 6)]).add(np.array(["2031-05-07"], "M8[s]"))


def test_frames_rows_and_columns_are_forms_of_one_key():
    pd, pl = map(pytest.importorskip, ["pandas", "polars"])
    whole, gappy = (
        pl.DataFrame({"a": [1], "b": [2]}),
        pl.DataFrame({"a": [1, 5, 6], "b": [2, None, 7]}),
    )
    for growing in twins(aset.GrowingLookup(whole, axis=0)):
        assert growing.add(gappy).tolist() == [F, F, T]
        assert growing.index_of(aset.columns([6, 3], [7, 4])).tolist() == [1, -1]
    for growing in twins(aset.GrowingLookup(gappy, axis=0)):
        assert growing.add(np.array([[6, 7], [8, 9]])).tolist() == [F, T]
        assert growing.index_of(whole).tolist() == [0]
    frame = pd.DataFrame({"a": [1, 3], "b": ["x", "y"]})
    for growing in twins(aset.GrowingLookup(frame, axis=0)):
        assert aset.isin(frame, growing, axis=0).tolist() == [T, T]
        assert (
            growing.keys.tolist() == aset.union1d(frame, growing).tolist() == [[1, "x"], [3, "y"]]
        )
