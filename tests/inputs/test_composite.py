"""columns(...): keys of several arrays, each with its own dtype."""

import pickle

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle
from tests.support.checks import F, T
from tests.support.values import NAN

FIRST = [(2, 0.5), (1, NAN), (2, -1.0), (2, 0.5), (1, NAN), (-3, 0.0)]
SECOND = [(1, NAN), (7, 0.5), (-3, -0.0), (2, 0.5)]


def held(lib, rows, dtypes=("int32", "float32")):
    return aset.columns(*map(lib.array, map(list, zip(*rows, strict=True)), dtypes))


def rows_of(lib, values):
    assert type(values) is tuple
    return oracle.comparable(list(zip(*(lib.fetch(part).tolist() for part in values), strict=True)))


@pytest.mark.needs("float32")
@pytest.mark.parametrize("equal_nan", [F, T])
def test_membership(lib, equal_nan):
    x, y = held(lib, FIRST), held(lib, SECOND, ("int16", "float32"))
    expected = oracle.index_of(FIRST, SECOND, equal_nan)
    for keys in (y, SECOND, aset.columns(y.arrays[0], [row[1] for row in SECOND])):
        lib.check_indices(aset.index_of(x, keys, equal_nan=equal_nan), expected)
    lib.check_flags(aset.isin(x, y, equal_nan=equal_nan), [i >= 0 for i in expected])
    lib.check_indices(aset.Lookup(y, equal_nan=equal_nan).index_of(x), expected)
    lib.check_flags(aset.isin(x, lib.array([[2, -1]]), axis=0), [F, F, T, F, F, F])
    lib.check_flags(aset.isnan(x), [F, T, F, F, T, F])
    lib.check_flags(aset.duplicated(x, keep="last"), oracle.duplicated(FIRST, "last"))


@pytest.mark.needs("float32", "dynamic")
def test_values_are_tuples_of_arrays(lib):
    x, y = held(lib, FIRST), held(lib, SECOND, ("int16", "float32"))
    values, *fields = aset.unique(x, T, T, T)
    expected, *expected_fields = oracle.unique(FIRST)
    assert rows_of(lib, values) == oracle.comparable(expected)
    assert [lib.fetch(field).tolist() for field in fields] == expected_fields
    assert rows_of(lib, aset.unique_values(x)) == oracle.comparable(oracle.unique(FIRST, F)[0])
    for name in ("intersect1d", "setdiff1d", "setxor1d", "union1d"):
        wanted = oracle.comparable(getattr(oracle, name)(FIRST, SECOND))
        assert rows_of(lib, getattr(aset, name)(x, y)) == wanted
        assert rows_of(lib, getattr(aset, name)(x, SECOND)) == wanted
    lib.check_indices(aset.intersect1d(x, y, return_indices=True)[2], [2, 3])
    lib.check_indices(aset.nunique(x), 4)


@pytest.mark.needs("float32")
def test_a_fixed_size(lib):
    x, y = held(lib, FIRST), held(lib, SECOND)
    values = aset.intersect1d(x, y, size=3, fill_value=(9, 1.5))
    assert rows_of(lib, values) == oracle.comparable([(-3, 0.0), (2, 0.5), (9, 1.5)])
    assert rows_of(lib, aset.unique(x, size=1)) == oracle.comparable([(-3, 0.0)])


@pytest.mark.needs("large")
def test_large(lib):
    rng = np.random.default_rng(0)
    sides = [rng.integers(0, 300, (2, count)) * [[1 << 20], [1]] for count in (140_000, 30_000)]
    x, y = (aset.columns(lib.array(a, "int32"), lib.array(b, "int16")) for a, b in sides)
    first, second = (list(map(tuple, side.T.tolist())) for side in sides)
    assert lib.fetch(aset.index_of(x, y)).tolist() == oracle.index_of(first, second)
    assert lib.fetch(aset.duplicated(x)).tolist() == oracle.duplicated(first, "first")
    few = aset.columns(*(part[:5] for part in y.arrays))
    assert lib.fetch(aset.index_of(few, x)).tolist() == oracle.index_of(second[:5], first)


@pytest.mark.needs("fast")
def test_batches_and_pickles(lib):
    x = aset.columns(lib.array([[1, 2], [1, 2]]), lib.array([[5, 6], [5, 6]], "int8"))
    y = aset.columns(lib.array([[1], [2]]), lib.array([[5], [6]]))
    lib.check_flags(aset.isin(x, y, batch_dims=1), [[T, F], [F, T]])
    lib.check_indices(aset.nunique(x, batch_dims=1), [2, 2])
    lib.check_flags(aset.duplicated(x, axis=0), [F, T])
    stored = pickle.dumps(aset.Lookup(y))
    assert b"arrayset._" not in stored
    with lib.scope():  # CuPy loads onto the current device
        twin = pickle.loads(stored)
    lib.check_indices(twin.index_of(x), [[0, 1], [0, 1]])


