"""What containers say about their values: nulls, zones, frames, units, masks and the like."""

import dataclasses
import datetime as dt
import enum
import itertools
import pickle
import uuid
from decimal import Decimal

import numpy as np
import pytest

import arrayset as aset
from tests.support.checks import F, T, objects
from tests.support.columns import AUTUMN, NANOS, B, pa, pd, pl
from tests.support.values import NAN

FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]


def reopened(lookup):
    return pickle.loads(pickle.dumps(lookup))


def test_a_parquet_categorical_keeps_its_null(tmp_path):
    pq = pytest.importorskip("pyarrow.parquet")
    pd.DataFrame({"c": pd.Categorical(["b", None, "a"], ["z", "a", "b"])}).to_parquet(
        tmp_path / "f"
    )
    c = pq.read_table(tmp_path / "f")["c"]
    assert aset.isin(c, ["a", "b"]).tolist() == [T, F, T]
    assert aset.isin(["z", "a", 0, 1], c).tolist() == [F, T, F, F]


def test_none_finds_nulls_and_nan_does_not():
    c = pd.Series([1, pd.NA], dtype="Int64")
    for members in ([pd.NA], {None}, objects(None), pd.NA):
        assert aset.isin(c, members).tolist() == [F, T]
    assert aset.isin(c, [NAN, "a"]).tolist() == [F, F]
    assert aset.index_of(c, [NAN, None]).tolist() == [-1, 1]
    assert aset.index_of(c, [NAN, None], equal_nan=True).tolist() == [-1, 0]
    assert aset.isin([None, NAN], pl.Series([NAN, 1.0])).tolist() == [T, F]
    assert aset.isin(np.array([NAN]), [None], equal_nan=True).tolist() == [F]
    assert aset.isin([None, pd.NA], [None]).tolist() == [T, F]
    assert None in aset.Lookup(c)
    assert aset.Lookup([None, 2]).contains(c).tolist() == [F, T]
    assert aset.intersect1d(pl.Series(["a", None]), [None]).tolist() == [None]


def test_nulls_of_any_dtypes_are_one_value():
    held = [pl.Series([v, None]) for v in (1.5, "a", True, dt.date.today(), dt.timedelta(1))]
    for first, second in itertools.pairwise(held):
        assert aset.isin(first, second, equal_nan=True).tolist() == [F, T]
        assert aset.isin(first, second).tolist() == [F, F]


def test_predicates_of_columns():
    assert aset.isnan(pd.Series([True, None], dtype="boolean")).tolist() == [F, T]
    assert aset.any_nan(pl.Series(["a", None]))
    assert not aset.any_nan(pl.Series(["a"]))
    assert aset.isfinite(pl.Series([AUTUMN[0], None])).tolist() == [T, F]
    assert aset.isfinite(pa.array([B, None])).tolist() == [T, F]
    assert aset.isposinf(pd.Categorical([np.inf, None, 1])).tolist() == [T, F, F]
    assert not aset.all_finite(pa.array([1, None]))


@pytest.mark.parametrize(
    ("c", "dtype", "null"),
    [
        (pl.Series([1, None], dtype=pl.Int8), "f8", "nan"),
        (pa.array([B, None]), "O", "nan"),
        (pd.array([True, None]), "O", "<NA>"),
        (pd.Series(["a", None], dtype="string"), "O", "<NA>"),
        (pd.Categorical(["a", None]), "O", "nan"),
        (pl.Series(["a", None]), "O", "None"),
        (pl.Series(["é", "abc"]), "U3", "é"),
        (pd.Series([AUTUMN[0], None]), "O", "NaT"),
        (pa.array([dt.date(2031, 5, 6), None]), "M8[D]", "NaT"),
    ],
)
def test_results_spell_values_as_numpy_sees_the_column(c, dtype, null):
    for values in (aset.unique(c), aset.union1d(c, c), aset.setdiff1d(c, [])):
        assert type(values) is np.ndarray
        assert (values.dtype, str(values[-1])) == (dtype, null)


