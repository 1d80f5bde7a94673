"""Lookups of text answer as their data does, whatever container asks, and in whatever order."""

import pickle
from functools import partial

import numpy as np
import pytest

import arrayset as aset
from tests.support.memory import result_and_peak

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")

LOOKUPS = [aset.Lookup, aset.GrowingLookup]


@pytest.mark.parametrize("cls", LOOKUPS)
@pytest.mark.parametrize("spell", [str, str.encode])
def test_a_later_key_loses_its_trailing_nul_only_beside_fixed_width_text(cls, spell):
    lookup = cls([spell("b"), spell("a\0")])
    fixed = np.array([spell("a")])
    assert lookup.index_of(fixed).tolist() == [1]
    assert lookup.index_of([spell("a")]).tolist() == [-1]
    assert aset.setdiff1d(lookup, fixed).tolist() == [spell("b")]


@pytest.mark.parametrize("cls", LOOKUPS)
@pytest.mark.parametrize("dtype", ["U", "T", object])
@pytest.mark.filterwarnings("ignore:.*chararray:DeprecationWarning")
def test_a_padded_query_strips_the_keys_for_itself_alone(cls, dtype):
    lookup = cls(np.array(["a ", "b"], dtype))
    for _ in range(2):
        assert lookup.index_of(np.char.array(["a"])).tolist() == [0]
        assert lookup.contains(np.char.array(["a"])).tolist() == [True]
        assert lookup.index_of(np.array(["a", "a "], dtype)).tolist() == [-1, 0]


@pytest.mark.parametrize("first", [np.array(["a"], "T"), np.array(["a"]), ["a"]], ids=repr)
@pytest.mark.parametrize("container", [pa.array, pl.Series, lambda x: pd.array(x, "string")])
def test_growing_text_takes_a_null(first, container):
    growing = aset.GrowingLookup(first, equal_nan=True)
    assert growing.add(container([None, "b", "a", None])).tolist() == [True, True, False, False]
    for twin in (growing, pickle.loads(pickle.dumps(growing))):
        assert twin.index_of(container(["b", None, "c", "a"])).tolist() == [2, 1, -1, 0]
    with pytest.raises(ValueError, match="cannot hold"):
        aset.GrowingLookup(first).add([1])


@pytest.mark.usefixtures("fixed_engine")
def test_long_strings_are_copied_in_a_few_times_their_bytes():
    strings = [f"{number}" + "x" * 5_000 for number in range(200)]
    for column in (pl.Series(strings), pa.chunked_array([strings[:100], strings[100:]])):
        aset.Lookup(column[:2])  # imports what it needs
        lookup, peak = result_and_peak(partial(aset.Lookup, column))
        assert peak < 4 * sum(map(len, strings))
        assert lookup.index_of(strings[::-50]).tolist() == [199, 149, 99, 49]


@pytest.mark.parametrize("container", [pa.array, pl.Series, pd.Series])
def test_a_list_of_columns_is_pickled_without_private_names(container):
    rows = [container(["a", "b"]), container(["c", "d"])]
    stored = pickle.dumps(aset.Lookup(rows, axis=0))
    assert b"arrayset._" not in stored
    assert pickle.loads(stored).index_of([["c", "d"], ["a", "d"]]).tolist() == [1, -1]


@pytest.mark.parametrize("first", [["a ", "b"], np.array(["a ", "b"]), pa.array(["a ", "b"])])
@pytest.mark.filterwarnings("ignore:.*chararray:DeprecationWarning")
def test_a_padded_batch_adds_only_what_is_not_contained(first):
    growing = aset.GrowingLookup(first)
    is_new, positions = growing.add(np.char.array([["c ", "a"], ["b ", "c"]]), return_index=True)
    assert is_new.tolist() == [[True, False], [False, False]]
    assert positions.tolist() == [[2, 0], [1, 2]]
    assert growing.keys.tolist() == ["a ", "b", "c"]


def test_fixed_width_keys_widen_for_a_string_whose_nul_counts():
    growing = aset.GrowingLookup(np.array(["a"]))
    batch = np.array(["a\0", "a", "b"], "T")
    is_new, positions = growing.add(batch, return_index=True)
    assert is_new.tolist() == [True, False, True]
    assert positions.tolist() == growing.index_of(batch).tolist() == [1, 0, 2]
