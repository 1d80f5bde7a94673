"""What a lookup keeps: its options, its own copy of the keys, and what functions build of them."""

import datetime
import pickle
import tracemalloc

import numpy as np
import pytest

import arrayset as aset
from tests.support.checks import F, T, twins
from tests.support.values import NAN

both_classes = pytest.mark.parametrize("cls", [aset.Lookup, aset.GrowingLookup])
PAIR_FUNCTIONS = [
    aset.isin,
    aset.index_of,
    aset.explain,
    aset.issubset,
    aset.isdisjoint,
    aset.intersect1d,
    aset.setdiff1d,
    aset.setxor1d,
    aset.join,
    lambda a, b, **options: aset.intersect_many([a, b], **options),
    lambda a, b, **options: aset.remap(a, b, [1], default=0, **options),
]


@both_classes
@pytest.mark.parametrize("function", PAIR_FUNCTIONS)
@pytest.mark.parametrize("own", [False, True])
def test_an_equal_nan_that_differs_raises(cls, function, own):
    lookup = cls([1.0], equal_nan=own)
    assert (lookup.equal_nan, lookup.axis, cls([[1]], axis=0).axis) == (own, None, 0)
    function([1.0], lookup, equal_nan=own)
    other = cls([1.0], equal_nan=not own)
    with pytest.raises(ValueError, match=f"made with equal_nan={own}"):
        function([1.0], lookup, equal_nan=not own)
    with pytest.raises(ValueError, match="and another with"):
        function(other, lookup)


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


KEY_COUNT = 200_000
NUMBERS = np.random.default_rng(0).permutation(KEY_COUNT) * 1_000
KEY_FORMS = {
    "integers": lambda numbers: numbers,
    "floats": lambda numbers: numbers / 7,
    "times": lambda numbers: numbers.astype("M8[s]"),
    "nulls": lambda numbers: pytest.importorskip("polars").Series([*numbers.tolist(), None]),
    "text": lambda numbers: pytest.importorskip("polars").Series(numbers).cast(str),
}


@pytest.mark.usefixtures("fixed_engine")
@pytest.mark.parametrize("form", KEY_FORMS)
def test_a_second_call_makes_nothing_as_long_as_the_keys(form):
    keys = KEY_FORMS[form](NUMBERS)
    lookup = aset.Lookup(keys)
    few = keys[5:8]
    calls = [
        lambda keys: aset.join(few, keys),
        lambda keys: aset.join(few, keys, how="left"),
        lambda keys: aset.join(keys, few),
        lambda keys: aset.intersect1d(few, keys, return_indices=True),
        lambda keys: aset.intersect1d(keys, few, return_indices=True),
        lambda keys: aset.intersect_many([keys, few]),
        lambda keys: aset.intersect_many([few, keys, keys]),
        lambda keys: aset.intersect_many([keys, keys, few]),
        lambda keys: aset.setdiff1d(few, keys),
        lambda keys: aset.isdisjoint(keys, few),
    ]
    if form != "text":
        calls.append(lambda keys: aset.nearest(few, keys))
    for call in calls:
        np.testing.assert_equal(call(lookup), call(keys))
        # Any pass over the keys makes at least a flag for each.
        assert peak_bytes(lambda call=call: call(lookup)) < KEY_COUNT // 4


def test_what_is_kept_serves_only_the_queries_that_it_suits():
    numbers = aset.Lookup(np.array([10, 20, 10], "int8"))
    for x, expected in [([16], [1]), ([14.9], [0]), (np.array([300], "uint16"), [1])] * 2:
        assert aset.nearest(x, numbers).tolist() == expected
    times = aset.Lookup(np.array([1, 3], "M8[s]"))
    for x, expected in [(np.array([1_900], "M8[ms]"), [0]), (np.array([9], "M8[s]"), [1])] * 2:
        assert aset.nearest(x, times).tolist() == expected
    assert np.array(aset.join(numbers, [20, 10])).tolist() == [[0, 1, 2], [1, 0, 1]]


