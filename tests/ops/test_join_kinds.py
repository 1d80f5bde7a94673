"""join refuses keys that can never be equal."""

import datetime
from itertools import permutations

import numpy as np
import pytest

import arrayset as aset

NAIVE = datetime.datetime(2031, 5, 6)
KINDS = {
    "numbers": [1, 2],
    "text": ["1", "2"],
    "bytes": [b"1", b"2"],
    "naive times": [NAIVE] * 2,
    "zoned times": [NAIVE.replace(tzinfo=datetime.UTC)] * 2,
    "durations": [datetime.timedelta(1)] * 2,
}


def container(name):
    if name == "list":
        return list
    library = pytest.importorskip(name)
    return library.array if name == "pyarrow" else library.Series


@pytest.mark.parametrize("name", ["list", "polars", "pyarrow"])
def test_two_kinds_raise(name):
    make = container(name)
    for first, second in permutations(KINDS, 2):
        left = make(KINDS[first])
        right = make(KINDS[second])
        for pair in [
            (left, right),
            (left, aset.Lookup(right)),
            (aset.GrowingLookup(left), right),
            (aset.columns([1, 2], left), aset.columns([1, 2], right)),
        ]:
            with pytest.raises(TypeError, match=f"holds {first} and .* holds {second}"):
                aset.join(*pair)
        assert not aset.isin(left, right).any()


def test_what_has_no_kind_joins_nothing():
    pd = pytest.importorskip("pandas")
    for keys in [
        [],
        np.array([], int),
        np.array([np.nan]),
        np.ma.array([1], mask=True),
        pd.Series([None], dtype="Int64"),
        np.array([1], object),
        pd.Series([1], dtype=object),
        [1, b"a"],
    ]:
        for right in (keys, aset.Lookup(keys), aset.GrowingLookup(keys)):
            assert np.array(aset.join(["a"], right, how="left")).tolist() == [[0], [-1]]


def test_records_are_checked_by_field():
    with pytest.raises(TypeError, match="field 'f1' of left holds text"):
        aset.join(np.array([(1, "1")], "i8,U1"), np.array([(1, 1)], "i8,i8"))


def test_on_dask():
    da = pytest.importorskip("dask.array")
    numbers = da.arange(4, chunks=2)
    for left, right in [
        (numbers, ["1"]),
        (["1"], numbers),
        (aset.columns(numbers, numbers), aset.columns([1], ["1"])),
    ]:
        with pytest.raises(TypeError, match="can never be equal"):
            da.compute(aset.join(left, right))