@pytest.mark.parametrize("held", [pl.Series, pa.array, pd.Series, pd.Index, list])
def test_zoned_times_are_instants(held):
    c = held(AUTUMN)
    utc = [time.astimezone(dt.UTC) for time in AUTUMN]
    naive = [time.replace(tzinfo=None) for time in utc]
    for others in (utc, pd.Series(utc).dt.as_unit("s").dt.tz_convert("Asia/Tokyo"), pl.Series(utc)):
        assert aset.index_of(c, others).tolist() == aset.index_of(others, c).tolist() == [0, 1]
    for others in (naive, np.array(naive, "M8[us]"), pl.Series(naive * 2)):
        assert not aset.isin(c, others).any()
    assert [time.astimezone(dt.UTC) for time in aset.unique(c)] == utc
    assert len(aset.union1d(c, np.array(naive, "M8[us]"))) == 4


def test_zoned_results_lose_no_nanoseconds():
    for c in (pa.array(NANOS, pa.timestamp("ns", "+09:00")), pl.Series(pd.Series(NANOS))):
        assert aset.unique(c).tolist() == NANOS
    with pytest.raises(TypeError, match="nanoseconds"):
        aset.unique(pa.array([1], pa.time64("ns")))


def test_a_date_is_its_midnight_beside_typed_times():
    day, times = dt.date(2031, 5, 6), pd.to_datetime(["2031-05-06", "2031-05-05"]).as_unit("ns")
    for dates in (pd.Series([day]), [day], objects(day)):
        assert aset.union1d(dates, times).tolist() == [times.values[1], day]
        assert len(aset.setxor1d(dates, times.values)) == len(aset.intersect1d(dates, times)) == 1
    assert aset.isin([day], [dt.datetime(2031, 5, 6)]).tolist() == [F]


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_keeps_each_dtype(frame):
    data = frame({"id": [B, B + 1, B], "w": [0.5, 0.5, 0.5]})
    assert aset.duplicated(data, axis=0).tolist() == [F, F, T]
    assert aset.unique(data, axis=0).tolist() == [[B, 0.5], [B + 1, 0.5]]
    assert aset.unique(data).tolist() == [0.5, B, B + 1]
    assert aset.isin(data, [B + 1]).tolist() == [[F, F], [T, F], [F, F]]
    for rows in (
        [(B, 0.5)],
        [[B, 0.5]],
        {(B, 0.5)},
        np.array([[B, 0.5]]),
        aset.columns([B], [0.5]),
    ):
        assert aset.isin(data, rows, axis=0).tolist() == [T, F, T]
    lookup = reopened(aset.Lookup(data, axis=0))
    assert lookup.index_of(pd.DataFrame({"a": [B + 1], "b": [0.5]})).tolist() == [1]
    assert ((B + 1, 0.5) in lookup, (B + 2, 0.5) in lookup, len(lookup)) == (T, F, 2)
    assert aset.union1d(data, [[0.25, 1]], axis=0).tolist() == [[0.25, 1], [B, 0.5], [B + 1, 0.5]]
    with pytest.raises(ValueError, match="row shapes differ"):
        aset.isin(data, [[1, 2, 3]], axis=0)


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_gives_its_common_dtype_if_that_rounds_nothing(frame):
    data = frame({"a": [2, 1, 2], "b": [0.5, 0.5, 0.5]})
    for values in (aset.unique(data, axis=0), aset.intersect1d(data, data, axis=0)):
        assert (values.dtype, values.tolist()) == ("f8", [[1, 0.5], [2, 0.5]])
    assert aset.unique(data, axis=0, size=3, fill_value=0)[-1].tolist() == [0, 0]
    assert aset.unique(data, axis=1).shape == (3, 2)
    mixed = frame({"t": [dt.datetime(1970, 1, 1)] * 2, "n": [0, 1], "s": ["a", None]})
    assert aset.isin(mixed, [0, None]).tolist() == [[F, T, F], [F, F, T]]
    assert aset.isin(mixed, mixed, axis=0).tolist() == [T, F]


def test_repeated_column_names():
    data = pd.DataFrame([[B, "x"], [B + 1, "x"]], columns=["a", "a"])
    table = pa.table([[B + 1], ["x"]], names=["a", "a"])
    assert aset.isin(data, table, axis=0).tolist() == [F, T]


