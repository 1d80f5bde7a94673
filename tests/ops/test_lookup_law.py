"""Data, a Lookup of it and a GrowingLookup of it give the same answers."""

import datetime
import pickle
import random
from decimal import Decimal

import numpy as np
import pytest

import arrayset as aset
from tests.support.values import NAN

BERLIN_SUMMER = datetime.timezone(datetime.timedelta(hours=2))
FLOATS = [0.1, 0.3, 0.5, 2.0, -7.25, 2.0**24 + 1]
INTEGERS = [0, 2, -3, 300, 2**24 + 1, 2**40]
WORDS = ["", "a", "bb", "été", "a much longer word"]
NAIVE = [datetime.datetime(2031, 5, day, 12) for day in range(1, 6)]
ZONED = [time.replace(tzinfo=datetime.UTC) for time in NAIVE]
DECIMALS = [Decimal(text) for text in ("0.10", "0.30", "0.50", "2.00", "-7.25")]


def library(name):
    return pytest.importorskip(name)


def as_numpy(dtype):
    return lambda items: np.array(items, dtype)


def as_pandas(dtype):
    return lambda items: library("pandas").Series(items, dtype=dtype)


def as_polars(items):
    return library("polars").Series(items)


def as_polars_objects(items):
    return library("polars").Series(items, dtype=library("polars").Object)


def as_arrow(items):
    return library("pyarrow").array(items)


def as_dictionary(items):
    return as_arrow(items).dictionary_encode()


def in_unit(name):
    return lambda items: items * library("astropy.units").Unit(name)


def in_another_zone(items):
    return [time and time.astimezone(BERLIN_SUMMER) for time in items]


# Each form is a way to hold values, and the values to draw from. Those of a family meet each other.
FAMILIES = {
    "floats": {
        "list": (list, [*FLOATS, NAN]),
        "mixed-list": (list, [0.1, 0.3, 2, 2**24 + 1]),
        "float32": (as_numpy("float32"), [*FLOATS[:-1], NAN]),
        "float64": (as_numpy("float64"), [*FLOATS, NAN]),
        "pandas": (as_pandas("Float64"), [*FLOATS, None]),
        "metres": (in_unit("m"), FLOATS),
        "kilometres": (in_unit("km"), FLOATS),
        "decimals": (as_arrow, [*DECIMALS, None]),
        "polars-decimals": (as_polars, [*DECIMALS, None]),
    },
    "integers": {
        "list": (list, [*INTEGERS, None]),
        "int64": (as_numpy("int64"), INTEGERS),
        "pandas": (as_pandas("Int64"), [*INTEGERS, None]),
        "polars": (as_polars, [*INTEGERS, None]),
        "polars-objects": (as_polars_objects, [*INTEGERS, None]),
        "text": (as_numpy(str), WORDS),
    },
    "text": {
        "list": (list, [*WORDS, None]),
        "numpy": (as_numpy(str), WORDS),
        "pandas": (as_pandas("string"), [*WORDS, None]),
        "categories": (as_pandas("category"), [*WORDS, None]),
        "polars": (as_polars, [*WORDS, None]),
        "dictionary": (as_dictionary, [*WORDS, None]),
    },
    "times": {
        "list": (list, NAIVE),
        "numpy": (as_numpy("M8[s]"), [*NAIVE, None]),
        "zoned-list": (in_another_zone, ZONED),
        "zoned-pandas": (as_pandas("datetime64[ns, UTC]"), [*ZONED, None]),
        "zoned-arrow": (as_arrow, [*ZONED, None]),
        "polars": (as_polars, [*NAIVE, None]),
    },
}
PAIRS = [
    pytest.param(forms[first], forms[second], id=f"{family}-{first}-in-{second}")
    for family, forms in FAMILIES.items()
    for first in forms
    for second in forms
]
CALLS = {
    "isin": aset.isin,
    "index_of": aset.index_of,
    "issubset": aset.issubset,
    "isdisjoint": aset.isdisjoint,
    "intersect1d": lambda a, b, **options: aset.intersect1d(a, b, return_indices=True, **options),
    "setdiff1d": aset.setdiff1d,
    "setxor1d": aset.setxor1d,
    "union1d": lambda a, b, **options: aset.union1d(a, b),
    "intersect_many": lambda a, b, **options: aset.intersect_many([a, a, b], **options),
    "sifted": lambda a, b, **options: aset.intersect_many([a, b, b], **options),
    "join": aset.join,
    "outer join": lambda a, b, **options: aset.join(a, b, how="outer", **options),
    "nearest": lambda a, b, **options: aset.nearest(a, b),
    "remap": lambda a, b, **options: aset.remap(a, b, range(len(b)), default=-1, **options),
}
LAZY_CALLS = ["isin", "index_of", "join", "nearest", "setdiff1d"]


