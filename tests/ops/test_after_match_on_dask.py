"""factorize, occurrence and take on Dask give what they give in memory, or say that they cannot."""

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle
from tests.support.values import NAN

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

X = np.array([[4, NAN, 2], [2, 9, 9], [4, NAN, 2], [1, 4, 4], [2, 9, 9]], "float32")
POSITIONS = np.array([[3, -1], [0, 0], [4, 1]], "int8")


def refuse(*args, **kwargs):
    raise AssertionError("something was computed while the graph was built")


def lazy(array):
    return da.from_array(array, 2, asarray=False)


def agree(call, *arrays):
    """`call` gives a tuple of arrays."""
    with dask.config.set(scheduler=refuse):
        results = call(*map(lazy, arrays))
    computed = dask.compute(*results, scheduler="sync")
    for result, found, wanted in zip(results, computed, call(*arrays), strict=True):
        assert isinstance(result, da.Array)
        assert result.dtype == found.dtype == wanted.dtype
        assert found.shape == wanted.shape
        assert all(np.isnan(n) or n == m for n, m in zip(result.shape, found.shape, strict=True))
        assert oracle.comparable(found.ravel().tolist()) == oracle.comparable(
            wanted.ravel().tolist()
        )


@pytest.mark.parametrize(
    ("x", "options"),
    [
        (X, {}),
        (X[:0], {}),
        (X, {"equal_nan": True, "dtype": "uint8"}),
        (X, {"first": [9, 0.1], "size": 7}),
        (X, {"axis": 0, "size": 2}),
        (X.T, {"axis": 1, "first": [[2], [9], [9]]}),
        (np.array([7, 3, 7], "uint8"), {"first": [-1]}),
        (np.array(["b", "a", "b"]), {"first": ["<unknown>"]}),
        (np.ma.masked_equal([5, 1, 2, 5, 1], 1), {}),
    ],
)
def test_factorize(x, options):
    agree(lambda x: aset.factorize(x, sorted=True, **options), x)


def test_factorize_with_a_lazy_first():
    agree(lambda x, first: aset.factorize(x, first=first, sorted=True), X, X[1])
    agree(lambda first: aset.factorize(X.T, first=first, sorted=True, axis=1), X[3:].T)
    codes, _ = aset.factorize(lazy(POSITIONS), first=lazy(np.array([300])), sorted=True)
    with pytest.raises(TypeError, match="cast x to int64"):
        codes.compute(scheduler="sync")


def test_several_columns_are_numbered_and_taken():
    def rebuilt(ids, weights):
        codes, values = aset.factorize(aset.columns(ids, weights), sorted=True)
        return codes, *values, *aset.take(values, codes, fill=0)

    agree(rebuilt, np.array([7, 3, 7, 7]), np.array([0.5, 1, 0.5, NAN]))


def test_take():
    ids = np.array([5, 6, 7, 8, 9], "uint8")
    agree(lambda x, places: (aset.take(x, places), aset.take(X, places, fill=0)), X, POSITIONS)
    agree(lambda x: (aset.take(x, POSITIONS, fill=-1), aset.take(x, [])), ids)
    agree(lambda places: (aset.take(list("abcde"), places, fill="none"),), POSITIONS)
    agree(lambda x, places: (aset.take(x, places),), np.ma.masked_equal(ids, 5), POSITIONS)
    with pytest.raises(IndexError, match="for 2 values"):
        aset.take([1.5, 2.5], lazy(POSITIONS)).compute(scheduler="sync")


def test_the_nulls_of_columns():
    pd, dd = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")
    column = pd.Series(["b", None, "a", "b", None], dtype=object)
    with dask.config.set({"dataframe.convert-string": False}):
        codes, values = aset.factorize(dd.from_pandas(column, 2), sorted=True)
    assert codes.compute(scheduler="sync").tolist() == [1, -1, 0, 1, -1]
    found = aset.take(values, codes, fill="?").compute(scheduler="sync")
    assert found.tolist() == ["b", "?", "a", "b", "?"]
    found = aset.take(column, lazy(np.array([2, -1, 0])), fill="?").compute(scheduler="sync")
    assert found.tolist() == ["a", "?", "b"]


def taken(values, positions, **options):
    with dask.config.set(scheduler=refuse):
        result = aset.take(values, positions, **options)
    found = result.compute(scheduler="sync")
    assert found.dtype == result.dtype
    return [(type(item), item) for item in found.ravel().tolist()]


def typed(*items):
    return [(type(item), item) for item in items]


@pytest.mark.parametrize("item", [5, 2**60 + 1, True, "a"])
def test_a_column_beside_lazy_positions_gives_its_own_items(item):
    pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    positions = lazy(np.array([0, -1, 1]))
    for make in (pd.Series, pd.Categorical, pl.Series, pa.array, lambda x: pl.DataFrame({"a": x})):
        assert taken(make([item, item]), positions) == typed(item, None, item)
        assert taken(make([item, item]), positions, fill=item) == typed(item, item, item)
    makers = [pl.Series, pa.array] if item == "a" else [pd.array, pl.Series, pa.array]
    for make in makers:  # pandas' text has a null of its own
        assert taken(make([item, None]), positions) == typed(item, None, None)
        assert taken(make([item, None]), positions, fill=item) == typed(item, item, None)


def test_lazy_columns_of_integers():
    pd, dd = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")
    values = dd.from_pandas(pd.Series([5, 2**60 + 1]), 2)
    positions = dd.from_pandas(pd.Series([1, None, 0], dtype="UInt8"), 2)
    assert taken(values, positions) == typed(2**60 + 1, None, 5)
    assert taken(values, positions, fill=0) == typed(2**60 + 1, 0, 5)


def test_a_frame_of_several_dtypes_is_taken_by_columns():
    pd, dd = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")
    frame = pd.DataFrame({"id": [5, 6], "weight": [0.5, 1.5]})
    positions = lazy(np.array([1, -1]))
    for values in (frame, dd.from_pandas(frame, 2)):
        with pytest.raises(TypeError, match=r"pass columns\(values\)"):
            aset.take(values, positions)
        ids, _ = aset.take(aset.columns(values), positions)
        assert ids.compute(scheduler="sync").tolist() == [6, None]


def test_what_cannot_be_lazy():
    with pytest.raises(ValueError, match="pass sorted=True"):
        aset.factorize(lazy(X))
    with pytest.raises(ValueError, match="occurrence cannot be lazy"):
        aset.occurrence(lazy(X))
