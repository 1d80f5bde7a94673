"""A GrowingLookup as a vocabulary, and the positions that `add` gives."""

import pickle
from collections import UserString

import numpy as np
import pytest

import arrayset as aset

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")

CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "fixed width": np.array,
    "objects": lambda items: np.array(items, object),
    "Arrow": pa.array,
    "Arrow chunks": lambda items: pa.chunked_array([items[:1], items[1:]], pa.string()),
    "pandas": pd.Series,
    "categorical": pd.Categorical,
    "Polars": pl.Series,
}


@pytest.fixture(params=["portable", "numpy", "compiled"])
def engine(request, use_engine, shrunk):
    use_engine(request.param)


def batches_of_words(rng):
    """The words get longer, so that the width of the table's rows must change."""
    for longest in (3, 3, 9, 9, 9, 40, 40, 400, 400, 3):
        lengths = rng.integers(0, longest, 30, endpoint=True)
        yield [rng.choice(["a", "é", "b"]).item() * int(length) for length in lengths]


def check_add(growing, vocabulary, words, container=list):
    is_new = [word not in vocabulary and word not in words[:i] for i, word in enumerate(words)]
    positions = [vocabulary.setdefault(word, len(vocabulary)) for word in words]
    found = growing.add(container(words), return_index=True)
    assert [field.tolist() for field in found] == [is_new, positions]


@pytest.mark.parametrize("first", CONTAINERS)
def test_it_numbers_words_as_a_dict_does(engine, first):
    rng, growing, vocabulary = np.random.default_rng(0), aset.GrowingLookup(), {}
    containers = [CONTAINERS[first], *CONTAINERS.values()]
    for words, container in zip(batches_of_words(rng), containers, strict=True):
        check_add(growing, vocabulary, words, container)
        queries = [*words[:5], "c", "a" * 401, "a" * 39 + "b"]
        expected = [vocabulary.get(word, -1) for word in queries]
        assert growing.index_of(container(queries)).tolist() == expected
    assert growing.keys.tolist() == list(vocabulary)
    assert pickle.loads(pickle.dumps(growing)).keys.tolist() == list(vocabulary)


@pytest.mark.parametrize("odd", [7, ("a", 1), "a\0", b"a"])
def test_a_vocabulary_of_objects_takes_any_other(engine, odd):
    def objects(items):
        return np.fromiter(items, object)

    growing, vocabulary = aset.GrowingLookup(), {}
    for words in (["a", "\ud800"], ["b", odd, "a"], ["c", odd, "\ud800"]):
        check_add(growing, vocabulary, words, objects)
    assert growing.keys.tolist() == list(vocabulary)


def test_queries_that_are_no_text(engine):
    growing = aset.GrowingLookup(["1", "", "a"])
    assert growing.index_of(np.array([[1, 0]])).tolist() == [[-1, -1]]
    assert growing.index_of([None, "a", 1, np.nan, b"a"]).tolist() == [-1, 2, -1, -1, -1]
    assert growing.index_of(pa.array(["", None])).tolist() == [1, -1]
    assert growing.index_of(np.ma.array([["a", "1"]], mask=[[1, 0]])).tolist() == [[None, 0]]
    of_objects = aset.GrowingLookup(np.array(["1", "a"], object))
    assert of_objects.index_of(np.fromiter([UserString("a")], object)).tolist() == [1]
    assert ("a" in growing, "a\0" in growing) == (True, False)


def test_nulls_have_a_position_only_if_they_are_stored(engine):
    batch = pa.array(["b", None, "a", None])
    for equal_nan, expected in [(False, [1, -1, 0, -1]), (True, [1, 2, 0, 2])]:
        growing = aset.GrowingLookup(pa.array(["a"]), equal_nan=equal_nan)
        is_new, positions = growing.add(batch, return_index=True)
        assert is_new.tolist() == [True, equal_nan, False, False]
        assert positions.tolist() == growing.index_of(batch).tolist() == expected


@pytest.mark.parametrize("of", [str, int])
def test_it_follows_a_change_of_engine(use_engine, of):
    growing, vocabulary = aset.GrowingLookup(), {}
    for step, name in enumerate(["numpy", "compiled", "portable", "compiled"]):
        use_engine(name)
        assert growing.index_of([of(0)]).tolist() == [0 if step else -1]
        check_add(growing, vocabulary, list(map(of, range(0, 300 * step + 1, 4 - step))))


@pytest.mark.needs("dynamic", "fast")
@pytest.mark.parametrize("row_shape", [(), (1, 2)])
def test_positions_on_every_library(lib, row_shape):
    def batch(*items):
        values = np.array(items).reshape(-1, *[1] * len(row_shape)) * np.ones(row_shape)
        return lib.array(values.tolist(), "float32")

    growing = aset.GrowingLookup(batch(5), axis=0 if row_shape else None)
    is_new, positions = growing.add(batch(7, np.nan, 5, 7, 9), return_index=True)
    lib.check_flags(is_new, [True, False, False, False, True])
    lib.check_indices(positions, [1, -1, 0, 1, 2])
    lib.check_indices(growing.add(batch(np.nan), return_index=True)[1], [-1])