def is_missing(value):
    return value is None or type(value).__name__ == "NAType" or value != value


def plain(result):
    """Return a result as nested lists, with one spelling for all that is missing."""
    if isinstance(result, tuple):
        return list(map(plain, result))
    values = np.asarray(result).reshape(-1)
    if values.dtype.kind == "M":
        values = values.astype("M8[us]")
    return [None if is_missing(value) else value for value in values.tolist()]


def outcome(call, *operands, **options):
    try:
        return plain(call(*operands, **options))
    except (TypeError, ValueError) as error:
        return type(error)


def distinct_items(rng, form, *, with_missing):
    """Draw items as a GrowingLookup holds them. A list's None is a value like any other."""
    make, pool = form
    values = [value for value in pool if not is_missing(value)]
    items = rng.sample(values, 3)
    for missing in filter(is_missing, pool):
        if with_missing or (make is list and missing is None):
            items.insert(rng.randrange(4), missing)
    return items


def reopened(lookups):
    stored = pickle.dumps(lookups)
    assert b"arrayset._" not in stored
    return pickle.loads(stored)


def check_agreement(calls, x, keys, lookups, *, equal_nan, both_ways=True):
    for name in calls:
        call = CALLS[name]
        expected = outcome(call, x, keys, equal_nan=equal_nan)
        reversed_ = outcome(call, keys, x, equal_nan=equal_nan) if both_ways else None
        for lookup in lookups:
            assert outcome(call, x, lookup) == expected, (name, x, keys, lookup)
            if both_ways:
                assert outcome(call, lookup, x) == reversed_, (name, "first", x, keys, lookup)


@pytest.mark.parametrize(("query_form", "key_form"), PAIRS)
def test_data_and_both_lookups_agree(query_form, key_form, request):
    rng = random.Random(request.node.callspec.id)
    for equal_nan in (False, True):
        keys = key_form[0](distinct_items(rng, key_form, with_missing=equal_nan))
        make_query, pool = query_form
        x = make_query([pool[0], *rng.choices(pool, k=rng.choice([1, 5]))])
        lookups = [cls(keys, equal_nan=equal_nan) for cls in (aset.Lookup, aset.GrowingLookup)]
        if rng.random() < 0.3:
            lookups = reopened(lookups)
        check_agreement(CALLS, x, keys, lookups, equal_nan=equal_nan)


@pytest.mark.parametrize(
    ("family", "query", "key"),
    [
        ("floats", "float32", "list"),
        ("integers", "int64", "polars"),
        ("text", "numpy", "dictionary"),
        ("times", "numpy", "zoned-pandas"),
    ],
)
def test_they_agree_on_dask(family, query, key):
    da = library("dask.array")
    make_query, pool = FAMILIES[family][query]
    key_form = FAMILIES[family][key]
    x = da.from_array(make_query(pool), chunks=3)
    keys = key_form[0](distinct_items(random.Random(0), key_form, with_missing=True))
    lookups = [cls(keys, equal_nan=True) for cls in (aset.Lookup, aset.GrowingLookup)]
    check_agreement(LAZY_CALLS, x, keys, lookups, equal_nan=True, both_ways=False)


