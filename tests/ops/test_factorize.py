"""factorize."""

import datetime as dt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import objects, same
from tests.support.values import NAN, SHAPES_OF_DATA


def numbered(elements, first=(), sorted=False, equal_nan=False):
    """The codes and the values."""
    others = [value for value in elements if equal_nan or not oracle.has_nan(value)]
    others = oracle.ascending(others) if sorted else others
    distinct = oracle.unique([*first, *others], in_order=False)[0]
    return oracle.index_of(elements, distinct, equal_nan), distinct


def sized(distinct, size, zero):
    if size is None:
        return distinct
    return oracle.fit(distinct, size, min(distinct, key=oracle.rank, default=zero))


@pytest.mark.needs("fast")
@settings(max_examples=25)
@given(data=st.data(), sorted=st.booleans(), equal_nan=st.booleans())
def test_values(lib, data, sorted, equal_nan):
    dtype = data.draw(st.sampled_from(lib.dtypes))
    elements = data.draw(values.lists(dtype))
    first = data.draw(st.none() | values.lists(dtype, 4))
    size = data.draw(values.sizes(lib))
    found = aset.factorize(
        lib.array(elements, dtype),
        first=None if first is None else lib.array(first, dtype),
        sorted=sorted,
        equal_nan=equal_nan,
        size=size,
    )
    codes, distinct = numbered(elements, first or (), sorted, equal_nan)
    lib.check_indices(found.codes, codes)
    lib.check(found.values, sized(distinct, size, 0), dtype)


@pytest.mark.needs("fast")
@settings(max_examples=15)
@given(data=st.data(), sorted=st.booleans(), equal_nan=st.booleans(), axis=st.integers(0, 1))
def test_rows(lib, data, sorted, equal_nan, axis):
    def along_axis(rows):
        return np.moveaxis(values.matrix(rows, 2), 0, axis)

    dtype = data.draw(st.sampled_from(lib.dtypes))
    rows = data.draw(values.rows(dtype, 2))
    first = data.draw(st.none() | values.rows(dtype, 2, max_size=2))
    size = data.draw(values.sizes(lib))
    found = aset.factorize(
        lib.array(along_axis(rows), dtype),
        first=None if first is None else lib.array(along_axis(first), dtype),
        sorted=sorted,
        equal_nan=equal_nan,
        axis=axis,
        size=size,
    )
    codes, distinct = numbered(rows, first or (), sorted, equal_nan)
    lib.check_indices(found.codes, codes)
    lib.check(found.values, along_axis(sized(distinct, size, (0, 0))), dtype)


def test_a_label_image_keeps_its_background_and_its_dtype(lib):
    labels = lib.array([[907, 907], [0, 41]], "int16")
    codes, distinct = aset.factorize(labels, first=[0], dtype="int8", size=3)
    lib.check(codes, [[1, 1], [0, 2]], "int8")
    lib.check(distinct, [0, 907, 41], "int16")
    lib.check(aset.take(distinct, codes), [[907, 907], [0, 41]], "int16")


def test_plain_data_beside_first_of_a_library(lib):
    codes, distinct = aset.factorize([4, 9, 4], first=lib.array([9, 2]), size=3)
    lib.check_indices(codes, [2, 0, 2])
    lib.check_indices(distinct, [9, 2, 4])


@pytest.mark.backends("numpy")
@pytest.mark.parametrize("name", SHAPES_OF_DATA)
def test_every_way_to_group(lib, shrunk, name):
    x = SHAPES_OF_DATA[name][-3000:]
    codes, distinct = aset.factorize(x)
    assert (codes.tolist(), distinct.tolist()) == numbered(x.tolist())


@pytest.mark.parametrize(
    ("x", "first", "distinct", "dtype"),
    [
        (np.array([3], "uint8"), np.array([0]), [0, 3], "uint8"),
        (np.array([255], "uint8"), np.array([-1], "int8"), [-1, 255], "int16"),
        (np.array([2**64 - 1], "uint64"), 0, [0, 2**64 - 1], "uint64"),
        (np.array([1, 2]), [2.0, 0.5], [2, 0.5, 1], "float64"),
        (np.array([0.1], "float32"), [0.1], [np.float32(0.1)], "float32"),
        (np.array([3], "int8"), [], [3], "int8"),
        (np.array(["<un", "a"]), ["<unk>"], ["<unk>", "<un", "a"], "U5"),
        (np.array(["2020"], "M8[D]"), [dt.date(2020, 1, 1)], [dt.date(2020, 1, 1)], "M8[D]"),
        ([], ["a"], ["a"], "U1"),
    ],
)
def test_the_values_widen_only_if_first_needs_it(x, first, distinct, dtype):
    found = aset.factorize(x, first=first)
    assert found.values.dtype == dtype
    assert found.values.tolist() == distinct
    assert np.array_equal(found.values[found.codes], np.array(x, dtype))