@pytest.mark.parametrize("axis", [None, 0])
def test_structs_match_by_field_name(axis):
    rows = [{"a": 1, "b": 2}, {"a": 2, "b": 1}]
    for c in (pl.Series(rows), pa.array(rows)):
        for held in (list, pl.Series, pa.array):
            assert aset.isin(c, held([{"b": 2, "a": 1}]), axis=axis).tolist() == [T, F]
    assert aset.isin(pl.Series(rows), np.array([[2, 1]]), axis=0).tolist() == [F, T]
    assert aset.unique(pl.Series(rows), axis=0).tolist() == [[1, 2], [2, 1]]
    assert aset.isin(np.array([(2, 1)], [("b", "i1"), ("a", "f4")]), pa.array(rows)).tolist() == [T]


@pytest.mark.parametrize("axis", [None, 0])
def test_a_multi_index(axis):
    index = pd.MultiIndex.from_tuples([(1, "x"), (0, "y"), (1, "x")])
    for members in ([(1, "x")], {(1, "x")}, index[:1], aset.columns([1], ["x"])):
        assert aset.isin(index, members, axis=axis).tolist() == [T, F, T]
    assert aset.unique(index, axis=axis).tolist() == [(0, "y"), (1, "x")]
    assert aset.Lookup([(0, "y")]).contains(index).tolist() == [F, T, F]
    ids = pd.MultiIndex.from_arrays([pd.array([B, B + 1, None]), [0, 0, 0]])
    assert aset.index_of([(B + 1, 0), (None, 0)], ids).tolist() == [1, 2]


def test_list_and_array_columns():
    assert not aset.duplicated(pa.array([[B], [B + 1], [None]])).any()
    c = pl.Series([[1, 2], [3, 4]], dtype=pl.Array(pl.Int64, 2))
    assert aset.isin(c, [3]).tolist() == [[F, F], [T, F]]
    with pytest.raises(TypeError, match="axis=0"):
        aset.isin(c, c.to_arrow())
    assert aset.index_of(c, c.to_arrow()[::-1], axis=0).tolist() == [1, 0]
    assert aset.index_of(pa.array([[3, 4], [1]]), c, axis=0).tolist() == [1, -1]
    ids = pl.Series([[B, None], None, [B + 1, 0]], dtype=pl.Array(pl.Int64, 2))
    assert aset.isin(ids, [B + 1, None]).tolist() == [[F, T], [T, T], [T, F]]


def test_columns_that_only_their_library_can_read():
    ids = [uuid.uuid4(), uuid.uuid4()]
    for c, item in (
        (pl.Series([2**100, 1, None], dtype=pl.Int128), 2**100),
        (pl.Series([*ids, None], dtype=pl.Object), ids[0]),
        (pa.array([ids[0].bytes, ids[1].bytes, None], pa.uuid()), ids[0]),
        (pa.array([[("k", 1)], [], None], pa.map_(pa.string(), pa.int8())), [("k", 1)]),
        (pd.Series([pd.Interval(0, 1), pd.Interval(1, 2), None]), pd.Interval(0, 1)),
    ):
        assert aset.isin(c, [item]).tolist() == [T, F, F]
        assert aset.isin(c, c).tolist() == [T, T, F]
        assert reopened(aset.Lookup(c)).index_of([None, item]).tolist() == [2, 0]


def test_a_lookup_owns_a_column():
    memory = np.array([1.0, 2.0])
    held = [pl.Series(memory), pa.array(memory), pd.Series(memory, copy=False)]
    lookups = [*map(aset.Lookup, held), aset.Lookup(aset.columns(memory))]
    memory[0] = 9
    assert all(1.0 in lookup for lookup in lookups[:3])
    assert (1.0,) in lookups[3]


@pytest.mark.parametrize("library", ["astropy.units", "pint"])
def test_units(library):
    quantity = pytest.importorskip(library).Quantity
    km, m = quantity(np.array([1.0, 2.0]), "km"), quantity(np.array([1000.0, 2.0]), "m")
    for call in (
        lambda: aset.isin(km, m),
        lambda: aset.union1d(km, list(m)),
        lambda: aset.isin(km, m[1]),
        lambda: aset.unique([km[0], m[0]]),
        lambda: aset.isin(aset.columns(km), aset.columns(m)),
        lambda: reopened(aset.Lookup(km)).contains(m),
        lambda: aset.Lookup(list(km)).contains(m),
    ):
        with pytest.raises(TypeError, match=r"has the unit .*\.to\("):
            call()
    assert aset.isin(km, m.to("km")).tolist() == [T, F]
    assert aset.isin(km, [2]).tolist() == aset.Lookup(km[1:]).contains([1, 2]).tolist() == [F, T]
    assert reopened(aset.Lookup(km)).contains(km).all()