@pytest.mark.parametrize("equal_nan", [False, True])
def test_they_agree_on_rows_and_columns(equal_nan):
    rows = [[0.3, 1.0], [0.1, 2.0], [0.5, 0.3]]
    queries = np.array([[0.1, 2.0], [0.3, 2.0], [0.5, 0.3]], "float32")
    for keys, x, axis in [
        (rows, queries, 0),
        (np.transpose(rows).tolist(), queries.T, 1),
        (aset.columns([0.3, 0.1], ["a", "b"]), aset.columns(queries[:, 0], ["b", "a", "c"]), None),
    ]:
        for cls in (aset.Lookup, aset.GrowingLookup):
            lookup = cls(keys, equal_nan=equal_nan, axis=axis)
            for name in ("index_of", "join", "isdisjoint", "intersect1d", "setdiff1d"):
                call = CALLS[name]
                assert plain(call(x, lookup)) == plain(call(x, keys, axis=axis))
                assert plain(call(lookup, x)) == plain(call(keys, x, axis=axis))


@pytest.mark.parametrize("form", ["list", "float32", "float64", "metres"])
def test_none_finds_a_null_that_a_later_column_brought(form):
    growing = aset.GrowingLookup(FAMILIES["floats"][form][0]([0.1]), equal_nan=True)
    tenth = np.array([0.1], "float32")
    found_before = growing.contains(tenth).tolist()
    assert growing.add(as_pandas("Float64")([None, 2.0])).tolist() == [True, True]
    for lookup in (growing, reopened(growing)):
        assert lookup.index_of([None, 2, 3]).tolist() == [1, 2, -1]
        assert lookup.contains(tenth).tolist() == found_before
        assert len(aset.intersect_many([lookup, lookup, lookup])) == 3
        if form == "metres":
            with pytest.raises(TypeError, match="unit"):
                lookup.contains(in_unit("km")([2.0]))


def test_none_finds_a_null_that_a_later_key_of_columns_brought():
    growing = aset.GrowingLookup(aset.columns([0.5], ["a"]), equal_nan=True)
    growing.add(aset.columns(as_pandas("Float64")([None]), ["b"]))
    for lookup in (growing, reopened(growing)):
        assert lookup.index_of([(None, "b"), (0.5, "a"), (None, "a")]).tolist() == [1, 0, -1]


@pytest.mark.parametrize("form", ["list", "numpy", "pandas", "dictionary"])
def test_text_is_added_to_text_that_is_stored_as_bytes(form):
    growing = aset.GrowingLookup(library("astropy.table").Column([b"a", b"bb"]))
    assert growing.add(FAMILIES["text"][form][0](["bb", "été"])).tolist() == [False, True]
    assert growing.add(["été".encode(), b"c"]).tolist() == [False, True]
    for lookup in (growing, reopened(growing)):
        assert lookup.index_of(["été", "c", "a", "z"]).tolist() == [2, 3, 0, -1]
        assert lookup.index_of(["été".encode(), b"z"]).tolist() == [2, -1]
        assert aset.intersect_many([["c", "z"], lookup, lookup]).tolist() == ["c"]


def test_rows_of_text_are_added_to_a_table_of_bytes():
    growing = aset.GrowingLookup(library("astropy.table").Table({"n": [1], "s": [b"a"]}))
    assert growing.add([(1, "a"), (2, "b")]).tolist() == [False, True]
    assert growing.index_of([(2, "b"), (2, "a")]).tolist() == [1, -1]


TABLES = {
    "pandas": lambda data: library("pandas").DataFrame(data),
    "objects": lambda data: library("pandas").DataFrame(data, dtype=object),
    "polars": lambda data: library("polars").DataFrame(data),
    "arrow": lambda data: library("pyarrow").table(data),
    "struct": lambda data: library("polars").DataFrame(data).to_struct(),
    "levels": lambda data: library("pandas").MultiIndex.from_frame(TABLES["pandas"](data)),
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("second", [[7, 8, 9], ["x", None, "a string too long for a view"]])
def test_a_lookup_of_a_table_is_read_as_the_table(table, second):
    make = TABLES[table]
    keys = make({"a": [1, 2, 3], "b": second})
    lookups = reopened([aset.Lookup(keys, axis=0)])
    for x in (
        make({"a": [3, 2], "b": second[:0:-1]}),
        TABLES["pandas"]({"b": second, "a": [1, 2, 3]}),
        aset.columns([1, 5], second[:2]),
        aset.columns(np.array(["1"]), second[:1]),
    ):
        for name in ("index_of", "join", "intersect1d"):
            expected = outcome(CALLS[name], keys, x, axis=0)
            assert outcome(CALLS[name], *lookups, x) == expected, (name, x)