def test_values_are_never_rounded_to_make_room_for_first():
    with pytest.raises(ValueError, match="cannot hold exactly"):
        aset.factorize(np.array([2**53 + 1]), first=[0.5])
    with pytest.raises(ValueError, match="cannot hold exactly"):
        aset.factorize([1], first=["a"])


def test_the_dtype_of_the_codes(lib):
    x = lib.array(range(129))
    lib.check(aset.factorize(x[:128], dtype="int8", size=1).codes, list(range(128)), "int8")
    with pytest.raises(OverflowError, match="129 values"):
        aset.factorize(x, dtype="int8", size=1)
    with pytest.raises(OverflowError, match="129 values"):
        aset.factorize(x[:128], first=[-5], dtype="int8", size=1)


def test_unsigned_codes_have_no_room_for_nan():
    assert aset.factorize([0.5, 0.5], dtype="uint8").codes.tolist() == [0, 0]
    assert aset.factorize([0.5, NAN], dtype="uint8", equal_nan=True).codes.tolist() == [0, 1]
    with pytest.raises(OverflowError, match="the code -1"):
        aset.factorize([0.5, NAN], dtype="uint8")


def test_objects_need_no_order():
    codes, distinct = aset.factorize(objects("a", 1, None, NAN, 1.0, (1, 2), None))
    assert codes.tolist() == [0, 1, 2, -1, 1, 3, 2]
    assert distinct.tolist() == ["a", 1, None, (1, 2)]


def test_several_columns():
    ids, tags = np.array([7, 8, 7, 9], "uint8"), ["b", "a", "b", "a"]
    codes, distinct = aset.factorize(aset.columns(ids, tags), first=[(9, "a"), (1, "long")])
    assert codes.tolist() == [2, 3, 2, 0]
    assert [column.dtype for column in distinct] == ["uint8", "U4"]
    assert [column.tolist() for column in aset.take(distinct, codes)] == [ids.tolist(), tags]
    assert aset.factorize(aset.columns([1, 1], [NAN, 2])).codes.tolist() == [-1, 0]


@pytest.mark.parametrize("options", [{}, {"sorted": True}, {"equal_nan": True}, {"first": [1]}])
def test_a_masked_entry_is_no_value(options):
    x = np.ma.array([5, 1, 2, 1], mask=[1, 0, 0, 0])
    codes, distinct = aset.factorize(x, **options)
    assert codes.tolist() == [None, 0, 1, 0]
    assert codes.data[0] == -1
    assert distinct.tolist() == [1, 2]
    assert aset.take(distinct, codes).tolist() == x.tolist()


def test_rows_with_a_masked_part():
    x = np.ma.array([[1, 5], [1, 2], [1, 6]], mask=[[0, 1], [0, 0], [0, 1]])
    codes, distinct = aset.factorize(x, axis=0, first=[[1, 2]])
    assert codes.data.tolist() == [1, 0, 1]
    assert distinct.tolist() == [[1, 2], [1, None]]


def test_times_and_scalars():
    codes, distinct = aset.factorize(np.array([3, "NaT", 1], "m8[ns]"), sorted=True)
    assert same(codes, [1, -1, 0])
    assert same(distinct, [1, 3])
    assert aset.factorize(7).codes.shape == ()


def test_a_quantity_keeps_its_unit():
    units = pytest.importorskip("astropy.units")
    lengths = [2, 1, 2] * units.m
    codes, distinct = aset.factorize(lengths)
    assert (aset.take(distinct, codes) == lengths).all()
    with pytest.raises(TypeError, match="unit"):
        aset.factorize(lengths, first=[1] * units.km)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ({1, 2}, {}, "x is a set"),
        ([1], {"first": {1, 2}}, "first is a set"),
        ([1], {"first": np.ma.masked_equal([1, 2], 2)}, "masked"),
        ([1], {"dtype": float}, "integer type"),
    ],
)
def test_refusals(x, options, message):
    with pytest.raises(TypeError, match=message):
        aset.factorize(x, **options)
