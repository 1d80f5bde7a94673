"""Lookup, and both kinds of lookup as operands."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import F, T, twins
from tests.support.values import NAN


@pytest.mark.needs("fast")
@given(data=st.data(), equal_nan=st.booleans())
def test_agrees_with_the_oracle(lib, data, equal_nan):
    first, second = (data.draw(st.sampled_from(lib.dtypes)) for _ in range(2))
    elements, keys = data.draw(values.lists(first)), data.draw(values.lists(second))
    x, haystack = lib.array(elements, first), lib.array(keys, second)
    expected = oracle.index_of(elements, keys, equal_nan)
    lib.check_indices(aset.index_of(x, haystack, equal_nan=equal_nan), expected)
    lookup = aset.Lookup(haystack, equal_nan=equal_nan)
    lib.check_indices(lookup.index_of(x, missing=99), [99 if i < 0 else i for i in expected])
    lib.check_flags(lookup.contains(x, invert=True), [i < 0 for i in expected])
    assert len(lookup) == len(oracle.unique(keys, equal_nan)[0])


def test_in_and_repr(lib):
    lookup = aset.Lookup(lib.array([4, 2, 4], "int32"))
    assert [value in lookup for value in (4, 4.0, 3, "4", None, (4,))] == [1, 1, 0, 0, 0, 0]
    assert repr(lookup).startswith("Lookup(3 keys, dtype=int32, library=")
    with pytest.raises(ValueError, match="use contains"):
        assert [4, 2] in lookup
    edges = aset.Lookup(lib.array([[0, 1], [1, 2]]), axis=0)
    assert (0, 1) in edges
    assert lib.array([1, 0]) not in edges
    assert len(edges) == 2
    assert repr(edges).endswith("axis=0)")


@pytest.mark.needs("mutable")
def test_it_owns_its_data(lib):
    keys = lib.array([1, 2, 3])
    lookup = aset.Lookup(keys)
    with lib.scope():
        keys[0] = 9
    lib.check_indices(lookup.index_of(lib.array([1, 9])), [0, -1])


def test_it_owns_nested_lists():
    keys = [[0.5, 1.5]]
    lookup = aset.Lookup(keys)
    keys[0][0] = 9.0
    assert lookup.index_of(np.array([0.5, 9], "float32")).tolist() == [0, -1]


@pytest.mark.needs("float32")
def test_plain_keys_adapt_to_each_query(lib):
    lookup = aset.Lookup([0.3, 2**24 + 1])
    assert lookup.contains(np.array([0.3, 2**24 + 1])).tolist() == [True, True]
    lib.check_flags(lookup.contains(lib.array([0.3, 2**24], "float32")), [True, False])
    lib.check_indices(lookup.index_of(lib.array([2**24 + 1], "int32")), [1])


def test_shared_between_threads():
    elements, keys = values.overlapping("int64", 200_000, 5_000)
    lookup, expected = aset.Lookup(keys), oracle.index_of(elements.tolist(), keys.tolist())
    with ThreadPoolExecutor(6) as pool:
        assert all(
            found.tolist() == expected for found in pool.map(lookup.index_of, [elements] * 12)
        )


@pytest.mark.needs("fast")
def test_pickle_round_trip(lib, dtype):
    keys = values.pool(dtype)
    lookup = aset.Lookup(lib.array(keys, dtype), equal_nan=True)
    with lib.scope():  # CuPy loads onto the current device
        twins = pickle.loads(pickle.dumps(lookup)), copy.deepcopy(lookup)
    for twin in twins:
        lib.check_indices(twin.index_of(lib.array(keys, dtype)), oracle.index_of(keys, keys, True))


def test_a_pickle_holds_no_table():
    keys = values.overlapping("int64", 1, 50_000)[1]
    lookup = aset.Lookup(keys)
    lookup.index_of(keys)
    stored = pickle.dumps(lookup)
    assert len(stored) < keys.nbytes + 500
    assert b"arrayset._" not in stored


def test_a_stored_pickle_of_format_1_opens():
    rows, floats = pickle.loads((Path(__file__).parent / "lookup_format_1.pickle").read_bytes())
    assert rows.index_of([[3, NAN], [1, 2], [2, 1]]).tolist() == [1, 0, -1]
    assert floats.index_of(np.array([0.3, 7, 8], "float32")).tolist() == [1, 0, -1]


def test_an_unknown_format_version():
    state = aset.Lookup([1]).__getstate__() | {"version": 99}
    with pytest.raises(ValueError, match=r"format version 99.*upgrade arrayset"):
        aset.Lookup.__new__(aset.Lookup).__setstate__(state)


@pytest.mark.needs("dynamic", "fast")
@pytest.mark.parametrize("kind_of", [aset.Lookup, aset.GrowingLookup])
def test_a_lookup_stands_for_keys(lib, kind_of):
    x, known = lib.array([[1, 2], [5, 6]]), kind_of(lib.array([[3, 4], [1, 2]]), axis=0)
    lib.check_flags(aset.isin(x, known), [T, F])
    lib.check_indices(aset.index_of(x, known, axis=0), [1, -1])
    lib.check_indices(aset.remap(x, known, [7, 8], default=0), [8, 0])
    lib.check_indices(aset.join(x, known)[1], [1])
    lib.check_flags(aset.issubset(x, known), F)
    lib.check_flags(aset.isdisjoint(known, x), F)
    lib.check_indices(aset.setdiff1d(x, known), [[5, 6]])
    lib.check_indices(aset.union1d(known, x), [[1, 2], [3, 4], [5, 6]])
    assert aset.explain(x, known).reason
    for call in (
        lambda: aset.isin(x, known, axis=1),
        lambda: aset.isin(x, known, equal_nan=True),
        lambda: aset.intersect1d(x, known, axis=1),
        lambda: aset.nearest(x, known),
    ):
        with pytest.raises(ValueError, match="was made with"):
            call()
    assert aset.isin([NAN], kind_of([NAN], equal_nan=True)).tolist() == [T]


def test_the_keys_of_a_lookup(lib):
    lib.check_indices(aset.Lookup(lib.array([[3, 1], [3, 2]])).keys, [3, 1, 3, 2])
    lib.check_indices(aset.Lookup(lib.array([[3, 1], [3, 2]]), axis=1).keys, [[3, 1], [3, 2]])


def test_a_lookup_of_a_set_sorts_it():
    lookup = aset.Lookup({30, 0.3, 10})
    assert lookup.index_of(np.array([10, 0.3, 30], "float32")).tolist() == [1, 0, 2]
    assert pickle.loads(pickle.dumps(lookup)).keys.tolist() == [0.3, 10, 30]
    assert aset.Lookup({"b", None, (1, 2), 4}).keys.tolist() == [4, "b", (1, 2), None]
    assert aset.Lookup({(2, 1), (1, 5)}, axis=0).keys.tolist() == [[1, 5], [2, 1]]
    assert aset.GrowingLookup({3, 1}).keys.tolist() == [1, 3]
    assert len(aset.Lookup(set())) == 0


class Folded(aset.Lookup):
    """A subclass as a user of the first release could write it."""

    _FORMAT_VERSION = 7

    def __init__(self, words):
        super().__init__(np.char.lower(words))
        self.keys = words

    def contains(self, element):
        return super().contains(np.char.lower(element))


def test_subclasses_of_lookup_keep_working():
    assert Folded(["Ab"]).keys == ["Ab"]
    for lookup in twins(Folded(["Ab"])):
        assert (lookup.contains(["AB"]).tolist(), "ab" in lookup) == ([T], T)


@pytest.mark.parametrize("engine", ["portable", "numpy", "compiled"])
@pytest.mark.parametrize("of", ["int8", "uint64", ">i4", list])
def test_small_queries_of_integers(use_engine, engine, of):
    use_engine(engine)
    keys = [*range(100, 0, -3), 7, 127]
    lookup = aset.Lookup(keys if of is list else np.array(keys, of))
    own = np.array([[7, 8], [127, 0]], "int64" if of is list else of)
    for x in (
        7,
        8,
        -1,
        2**64 + 7,
        263,
        True,
        [7, 8],
        [7, 263],
        [7, 7.5],
        [],
        own,
        own.T,
        own[0, 0],
    ):
        expected = np.reshape(oracle.index_of(np.ravel(x).tolist(), keys), np.shape(x))
        for found, wanted in [
            (lookup.index_of(x), expected.astype("int64")),
            (lookup.index_of(x, missing=-2), np.where(expected < 0, -2, expected).astype("int64")),
            (lookup.contains(x), expected >= 0),
            (aset.isin(x, lookup, invert=True), expected < 0),
        ]:
            assert type(found) is np.ndarray
            assert (found.dtype, found.tolist()) == (wanted.dtype, wanted.tolist())
    assert [value in lookup for value in (7, 8, -(2**70))] == [True, False, False]