@both_classes
def test_it_owns_memory_that_arrow_shares_with_numpy(cls):
    pd, pa = map(pytest.importorskip, ["pandas", "pyarrow"])
    memory = np.array([1.5, 2.5])
    column = pd.Series(pd.arrays.ArrowExtensionArray(pa.array(memory)), copy=False)
    categories = pd.Categorical.from_codes([0, 1], pd.Index(memory, copy=False))
    sources = [column, pd.Index(column), column.to_frame(), pa.array(memory), categories]
    lookups = [cls(source, equal_nan=True) for source in sources]
    memory[:] = 9
    for lookup in lookups:
        assert lookup.keys.tolist() == [1.5, 2.5]
        assert lookup.index_of([2.5, 9]).tolist() == [1, -1]


@both_classes
def test_it_holds_nothing_else_of_its_source(cls):
    pd, pa = map(pytest.importorskip, ["pandas", "pyarrow"])
    words = pa.array(map(str, range(20_000)))
    for source in [
        pa.array(np.arange(20_000.0))[:1],
        words[:1],
        words.dictionary_encode()[:1],
        pa.chunked_array([words])[:1],
        pa.table({"a": words})[:1],
        pd.Series(pd.arrays.ArrowExtensionArray(words))[:1],
        pd.Series(words.to_pylist(), dtype="category")[:1],
        pd.Series([0.5], index=["label" * 20_000]),
    ]:
        assert len(pickle.dumps(cls(source, equal_nan=True))) < 3_000
    batch = pa.array(np.ones(20_000))
    assert len(pickle.dumps(aset.GrowingLookup(batch, equal_nan=True))) < 1_000


def test_a_growing_lookup_takes_nulls_in_any_batch():
    pl = pytest.importorskip("polars")
    null = pl.Series([None], dtype=pl.Int64)
    for first in (pl.Series([1]), [1], np.array([1], "int8")):
        for growing in twins(aset.GrowingLookup(first, equal_nan=True)):
            assert growing.add(null).tolist() == [T]
            assert growing.add(pl.Series([2**60 + 1, None])).tolist() == [T, F]
            assert growing.index_of([None, 2**60, 2**60 + 1, 1]).tolist() == [1, -1, 2, 0]
        strict = aset.GrowingLookup(first)
        assert strict.add(null).tolist() + strict.add([None, 2]).tolist() == [F, F, T]
    for first in (["a"], [0.5], np.array([1], "M8[s]"), [datetime.date(2031, 5, 6)]):
        growing = aset.GrowingLookup(first, equal_nan=True)
        assert growing.add(pl.Series([None, None])).tolist() == [T, F]
        assert growing.index_of(null).tolist() == [1]


@pytest.mark.parametrize("equal_nan", [False, True])
@pytest.mark.parametrize("values", [["a", "b"], [2**60 + 1, 2], [0.3, 0.1]], ids=repr)
def test_a_batch_of_only_nulls_fixes_no_dtype(equal_nan, values):
    pd, pl = map(pytest.importorskip, ["pandas", "polars"])
    for nulls in (pd.Series([NAN, NAN]), pl.Series([None])):
        for batch in (values, pd.Series(values)):
            for growing in twins(aset.GrowingLookup(nulls, equal_nan=equal_nan)):
                assert growing.add(batch).tolist() == [T, T]
                assert growing.keys.tolist()[-2:] == values
                assert growing.contains(nulls[:1]).tolist() == [equal_nan]
    chunk = pd.DataFrame({"id": [1], "value": [NAN]})
    for rows in twins(aset.GrowingLookup(chunk, equal_nan=equal_nan, axis=0)):
        assert rows.add(pd.DataFrame({"id": [1, 1], "value": values})).tolist() == [T, T]
        assert rows.contains([(1, values[0]), (2, values[0])]).tolist() == [T, F]
        assert rows.contains(chunk).tolist() == [equal_nan]


