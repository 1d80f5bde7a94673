from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import objects
from tests.support.values import NAN

HOW = ["inner", "left", "outer"]


def joined(left, right, how="inner", equal_nan=False):
    places = defaultdict(list)
    for position, value in enumerate(right):
        if equal_nan or not oracle.has_nan(value):
            places[oracle.key(value)].append(position)
    alone = [] if how == "inner" else [-1]
    pairs = [(i, j) for i, value in enumerate(left) for j in places.get(oracle.key(value), alone)]
    if how == "outer":
        pairs += [(-1, j) for j in sorted(set(range(len(right))) - {j for _, j in pairs})]
    return pairs


def as_pairs(result, fetch=np.asarray):
    return list(zip(*(fetch(side).tolist() for side in result), strict=True))


@pytest.mark.needs("fast")
@given(data=st.data(), how=st.sampled_from(HOW), equal_nan=st.booleans())
def test_agrees_with_the_oracle(lib, data, how, equal_nan):
    first, second = (data.draw(st.sampled_from(lib.dtypes)) for _ in range(2))
    left, right = data.draw(values.lists(first)), data.draw(values.lists(second))
    size = data.draw(st.none() | st.integers(0, 30) if lib.dynamic else st.integers(0, 30))
    expected = joined(left, right, how, equal_nan)
    expected = expected if size is None else oracle.fit(expected, size, (-1, -1))
    x, y = lib.array(left, first), lib.array(right, second)
    for side, found in enumerate(aset.join(x, y, how=how, equal_nan=equal_nan, size=size)):
        lib.check_indices(found, [pair[side] for pair in expected])


@pytest.mark.parametrize("how", HOW)
def test_rows_and_flat_positions(lib, how):
    left, right = [(1, 2), (2, 1), (1, 2)], [(1, 2), (3, 3), (1, 2)]
    x, y, expected = lib.array(left), lib.array(right), joined(left, right, how)
    assert as_pairs(aset.join(x, y, how=how, axis=0, size=len(expected)), lib.fetch) == expected
    expected = joined([1, 2, 2, 1, 1, 2], [1, 2, 3, 3, 1, 2], how)
    assert as_pairs(aset.join(x, y, how=how, size=len(expected)), lib.fetch) == expected


@pytest.mark.needs("large")
@pytest.mark.parametrize(("rows", "others"), [(90_000, 50_000), (300, 200_000), (200_000, 3)])
def test_large_inputs(lib, rows, others):
    left, right = values.overlapping("int32", rows, others)
    expected = joined(left.tolist(), right.tolist(), "outer")
    size = None if lib.dynamic else len(expected)
    found = aset.join(lib.array(left, "int32"), lib.array(right, "int32"), how="outer", size=size)
    assert as_pairs(found, lib.fetch) == expected


def test_one_key_with_more_partners_than_a_block():
    left, right = aset.join([4, 5, 4], np.full(200_000, 4))
    assert left.tolist() == [0] * 200_000 + [2] * 200_000
    assert right.tolist() == [*range(200_000)] * 2


@pytest.mark.needs("fast", "dynamic")
def test_too_many_pairs_are_counted_first(lib):
    x = lib.array(np.zeros(1_000_000), "int8")
    if lib.scatter and lib.name != "cupy-on-cpu":  # which would fill the memory with garbage
        with pytest.raises(MemoryError, match="1,000,000,000,000 pairs"):
            aset.join(x, x)
    assert as_pairs(aset.join(x, x, size=2), lib.fetch) == [(0, 0), (0, 1)]


@pytest.mark.backends("jax32")
def test_a_traced_count_past_the_index_dtype(lib):
    x = lib.array(np.zeros(70_000), "int8")
    found = lib.jax.jit(lambda x: aset.join(x, x, size=69_999))(x)
    assert as_pairs(found, lib.fetch) == [(0, j) for j in range(69_999)]


def test_text_columns_nulls_and_masks():
    assert as_pairs(aset.join(["b", "a"], objects("a", 1, "a"))) == [(1, 0), (1, 2)]
    assert as_pairs(aset.join(objects("a", 1, "a", 2), ["a"], how="outer"))[-1] == (3, -1)
    left, right = aset.columns([1, 1], ["a", "b"]), aset.columns([1.0, 1.0], ["b", "b"])
    assert as_pairs(aset.join(left, right)) == [(1, 0), (1, 1)]
    masked = np.ma.array([1, 1], mask=[True, False])
    assert as_pairs(aset.join(masked, masked, how="outer")) == [(0, -1), (1, 1), (-1, 0)]
    assert as_pairs(aset.join([NAN], aset.Lookup([NAN, NAN], equal_nan=True))) == [(0, 0), (0, 1)]
    pl = pytest.importorskip("polars")
    column = pl.Series([None, "a", None])
    assert as_pairs(aset.join(column, column)) == [(1, 1)]
    assert as_pairs(aset.join([None], column)) == [(0, 0), (0, 2)]
    assert len(aset.join(column, column.cast(pl.Categorical), equal_nan=True)[0]) == 5


def test_refusals():
    with pytest.raises(ValueError, match="swap the operands"):
        aset.join([1], [1], how="right")
    with pytest.raises(TypeError, match="no order"):
        aset.join([1], {1})


@pytest.mark.parametrize(("how", "call"), [("semi", r"right\)"), ("anti", r"right, invert=True\)")])
def test_a_join_without_pairs_names_its_recipe(how, call):
    with pytest.raises(ValueError, match=rf"isin\(left, {call}.*recipe 'Anti-joins and semi"):
        aset.join([1], [1], how=how)