def test_labels_are_no_units():
    labelled = pd.Series([1.5, 2.5], index=["unit", "units"])
    assert aset.isin(labelled, labelled + 1).tolist() == [F, T]


def test_astropy_masks():
    masked = pytest.importorskip("astropy.utils.masked").Masked
    x = masked([8, 6], mask=[True, False])
    values = aset.unique(x)
    assert (type(values), values.mask.tolist(), values.unmasked[0]) == (type(x), [F, T], 6)
    assert aset.isin(x, [6, 8]).tolist() == [None, T]
    assert aset.isin([6, 8], x).tolist() == aset.Lookup(x).contains([6, 8]).tolist() == [T, F]
    with pytest.raises(TypeError, match="masked entries"):
        aset.isin([8], list(x))
    table = pytest.importorskip("astropy.table").Table({"a": np.ma.array([8, 6], mask=[T, F])})
    assert aset.isin([(8,), (6,)], table).tolist() == [F, T]


def test_a_reader_that_returns_a_masked_array():
    class Reader:
        def __array__(self, dtype=None, copy=None):
            return np.ma.array([8, 6], mask=[T, F])

    assert aset.isin([8, 6], Reader()).tolist() == [F, T]
    assert aset.Lookup(Reader()).contains([8, 6]).tolist() == [F, T]
    assert aset.isin(Reader(), [8, 6]).tolist() == [None, T]


def test_an_unknown_mask_is_refused():
    class Hidden(np.ndarray):
        mask = np.array([T, F])

    with pytest.raises(TypeError, match="mask would be lost"):
        aset.isin([8], np.array([8, 6]).view(Hidden))


class Tag(str, enum.Enum):  # noqa: UP042  # unlike a StrEnum, it prints its name
    B = "b"


class Raw(bytes, enum.Enum):
    B = b"b"


class Ratio(float, enum.Enum):
    B = 0.3


def test_subclasses_equal_their_base_values():
    for members in ([Tag.B], Tag.B, {Tag.B}):
        for held in (list, np.array, pl.Series, lambda x: np.array(x, "T")):
            assert aset.isin(held(["a", "b"]), members).tolist() == [F, T]
    assert aset.isin(np.array([b"a", b"b"]), [Raw.B]).tolist() == [F, T]
    assert aset.isin(np.array([0.1, 0.3], "f4"), [Ratio.B]).tolist() == [F, T]


def test_trailing_nuls():
    digests = np.array([b"ab\0", b"cd"])
    for members in ([b"ab\0"], pa.array([b"ab\0"] * 3), objects(b"ab\0", 1, 2)):
        assert aset.isin(digests, members).tolist() == [T, F]
        assert aset.Lookup(members).contains(digests).tolist() == [T, F]
    assert len(aset.union1d(digests, [b"ab\0"])) == 2
    assert aset.setdiff1d([b"xy\0"], digests).tolist() == [b"xy\0"]
    assert aset.isin(np.array([(b"a\0", 1)], "S2,i1"), [(b"a\0", 1)]).tolist() == [T]
    assert aset.isin([b"ab"], [b"ab\0"]).tolist() == [F]
    assert aset.Lookup([b"ab"]).contains([b"ab\0"]).tolist() == [F]
    assert aset.isin(pl.Series(["k"]), ["k\0"]).tolist() == [F]
    assert aset.duplicated(pl.Series(["k", "k\0"])).tolist() == [F, F]


def test_a_single_object():
    @dataclasses.dataclass(frozen=True)
    class Point:
        x: int

    flag = enum.Flag("Flag", "A B")
    months = pd.period_range("2031-05", periods=2, freq="M")
    assert aset.isin(months, months[1]).tolist() == [F, T]
    for first, second in ((Point(0), Point(1)), (flag.A, flag.A | flag.B), (0, uuid.uuid4())):
        assert aset.isin([first, second], second).tolist() == [F, T]
    assert aset.isin([1, 2], pa.scalar(2)).tolist() == [F, T]


def test_decimals_beside_numpy_numbers():
    assert aset.unique(objects(Decimal(3), np.int64(2), Decimal(2))).tolist() == [2, 3]
    assert aset.isin(objects(np.int64(2), 5, 6), objects(Decimal(2))).tolist() == [T, F, F]