@pytest.mark.parametrize(
    ("first", "later", "dtype"),
    [
        (np.array([1], "int8"), np.array([300], "int16"), "int16"),
        (np.array([1], "uint8"), [-1], "int64"),
        ([1], [2**63], "uint64"),
        ([-1], [2**63], object),
        (np.array([1], "M8[s]"), np.array([1], "M8[ms]"), "M8[ms]"),
        (np.array([1], "M8[D]"), [datetime.datetime(2031, 5, 6, 7)], "M8[us]"),
        (np.array([(1, "a")], "i1,U1"), np.array([(300, "bb")], "i2,U2"), "i2,U2"),
    ],
)
def test_a_growing_lookup_widens(first, later, dtype):
    growing = aset.GrowingLookup(first)
    assert growing.add(later).tolist() == [T]
    for twin in twins(growing):
        assert twin.keys.dtype == dtype
        assert twin.index_of(first).tolist() + twin.index_of(later).tolist() == [0, 1]


def test_it_does_not_widen_where_a_key_would_change():
    growing = aset.GrowingLookup(np.array(["9999-01-01"], "M8[s]"))
    with pytest.raises(ValueError, match="nothing was added"):
        growing.add(np.array([1], "M8[ns]"))
    assert (len(growing), growing.keys.dtype) == (1, "M8[s]")


def test_only_pythons_floats_are_rounded_to_a_query():
    growing = aset.GrowingLookup([0.3])
    x = np.array([0.3, 0.1, 0.7], "float32")
    assert growing.index_of(x).tolist() == [0, -1, -1]
    growing.add(np.array([0.1]))
    growing.add([0.7, 0.3 + 1e-12])
    for twin in twins(growing):
        assert twin.index_of(x).tolist() == [0, -1, 2]


@pytest.mark.backends("jax64")
def test_a_growing_lookup_is_traced_in_no_position(lib):
    growing = aset.GrowingLookup([1])
    for function in (
        lambda x: aset.issubset(growing, x),
        lambda x: aset.intersect_many([x, x, growing], size=1),
        lambda x: aset.union_many([x, growing], size=1),
        lambda x: aset.remap(x, [1], growing, default=0),
    ):
        with pytest.raises(TypeError, match="cannot be traced"):
            lib.jax.jit(function)(lib.array([1]))


@both_classes
def test_it_holds_rows_with_masked_parts(cls):
    rows = np.ma.array([[1, 5], [2, 5], [3, 5]], mask=[[F, F], [F, T], [F, T]])
    queries = np.ma.array([[3, 9], [1, 5], [1, 5]], mask=[[F, T], [F, T], [F, F]])
    for lookup in twins(cls(rows, axis=0)):
        assert lookup.index_of(queries).data.tolist() == [2, -1, 0]
        assert lookup.index_of([[2, 5], [1, 5]]).tolist() == [-1, 0]
        assert lookup.keys.tolist() == [[1, 5], [2, None], [3, None]]
    assert cls([[1, 5]], axis=0).index_of(queries).data.tolist() == [-1, -1, 0]


def test_masked_parts_may_come_in_a_later_batch():
    growing = aset.GrowingLookup([[7, 7]], axis=0)
    rows = np.ma.array([[7, 7], [2, 5], [2, 6]], mask=[[F, F], [F, T], [F, T]])
    assert growing.add(rows).data.tolist() == [F, T, F]
    assert growing.keys.tolist() == [[7, 7], [2, None]]


@both_classes
def test_it_compares_stored_text_as_its_container_does(cls):
    table = pytest.importorskip("astropy.table")
    for lookup in twins(cls(table.Column([b"a", b"bb"]))):
        assert lookup.index_of(["bb", "c"]).tolist() == [1, -1]
        assert lookup.index_of([b"bb", b"c"]).tolist() == [1, -1]
        assert aset.intersect_many([["bb"], ["bb"], lookup]).tolist() == ["bb"]
