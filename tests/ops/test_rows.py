"""Rows and other slices as keys, with `axis`."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.values import matrix

pytestmark = pytest.mark.needs("fast")


def as_tuples(array):
    return list(map(tuple, array.tolist()))


@given(data=st.data(), width=st.integers(0, 5), equal_nan=st.booleans())
def test_matching_rows(lib, kind, data, width, equal_nan):
    dtypes = st.sampled_from([d for d in lib.dtypes if kind != "table" or d in ("int8", "uint8")])
    first, second = data.draw(dtypes), data.draw(dtypes)
    elements, members = data.draw(values.rows(first, width)), data.draw(values.rows(second, width))
    arrays = lib.array(matrix(elements, width), first), lib.array(matrix(members, width), second)
    expected = oracle.index_of(elements, members, equal_nan)
    options = {"axis": 0, "equal_nan": equal_nan}
    lib.check_flags(aset.isin(*arrays, kind=kind, **options), [i >= 0 for i in expected])
    if kind is None:
        lib.check_indices(aset.index_of(*arrays, **options), expected)
        lib.check_indices(aset.Lookup(arrays[1], **options).index_of(arrays[0]), expected)


@given(data=st.data(), width=st.integers(0, 5), equal_nan=st.booleans())
def test_grouping_rows(lib, data, width, equal_nan):
    dtype = data.draw(st.sampled_from(lib.dtypes))
    rows, others = data.draw(values.rows(dtype, width)), data.draw(values.rows(dtype, width))
    x, y = lib.array(matrix(rows, width), dtype), lib.array(matrix(others, width), dtype)
    found, *expected = oracle.unique(rows, equal_nan)
    options = {"axis": 0, "equal_nan": equal_nan}
    result = aset.unique(x, True, True, True, size=None if lib.dynamic else len(found), **options)
    lib.check(result[0], matrix(found, width), dtype)
    for field, wanted in zip(result[1:], expected, strict=True):
        lib.check_indices(field, wanted)
    lib.check_flags(aset.duplicated(x, **options), oracle.duplicated(rows, "first", equal_nan))
    lib.check_indices(aset.nunique(x, **options), len(found))
    for name in ("intersect1d", "setdiff1d", "setxor1d"):
        wanted = getattr(oracle, name)(rows, others, equal_nan)
        result = getattr(aset, name)(x, y, size=None if lib.dynamic else len(wanted), **options)
        lib.check(result, matrix(wanted, width), dtype)


def test_slices_along_any_axis(lib):
    host = np.array([[[1, 1], [0, 2], [1, 1]], [[5, 6], [7, 8], [5, 6]]])
    x = lib.array(host)
    lib.check_indices(aset.unique(x, axis=-2, size=2), host[:, [1, 0]])
    lib.check_indices(aset.union1d(x, host[:, :1], axis=1, size=3), host[:, [1, 0, 1]])
    lib.check_flags(aset.isin(x, host[:, 1:2], axis=1), [False, True, False])
    lib.check_flags(aset.isin(x, [], axis=1), [False] * 3)
    pairs = lib.array([[1, 2], [2, 1]])
    lib.check_flags(aset.isin(pairs, {(2, 1)}, axis=0), [False, True])
    lib.check_indices(
        aset.unique(pairs, axis=0, size=3, fill_value=[8, 9]), [[1, 2], [2, 1], [8, 9]]
    )


@pytest.mark.needs("large")
@pytest.mark.parametrize(
    ("count", "width", "bits"), [(50_000, 3, 5), (50_000, 3, 31), (50_000, 2, 63), (300, 700, 63)]
)
def test_large_rows(lib, count, width, bits):
    rng = np.random.default_rng(0)
    pool = rng.integers(-(2**bits), 2**bits - 1, (count // 2, width), endpoint=True)
    pool[::2, :-1] = pool[0, :-1]  # many rows differ in their last column only
    rows, members = rng.choice(pool, count), rng.choice(pool, count // 4)
    found, _, inverse, _ = oracle.unique(as_tuples(rows))
    result = aset.unique(lib.array(rows), return_inverse=True, axis=0)
    assert as_tuples(lib.fetch(result[0])) == found
    lib.check_indices(result[1], inverse)
    for left, right in ((rows, members), (members[:50], rows)):
        expected = oracle.index_of(as_tuples(left), as_tuples(right))
        lib.check_indices(aset.index_of(lib.array(left), lib.array(right), axis=0), expected)


@pytest.mark.parametrize(("width", "span"), [(2, 3), (2, 2**31 - 2), (3, 9), (3, 2**21 - 2)])
@pytest.mark.parametrize("low", [-(2**63) + 1, -5, 2**63 - 2**31])
def test_rows_just_outside_the_range_of_the_set(width, span, low):
    inside = [low, low + 1, low + span - 1]
    members = list(product(inside, repeat=width))[1::2]
    outside = [low - 1, low + span, low + span + 1, -(2**63), 2**63 - 1]
    rows = list(product(inside + outside, repeat=width))
    for left, right in ((rows, members), (rows * 100, members), (members, rows * 500)):
        expected = oracle.index_of(left, right)
        x, y = np.array(left), np.array(right)
        assert aset.index_of(x, y, axis=0).tolist() == expected
        assert aset.isin(x, y, axis=0).tolist() == [position >= 0 for position in expected]


@pytest.mark.usefixtures("fixed_engine")
def test_few_narrow_rows_against_many():
    rng = np.random.default_rng(0)
    rows, members = rng.integers(0, 200, (500, 2)), rng.integers(-20, 220, (40_000, 2))
    known = set(as_tuples(members))
    assert aset.isin(rows, members, axis=0).tolist() == [row in known for row in as_tuples(rows)]
