"""index_of and Lookup."""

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


@pytest.mark.needs("fast")
@pytest.mark.parametrize("of", ["int16", "int32", "float32"])
@pytest.mark.parametrize("count", [3, 500, 140_000])
def test_the_first_of_many_repeats_is_found(lib, of, count):
    elements, keys = values.overlapping(of, 140_000, count)
    found = aset.index_of(lib.array(elements, of), lib.array(keys, of))
    assert lib.fetch(found).tolist() == oracle.index_of(elements.tolist(), keys.tolist())


def test_positions_count_in_flattened_keys(lib):
    keys = lib.array([[5, 6], [7, 5]])
    lib.check_indices(aset.index_of(lib.array([[7], [5], [8]]), keys), [[2], [0], [-1]])
    lib.check_indices(aset.index_of(6, keys), 1)
    lib.check_indices(aset.index_of(keys, [0.5, 2**70, 5]), [[2, -1], [-1, 2]])


@pytest.mark.needs("dynamic")
def test_missing_raise(lib):
    x = lib.array(range(1, 9))
    lib.check_indices(aset.index_of(x, range(9), missing="raise"), list(range(1, 9)))
    with pytest.raises(KeyError, match=r"7 of 8 values .*: 1, 3, 4, 5, 6, \.\.\."):
        aset.index_of(x, [2], missing="raise")
    with pytest.raises(KeyError, match=r"1 of 1 values .*: \[1, 2\]"):
        aset.Lookup(lib.array([[2, 1]]), axis=0).index_of([[1, 2]], missing="raise")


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
    state = aset.Lookup([1]).__getstate__() | {"version": 2}
    with pytest.raises(ValueError, match=r"format version 2.*upgrade arrayset"):
        aset.Lookup.__new__(aset.Lookup).__setstate__(state)
