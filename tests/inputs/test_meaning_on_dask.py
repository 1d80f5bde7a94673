"""Nulls, zones, frames and masks keep their meaning when an operand is lazy."""

import datetime as dt

import numpy as np
import pytest

import arrayset as aset
from tests.support.checks import F, T, objects
from tests.support.columns import AUTUMN, B, pd, pl
from tests.support.values import NAN

AS_OBJECTS = pytest.mark.filterwarnings("ignore:Dask currently has limited support")


def lazy(data):
    if isinstance(data, pd.Series):
        return pytest.importorskip("dask.dataframe").from_pandas(data, 2)
    is_array = isinstance(data, np.ndarray)
    return pytest.importorskip("dask.array").from_array(data, 2) if is_array else data


def computed(result):
    values = result.compute()
    assert type(values) is type(result._meta) is np.ndarray
    return values.tolist()


def test_dask_frames():
    dd = pytest.importorskip("dask.dataframe")
    zoned = pd.Series(AUTUMN)
    assert aset.index_of(dd.from_pandas(zoned, 2), zoned).compute().tolist() == [0, 1]
    small, large = (dd.from_pandas(pd.DataFrame({"id": [n, n + 1], "w": 0.5}), 2) for n in (1, B))
    assert aset.unique(small).compute().tolist() == [0.5, 1, 2]
    with pytest.raises(TypeError, match=r"would round; pass columns\("):
        aset.duplicated(large, axis=0).compute()
    assert aset.duplicated(aset.columns(large["id"], large["w"])).compute().tolist() == [F, F]


@pytest.mark.parametrize(
    ("loose", "typed"),
    [
        (
            objects(*(dt.date(2031, 5, day) for day in (6, 7, 6))),
            np.array(["2000", "2031-05-06", "2001"], "M8[s]"),
        ),
        (objects(b"ab\0", b"z\0", b"ab\0\0"), np.array([b"a", b"ab", b"c"])),
        (objects("ab\0", "z\0", "ab"), np.array(["a", "ab", "c"])),
    ],
)
def test_objects_on_dask_are_read_beside_the_other_operand(loose, typed):
    x, y = lazy(loose), lazy(typed)
    with pytest.importorskip("dask").config.set({"array.chunk-size": "1B"}):  # partitions the set
        assert computed(aset.index_of(x, y)) == [1, -1, 1]
        assert computed(aset.index_of(y, x)) == [-1, 0, -1]
    assert computed(aset.setdiff1d(x, y)) == [loose[1]]
    assert computed(aset.setdiff1d(y, x)) == typed[::2].tolist()
    for function, count in ((aset.intersect1d, 1), (aset.union1d, 4), (aset.setxor1d, 3)):
        assert len(computed(function(x, y))) == len(computed(function(y, x))) == count


@AS_OBJECTS
@pytest.mark.parametrize(
    ("values", "dtype"),
    [(["a", "b"], "string"), (["a", "b"], "category"), ([1, B + 1], "Int64"), ([1, 2], float)],
)
def test_nulls_of_a_dask_column(values, dtype):
    column = pd.Series([values[0], None, values[1], None], dtype=dtype)
    c, nulls = lazy(column), [F, T, F, T]
    assert computed(aset.isnan(c)) == computed(aset.isin(c, [None])) == nulls
    assert computed(aset.isin(c, c, invert=True)) == nulls
    assert computed(aset.isin(aset.columns(c, c), aset.columns(c, c), invert=True)) == nulls
    assert computed(aset.index_of(c, c, equal_nan=True)) == [0, 1, 2, 1]
    assert computed(aset.intersect1d(c, pl.Series([*values, None]))) == values
    assert computed(aset.setdiff1d(c, [None])) == values
    assert len(computed(aset.unique(c, equal_nan=False))) == 4
    assert len(computed(aset.setdiff1d(c, c, assume_unique=True))) == 2


@AS_OBJECTS
def test_none_in_a_partitioned_set_is_never_lost():
    with pytest.importorskip("dask").config.set({"array.chunk-size": "1B"}):
        members = lazy(objects(7, 8, None))
        assert computed(aset.isin(lazy(pd.Series([7, None], dtype="Int64")), members)) == [T, T]
        floats = lazy(pd.Series([7.0, NAN]))
        assert computed(aset.index_of(floats, members)) == [0, 2]
        assert computed(aset.isin(floats, lazy(objects(7, 8, NAN)))) == [T, F]
        assert computed(aset.isin(floats, lazy(objects(7, 8, NAN)), equal_nan=True)) == [T, T]
        times = lazy(pd.Series(np.array(["2031", "NaT"], "M8[s]")))
        assert computed(aset.isin(times, members)) == [F, T]


@AS_OBJECTS
@pytest.mark.parametrize(("value", "dtype"), [("a", "string"), ("a", object), (1.5, float)])
def test_none_finds_the_nulls_of_dask_columns(value, dtype):
    nulls = pd.Series([value, None, None, None], dtype=dtype)
    numbers = pd.Series([1, 1, NAN, 2])
    keys = aset.columns(lazy(nulls), lazy(numbers))
    members = [(None, 1), (None, NAN), (NAN, 2)]
    assert computed(aset.isin(keys, members)) == [F, T, F, F]
    assert computed(aset.index_of(members, keys)) == [1, -1, -1]
    assert computed(aset.isin(keys, members, equal_nan=True)) == [F, T, T, T]
    assert computed(aset.isin(keys, keys)) == [T, F, F, F]
    _, shared = aset.intersect1d(keys, members)
    assert computed(shared) == [1]


@AS_OBJECTS
def test_nulls_of_a_dask_column_of_objects():
    with pytest.importorskip("dask").config.set({"dataframe.convert-string": False}):
        c = lazy(pd.Series([dt.date(2032, 1, 1), None, pd.NA, pd.NaT], dtype=object))
        assert computed(aset.isnan(c)) == [F, T, T, T]
        assert computed(aset.join(c, c)[0]) == [0]
        assert aset.nunique(c).compute() == 2


def test_astropy_masks_in_the_set_of_a_dask_array():
    members = pytest.importorskip("astropy.utils.masked").Masked([8, 6], mask=[T, F])
    assert computed(aset.isin(lazy(np.array([8, 6])), members)) == [F, T]
