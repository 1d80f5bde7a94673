"""Nulls, zones, frames and masks keep their meaning when an operand is lazy."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pytest

import arrayset as aset
from tests.support.checks import F, T, objects
from tests.support.columns import AUTUMN, B, pa, pd, pl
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


@pytest.fixture(params=["128MiB", "1B"], ids=["shared", "partitioned"])
def _strategy(request):
    settings = {"array.chunk-size": request.param, "dataframe.convert-string": False}
    with pytest.importorskip("dask").config.set({**settings, "scheduler": "sync"}):
        yield


BOTH_STRATEGIES = pytest.mark.usefixtures("_strategy")


def test_columns_with_empty_chunks():
    da = pytest.importorskip("dask.array")
    keys = aset.columns(da.from_array(np.array([5]), chunks=((1, 0),)), np.array([6]))
    assert computed(aset.duplicated(keys)) == [F]
    x = da.arange(4, chunks=2)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        aset.duplicated(aset.columns(x[x > 0], x[x < 3])).compute()
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        aset.duplicated(aset.columns(x[x > 0], [1, 2, 3]))


@BOTH_STRATEGIES
@pytest.mark.parametrize("null", [None, pd.NA])
def test_a_null_comes_back_from_columns_as_it_was(null):
    words = pd.Series(["a", null, null], dtype=object)
    keys = aset.columns(lazy(words), lazy(pd.Series([1, 2, 2])))
    for values, _ in (aset.unique(keys), aset.intersect1d(keys, [("a", 1), (None, 2)])):
        first, second = computed(values)
        assert first == "a"
        assert second is null


@BOTH_STRATEGIES
@pytest.mark.parametrize(("fill_value", "padding"), [(7, [7, 7]), ((8, 9), [8, 9])])
def test_columns_are_padded_with_a_scalar_or_a_value_for_each(fill_value, padding):
    keys = aset.columns(lazy(pd.Series([1.0, NAN])), lazy(pd.Series([2, 3])))
    for others in ([(1, 2)], [(1, 2), (None, 4)]):
        found = aset.intersect1d(keys, others, size=2, fill_value=fill_value)
        assert list(map(computed, found)) == [[1, padding[0]], [2, padding[1]]]


@AS_OBJECTS
@BOTH_STRATEGIES
def test_floats_beside_decimals():
    cents = pa.array(map(Decimal, ["0.10", "0.50", "0.70"]), pa.decimal128(5, 2))
    c = lazy(pd.Series(pd.arrays.ArrowExtensionArray(cents)))
    assert computed(aset.isin(c, [0.1, 0.5])) == computed(aset.isin(c, {0.1, 0.5})) == [T, T, F]
    assert computed(aset.isin(c, np.array([0.1, 0.5]))) == [F, T, F]
    assert computed(aset.index_of([0.7, 0.3], c)) == [2, -1]
    assert computed(aset.setdiff1d(c, [0.1, 0.5])) == [Decimal("0.70")]
    assert computed(aset.remap(c, {0.1: 1}, default=0)) == [1, 0, 0]
    assert computed(aset.isin(aset.columns(c, c), [(0.1, 0.1)])) == [T, F, F]
    assert computed(aset.isin(aset.columns(lazy(np.arange(3)), cents), [(0, 0.1)])) == [T, F, F]
    with pytest.raises(TypeError, match="has no order"):
        aset.index_of(c, {0.1})


def test_floats_beside_a_column_in_memory_are_rounded_to_it():
    keys = aset.columns(lazy(np.arange(2)), np.array([0.3, 0.4], "float32"))
    assert computed(aset.isin(keys, [(0, 0.3)])) == [T, F]


@BOTH_STRATEGIES
@pytest.mark.parametrize("hold", [lambda array: array, pd.Series])
def test_items_of_a_list_are_keys_if_any_chunk_holds_a_tuple(hold):
    x = lazy(hold(objects(1, 2, (1, 2), (3, 4))))
    keys = [(3, 4), (5, 1)]
    assert computed(aset.isin(x, keys)) == [F, F, F, T]
    assert computed(aset.index_of(keys, x)) == [3, -1]
    assert computed(aset.intersect1d(keys, x)) == [(3, 4)]
    assert computed(aset.remap(x, keys, [7, 8], default=0)) == [0, 0, 0, 7]
    assert computed(aset.join(x, [(1, 2), (3,)])[0]) == [2]
    assert computed(aset.isin(aset.columns(x, x), [((1, 2), (1, 2))])) == [F, F, T, F]

    flat = lazy(hold(objects(1, 2, 3)))
    assert computed(aset.index_of(flat, keys)) == [3, -1, 0]
    assert computed(aset.isin([[1], [4]], flat)) == [[T], [F]]
    with pytest.raises(ValueError, match="whose shape depends"):
        aset.isin(keys, flat).compute()


@AS_OBJECTS
@BOTH_STRATEGIES
def test_lists_beside_a_list_column():
    c = lazy(pd.Series(pd.arrays.ArrowExtensionArray(pa.array([[1, 2], [3], None]))))
    assert computed(aset.isin(c, [[1, 2], [3, 4]])) == [T, F, F]
    assert computed(aset.index_of([[3], [1]], c)) == [1, -1]


def test_join_refuses_two_kinds_as_soon_as_the_dtypes_tell():
    numbers, words = np.array([1, 2, 3]), np.array(["1", "2", "3"])
    x, y = lazy(numbers), lazy(words)
    for left, right in [(x, y), (x, ["1"]), (words, x), (aset.columns(x, x), aset.columns(x, y))]:
        with pytest.raises(TypeError, match="can never be equal"):
            aset.join(left, right)
    with pytest.raises(TypeError, match="can never be equal"):
        aset.join(x[:, None], y[:, None], axis=0)
    # What is empty or all null has no kind, which only the values can tell.
    for left in (x[x > 3], x * NAN, x[:0], lazy(np.ma.masked_all(3, int))):
        assert computed(aset.join(left, y)[0]) == []
    pairs = aset.join(x * 0.5, y)
    with pytest.raises(TypeError, match="can never be equal"):
        pairs[0].compute()


@BOTH_STRATEGIES
@pytest.mark.parametrize("hold", [lambda array: array, pd.Series])
def test_objects_have_no_kind_though_a_chunk_has_one(hold):
    mixed = lazy(hold(objects(1, 2, "a", 3)))
    words = np.array(["a"])
    assert computed(aset.join(mixed, words)[0]) == [2]
    assert computed(aset.join(aset.columns(mixed, mixed), aset.columns(words, words))[0]) == [2]


@BOTH_STRATEGIES
def test_a_pint_quantity_around_a_dask_array():
    quantity = pytest.importorskip("pint").Quantity
    metres = quantity(lazy(np.array([1, 2, 2])), "m")
    labelled = pytest.importorskip("xarray").DataArray(metres)
    for members in ([2], quantity([2], "m"), [quantity(2, "m")], metres[1:]):
        assert computed(aset.isin(metres, members)) == [F, T, T]
    assert computed(aset.unique(labelled)) == [1, 2]
    assert computed(aset.remap([2, 3], metres, metres, default=0)) == [2, 0]
    for call in (
        lambda: aset.isin(metres, quantity([2], "km")),
        lambda: aset.isin(labelled, [quantity(2, "km")]),
        lambda: aset.union1d(metres, metres.to("km")),
        lambda: aset.isin(aset.columns(metres, metres), aset.columns(metres, metres.to("km"))),
        lambda: aset.unique(metres, size=3, fill_value=quantity(0, "km")),
        lambda: aset.remap([2], [1, 2, 3], metres, default=quantity(0, "km")),
    ):
        with pytest.raises(TypeError, match="has the unit"):
            call()


def test_query_planning_is_refused_by_name(monkeypatch):
    x = lazy(np.arange(3))
    monkeypatch.setattr("dask.array.ARRAY_EXPR_ENABLED", True)  # Dask reads the setting only once
    with (
        pytest.importorskip("dask").config.set({"array.query-planning": True}),
        pytest.raises(TypeError, match=r"'array\.query-planning' is on"),
    ):
        aset.isin(x, [1])