def test_each_column_meets_its_own():
    x = aset.columns(np.array([2**60, 2**60 + 1]), np.array([0.3, 0.3], "f4"), ["a", "bb"])
    assert aset.isin(x, [(2**60 + 1, 0.3, "bb")]).tolist() == [F, T]
    assert aset.isin(x, (2.0**60, 0.3, "a")).tolist() == [T, F]
    assert aset.isin(x, np.array([(2**60, 0.3, "a")], "i8,f4,U1")).tolist() == [T, F]
    assert aset.isin(x, []).tolist() == [F, F]
    assert [part.dtype for part in aset.union1d(x, [])] == ["i8", "f4", "U2"]
    lookup = aset.Lookup(x)
    assert ((2**60, 0.3, "a") in lookup, (2**60, 0.3, "bb") in lookup, len(lookup)) == (T, F, 2)
    assert repr(lookup) == "Lookup(2 keys, dtype=int64 and float32 and <U2, library=numpy)"
    with pytest.raises(KeyError, match=r"\(1152921504606846976, 0.3, a\)"):
        aset.index_of(x, [], missing="raise")


def test_nulls_and_masks_in_one_column():
    pa = pytest.importorskip("pyarrow")
    x = aset.columns(pa.array(["a", None, None, None]), np.array([1, 1, NAN, 1]))
    assert aset.isin(x, [(None, 1), (None, NAN)]).tolist() == [F, T, F, T]
    assert aset.isin(x, x).tolist() == [T, F, F, F]
    assert aset.duplicated(x).tolist() == [F, F, F, T]
    assert not aset.duplicated(x, equal_nan=False).any()
    masked = aset.columns(np.ma.array([8, 6], mask=[T, F]), ["a", "b"])
    assert aset.isin(masked, [(8, "a"), (6, "b")]).tolist() == [None, T]
    assert aset.isin([(8, "a"), (6, "b")], masked).tolist() == [F, T]
    assert [part.tolist() for part in aset.unique(masked)] == [[6, None], ["b", "a"]]


def test_refusals():
    x = aset.columns([1, 2], [3, 4])
    for error, message, call in (
        (ValueError, "at least one", aset.columns),
        (TypeError, "column 0 must be", lambda: aset.columns({1, 2})),
        (ValueError, "column shapes differ", lambda: aset.unique(aset.columns([1], [1, 2]))),
        (ValueError, "has 1 columns", lambda: aset.isin(x, aset.columns([1]))),
        (ValueError, "has 3 columns", lambda: aset.isin(x, [(1, 2, 3)])),
        (TypeError, r"columns\(\*test_elements\)", lambda: aset.isin(x, aset.unique(x))),
        (ValueError, "each of the 2 columns", lambda: aset.unique(x, size=3, fill_value=(1,))),
    ):
        with pytest.raises(error, match=message):
            call()


@pytest.mark.backends("torch")
def test_text_beside_cpu_tensors(lib):
    x = aset.columns(lib.array([2, 1, 2]), ["a", "b", "a"])
    numbers, text = aset.union1d(x, [(0, "c")])
    assert (lib.fetch(numbers).tolist(), text.tolist()) == ([0, 1, 2], ["c", "b", "a"])


@pytest.mark.backends("jax32", "jax64", "torch")
def test_under_a_tracer(lib):
    def program(a, b):
        x = aset.columns(a, b)
        return aset.isin(x, [(2, 0.5)]), aset.unique(x, size=2)

    if lib.name == "torch":
        compiled = pytest.importorskip("torch").compile(program, fullgraph=True, backend="eager")
    else:
        compiled = pytest.importorskip("jax").jit(program)
    found, values = compiled(*held(lib, FIRST).arrays)
    lib.check_flags(found, [T, F, F, T, F, F])
    assert rows_of(lib, values) == oracle.comparable([(-3, 0.0), (1, NAN)])


def test_dask():
    da, dask = map(pytest.importorskip, ["dask.array", "dask"])

    def lazy(rows, chunks):
        numbers, weights = map(np.array, zip(*rows, strict=True))
        return aset.columns(da.from_array(numbers, chunks), weights.astype("f4"))

    x, y = lazy(FIRST, 4), lazy(SECOND, 1)
    for keys in (y, SECOND):
        assert aset.index_of(x, keys).compute().tolist() == oracle.index_of(FIRST, SECOND)
        assert aset.Lookup(keys).contains(x).compute().tolist() == oracle.isin(FIRST, SECOND)
    assert aset.duplicated(x).compute().tolist() == oracle.duplicated(FIRST, "first")
    assert aset.isnan(x).compute().tolist() == [F, T, F, F, T, F]
    for values, expected in (
        (aset.unique(x), oracle.unique(FIRST)[0]),
        (aset.unique_counts(x).values, oracle.unique(FIRST, F)[0]),
        (aset.union1d(x, y), oracle.union1d(FIRST, SECOND)),
        (aset.intersect1d(SECOND, x), oracle.intersect1d(SECOND, FIRST)),
    ):
        found = list(zip(*(part.tolist() for part in dask.compute(*values)), strict=True))
        assert oracle.comparable(found) == oracle.comparable(expected)


def test_a_lookup_reads_each_column_anew_for_each_kind_of_query():
    lookup = aset.Lookup(aset.columns([b"a\0", b"b"], [0.3, 0.3]))
    fixed, listed = np.array([b"a"]), [b"a"]
    for text, weights, found in ((fixed, "f4", T), (listed, "f4", F), (fixed, "f8", T)):
        assert lookup.contains(aset.columns(text, np.array([0.3], weights))).tolist() == [found]
