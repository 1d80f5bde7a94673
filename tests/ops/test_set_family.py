"""Subset tests, many operands, orders of results, sorted operands and runs."""

from functools import reduce
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from arrayset._core import Index
from tests.support import oracle, values
from tests.support.checks import F, T, same
from tests.support.values import NAN

fast = pytest.mark.needs("fast")
TWO_SETS = ["intersect1d", "setdiff1d", "setxor1d", "union1d"]


def ascending(items):
    return sorted(items, key=oracle.rank)


def size_for(lib, expected):
    return None if lib.dynamic else len(expected)


@fast
@given(data=st.data(), equal_nan=st.booleans(), promise=st.booleans())
def test_membership_and_subsets(lib, data, equal_nan, promise):
    first, second = (data.draw(st.sampled_from(lib.dtypes)) for _ in range(2))
    elements, members = data.draw(values.lists(first, 4)), data.draw(values.lists(second, 40))
    members = ascending(members) if promise else members
    x, y = lib.array(elements, first), lib.array(members, second)
    options = {"equal_nan": equal_nan, "assume_sorted": promise}
    places = oracle.index_of(elements, members, equal_nan)
    lib.check_indices(aset.index_of(x, y, **options), places)
    lib.check_flags(aset.isin(x, y, invert=True, **options), [place < 0 for place in places])
    lib.check_flags(aset.issubset(x, y, **options), -1 not in places)
    lib.check_flags(aset.isdisjoint(x, y, **options), set(places) <= {-1})


def test_subsets_of_rows_sets_and_masks(lib):
    rows = lib.array([[1, 2], [2, 1]])
    lib.check_flags(aset.issubset(rows, [(2, 1)], axis=0), F)
    lib.check_flags(aset.isdisjoint(rows, [(2, 2)], axis=0), T)
    lib.check_flags(aset.issubset({1, 2}, rows), T)
    lib.check_flags(aset.issubset(np.ma.array([1, 9], mask=[F, T]), rows), T)
    lib.check_flags(aset.isdisjoint(np.ma.array([1, 9], mask=[T, F]), rows), T)


@pytest.mark.parametrize("where", [5, -1, None])
def test_the_first_deciding_block_is_the_last(threads, monkeypatch, where):
    threads(1)
    x, blocks, find = np.zeros(2_000_000, int), [], Index.find
    if where:
        x[where] = 99
    monkeypatch.setattr(Index, "find", lambda *args: blocks.append(1) or find(*args))
    assert aset.issubset(x, range(50)) == (where is None)
    assert aset.isdisjoint(range(50, 100), x) == (where is None)
    assert (len(blocks) == 2) == (where == 5)


@fast
@pytest.mark.parametrize("name", TWO_SETS)
@given(data=st.data(), equal_nan=st.booleans(), promise=st.booleans(), in_order=st.booleans())
def test_two_sets_sorted_or_by_appearance(lib, name, data, equal_nan, promise, in_order):
    dtype = data.draw(st.sampled_from([d for d in lib.dtypes if "complex" not in d]))
    first, second = (data.draw(values.lists(dtype, 20)) for _ in range(2))
    first, second = map(ascending, (first, second)) if promise else (first, second)
    options = {} if name == "union1d" else {"equal_nan": equal_nan}
    expected = getattr(oracle, name)(first, second, **options)
    if not in_order and name == "setxor1d":
        sides = ((first, second), (second, first))
        expected = [
            v for a, c in sides for v in by_appearance(oracle.setdiff1d(a, c, equal_nan), a)
        ]
    elif not in_order:
        expected = by_appearance(expected, first + second)
    x, y = lib.array(first, dtype), lib.array(second, dtype)
    options |= {"assume_sorted": promise, "sorted": in_order}
    lib.check(getattr(aset, name)(x, y, size=size_for(lib, expected), **options), expected, dtype)
    padded = oracle.fit(expected, 45, min(expected, key=oracle.rank, default=0))
    lib.check(getattr(aset, name)(x, y, size=45, **options), padded, dtype)
    if name == "intersect1d":
        _, *places = aset.intersect1d(x, y, False, True, size=len(expected), **options)
        for found, side in zip(places, (first, second), strict=True):
            lib.check_indices(found, oracle.index_of(expected, side, True))


