"""New pickles name no private module, and stored ones keep their format."""

import datetime
import io
import pickle
import typing
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import arrayset as aset

RESULTS = [aset.unique_counts, aset.unique_inverse, aset.unique_all, aset.factorize]
FORMAT_2 = Path(__file__).parent / "lookup_format_2.pickle"
# Protocol 0, as format version 1 wrote them.
STORED_LOOKUP = (
    b"ccopy_reg\n_reconstructor\np0\n(carrayset\nLookup\np1\nc__builtin__\nobject\np"
    b"2\nNtp3\nRp4\n(dp5\nVversion\np6\nI1\nsVkeys\np7\n(lp8\nVbb\np9\naVaa\np10\nasVequal"
    b"_nan\np11\nI01\nsVaxis\np12\nNsb."
)
STORED_GROWING = (
    b"ccopy_reg\n_reconstructor\np0\n(carrayset\nGrowingLookup\np1\nc__builtin__\no"
    b"bject\np2\nNtp3\nRp4\n(dp5\nVversion\np6\nI1\nsVkeys\np7\n(lp8\nVbb\np9\naVaa\np10\na"
    b"sVequal_nan\np11\nI01\nsVaxis\np12\nNsVexample\np13\n(lp14\nVbb\np15\nasb."
)


@pytest.mark.parametrize("function", RESULTS)
def test_a_result_tuple_is_pickled_under_its_public_name(function):
    result = function([5, 3, 5])
    stored = pickle.dumps(result, protocol=0)
    assert f"carrayset\n{type(result).__name__}\n".encode() in stored
    assert b"arrayset._" not in stored
    earlier = () if function is aset.factorize else (b"arrayset._unique", b"arrayset._api.unique")
    for module in (b"arrayset", *earlier):
        loaded = pickle.loads(stored.replace(b"carrayset\n", b"c" + module + b"\n"))
        assert type(loaded) is type(result)
        assert all(map(np.array_equal, loaded, result))


@pytest.mark.parametrize("function", RESULTS)
def test_the_type_hints_of_a_result_tuple_resolve(function):
    result = function([5, 3, 5])
    assert tuple(typing.get_type_hints(type(result))) == result._fields


@pytest.mark.parametrize(
    ("cls", "stored"), [(aset.Lookup, STORED_LOOKUP), (aset.GrowingLookup, STORED_GROWING)]
)
def test_plain_keys_are_pickled_alike_in_both_format_versions(cls, stored):
    as_version_2 = stored.replace(b"Vversion\np6\nI1", b"Vversion\np6\nI2")
    assert pickle.dumps(cls(["bb", "aa"], equal_nan=True), protocol=0) == as_version_2
    assert pickle.loads(stored).index_of(["aa", "cc", "bb"]).tolist() == [1, -1, 0]


def columns_of_format_2():
    """Return by name the data of the stored lookups. Each has two distinct keys."""
    pa = pytest.importorskip("pyarrow")
    pd = pytest.importorskip("pandas")
    pl = pytest.importorskip("polars")
    day = datetime.date(2020, 1, 2)
    return {
        "strings": pl.Series(["a" * 20, "b"]),
        "bytes": pa.array([b"a\0", None]),
        "integers": pa.array([2**60 + 1, None]),
        "wide integers": pl.Series([2**100, None], dtype=pl.Int128),
        "floats": pa.array([0.5, None]),
        "decimals": pa.array([Decimal("0.10"), None]),
        "uuids": pa.array([bytes(range(16)), None], pa.uuid()),
        "least time": pa.array([-(2**63), None], pa.timestamp("ns")),
        "instants": pa.array([1_000, None], pa.timestamp("ms", "+01:00")),
        "dates of pandas": pd.arrays.ArrowExtensionArray(pa.array([day, day.replace(day=3)])),
        "times of day": pa.array([datetime.time(1, 2), None]),
        "categories": pa.array(["b", None]).dictionary_encode(),
        "lists": pa.array([[1, None], []]),
        "maps": pa.array([[("a", 1)], None], pa.map_(pa.string(), pa.int64())),
        "structs": pa.array([{"a": 1, "b": "x"}, None]),
        "levels": pd.MultiIndex.from_tuples([(1, "a"), (2, "a")], names=["n", "s"]),
        "frame": pl.DataFrame({"n": [1, 1], "s": ["a", None]}),
        "columns": aset.columns(pa.array([1, None]), ["a", "b"]),
    }


def lookups_of_format_2():
    """Return what `lookup_format_2.pickle` was written from."""
    return {
        (name, cls.__name__): cls(data, equal_nan=True, axis=0 if name == "frame" else None)
        for name, data in columns_of_format_2().items()
        for cls in (aset.Lookup, aset.GrowingLookup)
        if (name, cls) != ("least time", aset.GrowingLookup)  # it holds what results can spell
    }


class StateReader(pickle.Unpickler):
    """Loads each lookup as a plain object with the attributes that were stored."""

    def find_class(self, module, name):
        return type(name, (), {}) if name.endswith("Lookup") else super().find_class(module, name)


def layout_of(state):
    """Return the names in a stored state, without the values."""
    if isinstance(state, dict):
        return {name: layout_of(value) for name, value in state.items()}
    if isinstance(state, (list, tuple)):
        return list(map(layout_of, state))
    return state if isinstance(state, str) else None


def test_stored_lookups_of_columns_open():
    columns = columns_of_format_2()
    for (name, _), lookup in pickle.loads(FORMAT_2.read_bytes()).items():
        assert lookup.index_of(columns[name]).tolist() == [0, 1], name


def test_lookups_of_columns_are_still_written_as_the_stored_ones():
    written = pickle.dumps(lookups_of_format_2())
    assert b"arrayset._" not in written
    now = StateReader(io.BytesIO(written)).load()
    then = StateReader(io.BytesIO(FORMAT_2.read_bytes())).load()
    for name, lookup in now.items():
        assert layout_of(vars(lookup)) == layout_of(vars(then[name])), name


def test_a_lookup_of_intervals_can_be_pickled():
    pa = pytest.importorskip("pyarrow")
    column = pa.array([pa.MonthDayNano([1, 2, 3]), None, pa.MonthDayNano([1, 2, 4])])
    lookup = pickle.loads(pickle.dumps(aset.Lookup(column)))
    assert lookup.index_of(column).tolist() == [0, -1, 2]
