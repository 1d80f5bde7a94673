"""Rows and records with a masked part, against plain Python, where None stands for such a part."""

import pickle

import numpy as np
import pytest

import arrayset as aset
from tests.support.checks import F, T


def as_rows(values, mask):
    return np.ma.array(values, mask=mask), 0


def as_wide_rows(values, mask):
    return np.ma.array(np.tile(values, 5), mask=np.tile(mask, 5)), 0


def as_columns(values, mask):
    first, second = np.ma.array(values, mask=mask).T
    return aset.columns(first, second.astype(float)), None


def as_records(values, mask):
    records = np.ma.array(np.zeros(len(values), [("b", "i4"), ("a", "f8")]))
    records["b"], records["a"] = np.ma.array(values, mask=mask).T
    return records, None


def as_table(values, mask):
    return pytest.importorskip("astropy.table").Table(as_records(values, mask)[0]), None


def lazily(make):
    def make_lazy(values, mask):
        from_array = pytest.importorskip("dask.array").from_array
        data, axis = make(values, mask)
        if make is as_columns:
            return aset.columns(*(from_array(column, 7) for column in data.arrays)), axis
        return from_array(data, (7, *data.shape[1:])), axis

    make_lazy.__name__ = f"lazy_{make.__name__}"
    return make_lazy


IN_MEMORY = [as_rows, as_wide_rows, as_columns, as_records, as_table]
FORMS = [*IN_MEMORY, *map(lazily, (as_rows, as_columns, as_records))]


def drawn(make, seed, count):
    rng = np.random.default_rng(seed)
    values, mask = rng.integers(0, 3, (count, 2)), rng.random((count, 2)) < 0.3
    return *make(values, mask), list(map(tuple, np.ma.array(values, mask=mask).tolist()))


def computed(result):
    return result.compute(scheduler="sync") if hasattr(result, "compute") else result


def keys_in(result):
    if isinstance(result, tuple):
        return list(zip(*(computed(column).tolist() for column in result), strict=True))
    return [tuple(key[:2]) for key in computed(result).tolist()]


def check_answers(result, keys, expected):
    result = computed(result)
    assert np.ma.getdata(result).tolist() == expected
    assert np.ma.getmaskarray(result).tolist() == [None in key for key in keys]


def check_set(result, expected):
    found = keys_in(result)
    assert (set(found), len(found)) == (expected, len(expected))
    whole = sorted(key for key in expected if None not in key)
    assert found[: len(whole)] == whole


@pytest.mark.parametrize("make", FORMS)
def test_one_operand(make):
    x, axis, keys = drawn(make, seed=1, count=20)
    assert computed(aset.nunique(x, axis=axis)) == len(set(keys))
    repeats = [key in keys[:place] for place, key in enumerate(keys)]
    check_answers(aset.duplicated(x, axis=axis), keys, repeats)
    values, inverse = aset.unique(x, axis=axis, return_inverse=True)
    check_set(values, set(keys))
    distinct = keys_in(values)
    assert [distinct[code] for code in computed(inverse).tolist()] == keys
    assert keys_in(aset.unique(x, axis=axis, size=len(distinct) + 1)) == [*distinct, distinct[0]]
    heads = [key for place, key in enumerate(keys) if keys[place - 1 : place] != [key]]
    assert keys_in(aset.unique_consecutive(x, axis=axis)) == heads


@pytest.mark.parametrize("make", FORMS)
def test_two_operands(make):
    x, axis, left = drawn(make, seed=2, count=14)
    y, _, right = drawn(make, seed=3, count=10)
    places = [right.index(key) if key in right else -1 for key in left]
    with pytest.importorskip("dask").config.set({"array.chunk-size": "1B"}):  # partitions the set
        check_answers(aset.isin(x, y, axis=axis), left, [key in right for key in left])
        check_answers(aset.index_of(x, y, axis=axis), left, places)
    pairs = [(i, j) for i, key in enumerate(left) for j, other in enumerate(right) if key == other]
    assert keys_in(aset.join(x, y, axis=axis)) == pairs
    check_set(aset.intersect1d(x, y, axis=axis), set(left) & set(right))
    check_set(aset.union1d(x, y, axis=axis), set(left) | set(right))
    check_set(aset.setdiff1d(x, y, axis=axis), set(left) - set(right))
    check_set(aset.setxor1d(x, y, axis=axis), set(left) ^ set(right))
    check_set(aset.intersect_many([x, y, x], axis=axis), set(left) & set(right))
    survivors = aset.setdiff1d(x, y, axis=axis, assume_unique=True)
    assert keys_in(survivors) == [key for key in left if key not in right]


@pytest.mark.parametrize("make", FORMS)
def test_subsets_count_a_row_with_a_masked_part(make):
    mask = np.array([[F, T], [F, F]])
    x, axis = make(np.array([[1, 5], [2, 2]]), mask)
    y, _ = make(np.array([[3, 5], [2, 2]]), mask)
    z, _ = make(np.array([[1, 6], [3, 3]]), mask)
    assert not computed(aset.issubset(x, y, axis=axis))
    assert not computed(aset.isdisjoint(x, z, axis=axis))