def by_appearance(items, source):
    return sorted(items, key=lambda item: oracle.index_of([item], source, True)[0])


def test_assume_unique_keeps_its_effect_whatever_sorted_is():
    for in_order in (T, F):
        assert aset.setdiff1d([3, 1, 3], [], True, sorted=in_order).tolist() == [3, 1, 3]
    with pytest.raises(TypeError, match="no order"):
        aset.union1d({1}, [2], sorted=False)


@pytest.mark.parametrize("of", ["int64", "uint32", "float64", "M8[s]", "U9", ">i8"])
@pytest.mark.parametrize(("count", "span"), [(300, 2**31), (400_000, 2**21), (400_000, 2**31)])
def test_large_sorted_operands(of, count, span):
    rng = np.random.default_rng(0)
    large = rng.integers(0, span, 400_000)
    other = np.append(rng.choice(large, count // 2), rng.integers(0, span, count // 2))
    x, y = (np.sort(side.astype(of)) for side in (large, other))
    first, second = set(x.tolist()), set(y.tolist())
    for pair in ((x, y), (y, x)):
        assert aset.intersect1d(*pair, assume_sorted=True).tolist() == sorted(first & second)
    assert aset.setdiff1d(y, x, assume_sorted=True).tolist() == sorted(second - first)
    found = aset.index_of(y[::-1], x, assume_sorted=True)
    assert found.tolist() == oracle.index_of(y[::-1].tolist(), x.tolist())


def test_sorted_members_are_searched_where_they_lie(lib):
    members = lib.array(range(5_000))
    assert "sorted" in aset.explain(lib.array([1]), members, assume_sorted=True).reason
    assert aset.explain(lib.array([1]), members, kind="sort", assume_sorted=True).kind == "sort"


@fast
def test_a_false_promise_is_no_crash(lib):
    x, y = (lib.array(side, "int32") for side in values.overlapping("int32", 300_000, 300_000))
    assert aset.isin(x[:9], y, assume_sorted=True).shape == (9,)
    assert int(lib.fetch(aset.index_of(x[:99], y, assume_sorted=True)).max()) < 300_000
    assert int(lib.fetch(aset.nearest(x, y, assume_sorted=True)).max()) < 300_000
    for name in TWO_SETS:
        assert getattr(aset, name)(x, y, assume_sorted=True, size=5).shape == (5,)


@fast
@given(data=st.data(), count=st.integers(1, 4), equal_nan=st.booleans(), in_order=st.booleans())
def test_many_operands(lib, data, count, equal_nan, in_order):
    dtype = data.draw(st.sampled_from([d for d in lib.dtypes if "complex" not in d]))
    sides = [data.draw(values.lists(dtype, 20)) for _ in range(count)]
    arrays = [lib.array(side, dtype) for side in sides]
    shared = reduce(lambda a, c: oracle.intersect1d(a, c, equal_nan), sides, sides[0])
    for function, expected, options in [
        (aset.intersect_many, shared, {"equal_nan": equal_nan}),
        (aset.union_many, reduce(oracle.union1d, sides, []), {}),
    ]:
        if not in_order:
            expected = by_appearance(expected, [value for side in sides for value in side])
        found = function(iter(arrays), size=size_for(lib, expected), sorted=in_order, **options)
        lib.check(found, expected, dtype)


OPERANDS = [np.array([1, 2, 3], dtype) for dtype in ("uint8", "int8", "uint64", "int64", "float16")]
OPERANDS += [np.array([0.3, 1, 2], "float32"), np.array([0.3, 2]), [0.3, 2, 1], [], range(3)]


@given(operands=st.lists(st.sampled_from(OPERANDS), min_size=2, max_size=4))
def test_many_operands_give_what_folding_gives(operands):
    for many, two in ((aset.intersect_many, aset.intersect1d), (aset.union_many, aset.union1d)):
        found, expected = many(operands), reduce(two, operands)
        assert (found.dtype, found.tolist()) == (expected.dtype, expected.tolist())


def test_many_rows_columns_and_none():
    rows = [[[1, 2], [3, 4]], [[3, 4], [1, 2], [0, 0]], [(3, 4)]]
    assert aset.intersect_many(rows, axis=0).tolist() == [[3, 4]]
    pairs = [aset.columns([1, 2], ["a", "b"]), [(2, "b")], aset.columns([0], ["cc"])]
    assert [part.tolist() for part in aset.union_many(pairs)] == [[0, 1, 2], ["cc", "a", "b"]]
    assert aset.intersect_many([[1, 2], aset.Lookup([2, 3]), {2}]).tolist() == [2]
    for function in (aset.intersect_many, aset.union_many):
        assert function([aset.Lookup([2, 1, 2])]).tolist() == [1, 2]
        with pytest.raises(ValueError, match="at least one"):
            function([])


def runs(elements, equal_nan=True):
    def name(pair):
        return oracle.key(pair[1]) if equal_nan or not oracle.has_nan(pair[1]) else object()

    groups = [list(group) for _, group in groupby(enumerate(elements), name)]
    inverse = [number for number, group in enumerate(groups) for _ in group]
    return [group[0][1] for group in groups], inverse, list(map(len, groups))


@fast
@given(data=st.data(), equal_nan=st.booleans())
def test_unique_consecutive(lib, data, equal_nan):
    dtype = data.draw(st.sampled_from(lib.dtypes))
    elements = data.draw(values.lists(dtype))
    heads, inverse, counts = runs(elements, equal_nan)
    x, size = lib.array(elements, dtype), size_for(lib, heads)
    lib.check(aset.unique_consecutive(x, equal_nan=equal_nan, size=size), heads, dtype)
    found = aset.unique_consecutive(
        x, return_inverse=True, return_counts=True, equal_nan=equal_nan, size=13
    )
    lib.check(found[0], oracle.fit(heads, 13, min(heads, key=oracle.rank, default=0)), dtype)
    lib.check_indices(found[1], inverse)
    lib.check_indices(found[2], oracle.fit(counts, 13, 0))


@pytest.mark.parametrize("of", ["int64", "float32", ">f8", "M8[s]", "U3", "O"])
def test_long_runs_across_blocks(of):
    rng = np.random.default_rng(0)
    x = np.repeat(rng.integers(0, 4, 60_000), rng.integers(1, 20, 60_000)).astype(of)
    if x.dtype.kind == "f":
        x[x == 0] = NAN
    heads, inverse, counts = runs(x.tolist())
    assert same(aset.unique_consecutive(x), heads)
    found = aset.unique_consecutive(x, return_inverse=True, return_counts=True)
    assert (found[1].tolist(), found[2].tolist()) == (inverse, counts)


def test_runs_of_rows_masks_and_columns(lib):
    x = lib.array([[1, 1, 1], [2, 2, 3]])
    lib.check_indices(aset.unique_consecutive(x, axis=1, size=2), [[1, 1], [2, 3]])
    found = aset.unique_consecutive(x, return_inverse=True, size=3)
    lib.check_indices(found[1], [[0, 0, 0], [1, 1, 2]])
    masked = np.ma.array([1, 2, 3, 3, 3], mask=[F, T, T, F, F])
    assert aset.unique_consecutive(masked).tolist() == [1, None, 3]
    pairs = aset.unique_consecutive(aset.columns([1, 1, 1], ["a", "a", "b"]))
    assert [part.tolist() for part in pairs] == [[1, 1], ["a", "b"]]


@fast
@given(data=st.data(), keep=st.sampled_from(["first", "last", False]), equal_nan=st.booleans())
def test_duplicated_within_batches(lib, data, keep, equal_nan):
    dtype, width = data.draw(st.sampled_from(lib.dtypes)), data.draw(st.integers(0, 5))
    batches = [data.draw(values.lists(dtype, width, width)) for _ in range(3)]
    found = aset.duplicated(lib.array(batches, dtype), keep=keep, equal_nan=equal_nan, batch_dims=1)
    lib.check_flags(found, [oracle.duplicated(batch, keep, equal_nan) for batch in batches])