@pytest.mark.parametrize("held", [list, pa.array, pl.Series, pd.Series])
def test_one_set_per_batch(held):
    x, sets = [[1, 9], [3, 9], [0, 1]], held([[2, 1, 2], [3], []])
    assert aset.index_of(x, sets, batch_dims=1).tolist() == [[1, -1], [0, -1], [-1, -1]]
    assert aset.nunique(sets, batch_dims=1).tolist() == [2, 1, 0]
    with pytest.raises(ValueError, match="ragged"):
        aset.isin(sets, x, batch_dims=1)


def test_python_sets_per_batch(lib):
    x = lib.array([[1, 9], [3, 9]])
    lib.check_flags(aset.isin(x, [{1, 2}, {3}], batch_dims=1), [[T, F], [T, F]])
    with pytest.raises(TypeError, match="keys holds a set, which has no order"):
        aset.index_of(x, [{1, 2}, {3}], batch_dims=1)


def test_rows_per_batch():
    found = aset.isin([[[1, 2]], [[1, 2]]], [{(1, 2), (3, 4)}, {(2, 1)}], axis=1, batch_dims=1)
    assert found.tolist() == [[T], [F]]


@pytest.mark.needs("fast")
def test_a_column_beside_another_library(lib):
    x = lib.array([1, 2, 0])
    for c in (pa.array([2, None]), pd.Categorical([2, None]), pl.Series([2, None, B])):
        lib.check_flags(aset.isin(x, c), [F, T, F])


def test_sparse_matrices_are_refused():
    sparse = pytest.importorskip("scipy.sparse")
    for make in (sparse.csr_matrix, sparse.coo_array, sparse.dok_array):
        with pytest.raises(TypeError, match=r"\.toarray\(\).*\.data"):
            aset.isin([1], make(np.eye(2)))


def test_struct_rows_meet_records_by_field_name():
    c = pl.Series([{"a": 1, "b": 2}, {"a": 2, "b": 1}])
    records = np.array([(2, 1)], [("b", "i8"), ("a", "i8")])
    assert aset.isin(c, records, axis=0).tolist() == aset.isin(c, records).tolist() == [T, F]


@pytest.mark.parametrize("kind", [pa.bool_(), pa.date32(), pa.int8(), pa.string()], ids=str)
def test_a_dictionary_of_nothing_but_nulls(kind):
    encoded = pa.dictionary(pa.int8(), kind)
    c = pd.Series(pd.arrays.ArrowExtensionArray(pa.nulls(2, encoded)))
    assert aset.isnan(c).tolist() == [T, T]
    inner = pa.StructArray.from_arrays([pa.nulls(1, encoded)], ["a"])
    assert aset.isin(inner, [{"a": None}]).tolist() == [T]


def test_a_zoned_time_that_python_cannot_hold():
    c = pa.array([10**17, 1], pa.timestamp("ms", "UTC"))
    assert aset.index_of(c, c).tolist() == [0, 1]
    with pytest.raises(TypeError, match="not from 1 to 9999"):
        aset.unique(c)


def test_a_unit_is_never_forgotten():
    u = pytest.importorskip("astropy.units")
    assert aset.unique([2] * u.km, size=2, fill_value=5 * u.km).value.tolist() == [2, 5]
    with pytest.raises(TypeError, match="fill_value has 'm'"):
        aset.unique([2] * u.km, size=2, fill_value=5 * u.m)


def test_units_in_a_table():
    table, u = (pytest.importorskip(f"astropy.{name}") for name in ("table", "units"))
    km, m = (table.QTable({"d": [2] * unit, "t": [1] * u.s}) for unit in (u.km, u.m))
    assert aset.Lookup(km).contains(km).tolist() == [T]
    with pytest.raises(TypeError, match=r"has the unit 'm' and \w+ has 'km'"):
        aset.Lookup(km).contains(m)


def test_an_array_of_times_that_only_looks_like_one_value():
    times = pytest.importorskip("astropy.time").Time([2000.0, 2001.0], format="jyear")
    assert aset.isin(list(times), times[1]).tolist() == [F, T]
    with pytest.raises(TypeError, match="must be an array"):
        aset.isin(times, times)