@pytest.mark.parametrize("make", IN_MEMORY)
@pytest.mark.parametrize("kind", [aset.Lookup, aset.GrowingLookup])
def test_lookups(make, kind):
    x, axis, left = drawn(make, seed=2, count=14)
    y, _, right = drawn(make, seed=3, count=10)
    lookup = kind(y, axis=axis)
    for held in (lookup, pickle.loads(pickle.dumps(lookup))):
        check_answers(held.contains(x), left, [key in right for key in left])
        assert set(keys_in(held.keys)) == set(right)


@pytest.mark.parametrize("make", IN_MEMORY)
def test_a_growing_lookup_takes_masked_parts_in_any_batch(make):
    plain, axis = make(np.array([[0, 0], [1, 0]]), np.zeros((2, 2), bool))
    growing = aset.GrowingLookup(plain, axis=axis)
    seen = [(0, 0), (1, 0)]
    for seed in range(4):
        batch, _, keys = drawn(make, seed, count=6)
        is_new = []
        for key in keys:
            is_new.append(key not in seen)
            seen = list(dict.fromkeys([*seen, key]))
        check_answers(growing.add(batch), keys, is_new)
        check_answers(growing.index_of(batch), keys, list(map(seen.index, keys)))
        check_set(aset.intersect1d(batch, growing), set(keys))
        check_set(aset.union1d(growing, batch), set(seen))
        assert keys_in(growing.keys) == seen
        assert aset.issubset(batch, growing)
    absent, _ = make(np.array([[0, 7], [1, 0]]), np.zeros((2, 2), bool))
    assert growing.index_of(absent).tolist() == [-1, 1]


def test_a_masked_part_equals_no_value():
    rows = np.ma.array([[1, 0], [1, 2]], mask=[[F, T], [F, F]])
    assert aset.isin([[1, 0], [1, 2]], rows, axis=0).tolist() == [F, T]
    assert aset.index_of(rows, [[1, 2]], axis=0, missing="raise").tolist() == [None, 0]
    assert aset.remap(rows, [[1, 2]], [7], axis=0).tolist() == [None, 7]
    with pytest.raises(KeyError, match=r": \[1, 2\];"):
        aset.remap(rows, [[1, 0]], [7], axis=0)
    padded = aset.unique(rows.T, axis=1, size=3, fill_value=9)
    assert padded.T.tolist() == [[1, 2], [1, None], [9, 9]]
    assert aset.nunique(rows[None], axis=1, batch_dims=1).tolist() == [2]


@pytest.mark.parametrize("values", [["a", "b"], np.array([5, 6], "M8[ns]"), [1.5, np.nan]])
def test_masked_parts_of_other_dtypes(values):
    typed = np.ma.array(values, mask=[F, T])
    loose = np.ma.array(np.fromiter([typed[0], "other"], object), mask=[F, T])
    found = aset.isin(aset.columns([1, 2], typed), aset.columns([1, 2], loose))
    assert found.data.tolist() == [T, T]


def test_records_pair_their_masks_by_name():
    x = np.ma.array([(1, 0), (0, 1)], [("a", int), ("b", int)], mask=[(F, T), (F, F)])
    y = np.ma.array([(7, 1)], [("b", float), ("a", float)], mask=[(T, F)])
    assert aset.isin(x, y).data.tolist() == [T, F]


@pytest.mark.parametrize("kind", [aset.Lookup, aset.GrowingLookup])
def test_in_finds_a_row_with_a_masked_part(kind):
    rows = np.ma.array([[1, 0], [2, 0]], mask=[[F, T], [F, T]])
    assert [row in kind(rows[:1], axis=0) for row in rows] == [T, F]
    table, _ = as_table(rows.data, rows.mask)
    assert [row in kind(table[:1]) for row in table] == [T, F]


def test_a_frame_beside_masked_rows():
    frame = pytest.importorskip("pandas").DataFrame({"a": [1], "b": [0.5]})
    rows = np.ma.array([[1, 2]], mask=[[F, T]])
    assert aset.union1d(frame, rows, axis=0).tolist() == [[1, 0.5], [1, None]]


@pytest.mark.parametrize("other", [(7, "c"), (300, "longer")])
@pytest.mark.parametrize("function", [aset.union1d, aset.setxor1d])
def test_records_keep_their_masked_parts_beside_tuples(function, other):
    mask = [(False, True), (False, True), (False, False)]
    records = np.ma.array([(1, "a"), (2, "a"), (3, "b")], "i1,U1", mask=mask)
    for operands in ((records, [other]), ([other], records)):
        assert function(*operands).tolist() == [(3, "b"), other, (1, None), (2, None)]
