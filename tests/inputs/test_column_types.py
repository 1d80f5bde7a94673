"""Values that NumPy or Python cannot hold, nested objects, and the memory that columns take."""

import datetime as dt
import uuid
from collections import namedtuple
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import arrayset as aset
from tests.support.columns import pa, pd, pl
from tests.support.memory import result_and_peak

T, F, NAN = True, False, float("nan")
LEAST = -(2**63)


def objects(*values):
    return np.fromiter(values, object)


def test_arrays_and_lists_compare_by_value_at_any_depth():
    x = objects(np.array([5.0, 6.0]), [1, None], {"a": np.array([1, 2])}, (1, NAN), [[], [1]])
    members = objects({"a": [1, 2]}, np.array([1.0, NAN]), (1, pd.NA), objects([], np.ones(1)))
    assert aset.index_of(x, members).tolist() == [-1, 1, 0, 2, 3]
    assert aset.index_of(members, x).tolist() == [2, 1, 3, 4]
    assert aset.duplicated(np.concatenate([x, members])).tolist() == [F] * 5 + [T] * 4


def test_a_tuple_equals_only_a_tuple():
    x = objects((1, 2), [1, 2], np.array([1, 2]), namedtuple("Pair", "a b")(1, 2), {1: 2})
    assert aset.index_of(x, x).tolist() == [0, 1, 1, 0, 4]
    assert aset.isin(pa.array([[1, 2]]), [(1, 2)]).tolist() == [F]
    assert aset.isin(pd.MultiIndex.from_tuples([(1, 2)]), [[1, 2]]).tolist() == [F]


@pytest.mark.parametrize("known", [[(1, 2.5)], [(1, 2.5), (1, None)], [(1, 2.5), [0]]])
def test_an_answer_does_not_depend_on_the_other_members(known):
    x = objects((1, 2.5), (np.int8(1), Decimal("2.5")), (np.array(1), 2.5), (1, [2.5]), *[0] * 9)
    assert aset.isin(x, objects(*known)).tolist()[:4] == [T, T, T, F]


def test_dicts_with_any_keys_and_nested_values_sort():
    x = objects({2: "b", "a": 1}, [2], (3,), [1, None], {"a": 1, 2.0: "b"}, [1, 5], 7)
    assert aset.unique(x).tolist() == [7, (3,), [1, 5], [1, None], [2], {2: "b", "a": 1}]


@pytest.mark.parametrize("hold", [pd.Series, lambda items: objects(*items)])
def test_each_item_of_a_list_is_a_key_beside_tuples(hold):
    c = hold([(4, "u"), (5, "v"), [6]])
    assert aset.index_of(c, [[6], (4, "u")]).tolist() == [1, -1, 0]
    assert aset.Lookup(c).index_of([[6], (4, "u")]).tolist() == [2, 0]
    assert aset.Lookup([(5, "v")]).contains(c).tolist() == [F, T, F]
    assert aset.isin([(4, "u")], hold([4, "v"])).tolist() == [[T, F]]


def test_lists_of_dataclasses_take_linear_work():
    comparisons = []

    class Counted(int):
        __hash__ = int.__hash__

        def __eq__(self, other):
            comparisons.append(1)
            return int(self) == int(other)

    @dataclass
    class Point:
        x: int

    assert aset.nunique(objects(*([Point(Counted(i % 500))] for i in range(1_000)))) == 500
    assert len(comparisons) < 10_000


@pytest.mark.parametrize("null", [None, pd.NA, NAN, pd.NaT])
@pytest.mark.parametrize("value", [dt.date(2032, 1, 1), "a", b"a"])
def test_nulls_in_a_pandas_column_of_objects(value, null):
    c = pd.Series([value, null, None], dtype=object)
    assert aset.isnan(c).tolist() == [F, T, T]
    assert aset.isin(c, c).tolist() == [T, F, F]
    assert aset.isin(c, c, equal_nan=True).all()
    assert aset.isin(c, [value, None]).all()
    assert [side.tolist() for side in aset.join(c, c)] == [[0], [0]]
    assert (aset.nunique(c), aset.nunique(c, equal_nan=False)) == (2, 3)


def test_maps_are_equal_in_any_order():
    of = pa.map_(pa.string(), pa.int8())
    c = pa.array([[("a", 1), ("b", None)], [("b", None), ("a", 1)], [], [("a", 1)]], of)
    assert aset.duplicated(c).tolist() == [F, T, F, F]
    for members in ([{}, {"b": NAN, "a": 1}], [[], [("b", None), ("a", 1)]]):
        assert aset.index_of(c, members).tolist() == [1, 1, 0, -1]
    assert aset.isin(objects([("a", 1)]), objects({"a": 1})).tolist() == [F]


@pytest.mark.parametrize("hold", [pl.Series, pa.array])
def test_python_floats_beside_decimals(hold):
    c = hold([Decimal("0.10"), Decimal("0.50"), Decimal("0.25")])
    for members in ([0.1, 0.5], {0.1, 0.5, NAN}, (0.1, Fraction(1, 2), float("inf"))):
        assert aset.isin(c, members).tolist() == [T, T, F]
    assert aset.isin([[0.1, 0.101]], c).tolist() == [[T, F]]
    assert aset.isin(c, np.array([0.1, 0.5])).tolist() == [F, T, F]
    assert aset.isin(objects(Decimal("0.1")), [0.1]).tolist() == [F]
    assert aset.isin(c, [Decimal("1e999999999"), Decimal("NaN"), 0.25 + 0j]).tolist() == [F, F, T]


def test_decimals_of_other_scales_and_widths():
    numbers = [Decimal(text) for text in ("-1e30", "-2.5", "0", "0.125", "3", "1e19", "1e30")]
    types = [pa.decimal32(9, 0), pa.decimal64(18, 3), pa.decimal128(38, 1), pa.decimal256(70, 30)]
    columns = []
    for of in types:
        fits = (n for n in numbers if abs(n) < 10 ** (of.precision - of.scale))
        held = [n for n in fits if Fraction(n) * 10**of.scale % 1 == 0]
        columns.append((held, pa.array(held, of)))
    columns.append(([-(2**127), 3, 10**19], pl.Series([-(2**127), 3, 10**19], dtype=pl.Int128)))
    columns.append(([3, 10**19, 2**128 - 1], pl.Series([3, 10**19, 2**128 - 1], dtype=pl.UInt128)))
    for held, c in columns:
        assert aset.unique(c[::-1]).tolist() == held
        for others, other in columns:
            assert aset.isin(c, other).tolist() == [n in others for n in held]


def test_uuids_and_periods():
    ids = [uuid.UUID(int=n) for n in (1, 2**64, 2**127, 2**127 + 255)]
    c = pa.array([None, *(value.bytes for value in ids[::-1])], pa.uuid())
    assert aset.unique(c).tolist() == [*ids, None]
    assert aset.isin(c, [ids[0], ids[1].bytes, ids[2].int]).tolist() == [F, F, F, F, T]
    months = pd.Series(pd.period_range("1970-01", periods=3, freq="M"))
    days = pd.Series(pd.period_range("1970-01-01", periods=3, freq="D"))  # of the same ordinals
    assert not aset.isin(months, days).any()
    assert aset.isin(months, [days[0], months[1]]).tolist() == [F, T, F]


UNSPELLABLE = [
    (pa.duration("us"), LEAST),
    (pa.timestamp("ns"), LEAST),
    (pa.timestamp("us", "UTC"), LEAST),
    (pa.time64("ns"), 1),
    (pa.timestamp("us", "Europe/Berlin"), 253_402_297_200 * 10**6),  # 9999-12-31 23:00 UTC
]


@pytest.mark.parametrize(("of", "ticks"), UNSPELLABLE)
@pytest.mark.parametrize("hold", [pa.array, pl.Series])
def test_times_that_no_result_can_show(hold, of, ticks):
    array = pa.array([ticks, None, 1_000, ticks]).view(of)
    c = hold(array)
    assert aset.isnan(c).tolist() == [F, T, F, F]
    assert aset.index_of(c, c[1:]).tolist() == [2, -1, 1, 2]
    assert aset.duplicated(c).tolist() == [F, F, F, T]
    assert len(aset.intersect1d(c, c[2:3])) == 1
    in_lists = hold(pa.ListArray.from_arrays(range(5), array))
    assert aset.duplicated(in_lists).tolist() == [F, F, F, T]
    with pytest.raises(TypeError, match="cast it to"):
        aset.unique(c)


def test_the_least_duration_among_others():
    c = pa.array([LEAST, 0]).view(pa.duration("us"))
    assert aset.isin(c, [dt.timedelta(microseconds=LEAST)]).tolist() == [T, F]
    assert aset.isin(c, np.array(["NaT"], "m8[us]"), equal_nan=True).tolist() == [F, F]
    assert aset.isin(c, pa.array([LEAST, 0]).view(pa.duration("ms"))).tolist() == [F, T]
    too_long = [dt.timedelta(microseconds=2**64 + 1)]
    assert aset.isin(too_long, np.array([1], "m8[us]")).tolist() == [F]


def test_structs_with_odd_fields():
    nanos = pl.Series([1, 2]).cast(pl.Datetime("ns"))
    assert not aset.duplicated(pl.DataFrame({"n": [None, None], "t": nanos}).to_struct()).any()
    c = pa.StructArray.from_arrays([pa.array([1, 2]), pa.array([5, 5])], ["a", "a"])
    assert aset.isin(c, c[1:]).tolist() == [F, T]
    assert aset.isin(c, aset.unique(c)).all()


def test_a_null_record_is_no_record_of_nulls():
    c = pa.array([None, {"a": None}, {"a": 1}] * 2)
    assert aset.index_of(c, [{"a": NAN}, None, {"b": 1}]).tolist() == [1, 0, -1] * 2
    assert aset.index_of(c, c[:2]).tolist() == [-1, 1, -1] * 2
    assert aset.index_of(c, c[:2], equal_nan=True).tolist() == [0, 1, -1] * 2
    assert aset.unique(c).tolist() == [{"a": 1}, {"a": None}, None]


def test_small_faults_of_reading():
    assert aset.index_of([2**60], pd.RangeIndex(0, 2**60 + 1, 2**60)).tolist() == [1]
    assert aset.unique(pd.RangeIndex(5, -5, -4)).tolist() == [-3, 1, 5]
    times = pa.array([0], pa.timestamp("s"))
    all_null = pa.array([None], times.type).dictionary_encode()
    assert aset.union1d(all_null, times).tolist() == [dt.datetime(1970, 1, 1), None]
    assert aset.isin(np.array([complex(NAN, 1)]), np.array([NAN, 1]), equal_nan=True).all()


def test_runs():
    c = pa.RunEndEncodedArray.from_arrays([2, 5, 6], ["b", None, "a"])
    assert aset.index_of(c[1:], ["a", "b"]).tolist() == [1, -1, -1, -1, 0]
    assert aset.unique(c[2:5]).tolist() == [None]
    with pytest.raises(MemoryError, match="1,000,000,000,000 values"):
        aset.unique(pa.RunEndEncodedArray.from_arrays([10**12], [1]))


def test_chunks_that_share_their_buffers_take_no_more_memory():
    rng = np.random.default_rng(0)
    words = [f"{i:040}" for i in range(20_000)]
    coded = pa.DictionaryArray.from_arrays(rng.permutation(20_000), words)
    shuffled = pl.Series(words).gather(rng.permutation(20_000))
    starts = range(0, 20_000, 200)
    for whole, chunked in (
        (coded, pa.chunked_array([coded[at : at + 200] for at in starts])),
        (shuffled, pl.concat([shuffled.slice(at, 200) for at in starts], rechunk=False)),
    ):
        expected, least = result_and_peak(lambda c=whole: aset.isin(c, words[:9]))
        found, peak = result_and_peak(lambda c=chunked: aset.isin(c, words[:9]))
        assert found.sum() == 9
        assert np.array_equal(found, expected)
        assert peak < 2 * least


def test_a_multi_index_may_have_a_categorical_level():
    index = pd.MultiIndex.from_product([[3, 1], pd.CategoricalIndex(["z", "a"], ["z", "a"])])
    assert aset.unique(index).tolist() == sorted(index)
    assert aset.isin(index, index[:1]).tolist() == [T, F, F, F]
    assert aset.setdiff1d(index, index[:1]).tolist() == sorted(index[1:])


def test_runs_may_hold_a_dictionary():
    values = pa.array(["b", None, "a", "b"]).dictionary_encode()
    runs = pa.RunEndEncodedArray.from_arrays([2, 3, 4, 5], values)
    assert aset.isin(runs, runs[:1]).tolist() == [T, T, F, F, T]
    assert aset.isin(runs[3:], runs[:4]).tolist() == [T, T]
    assert aset.unique(runs).tolist() == ["a", "b", None]


def test_how_a_categorical_spells_its_null():
    periods = pd.Series(pd.PeriodIndex(["2020-03", None], freq="M"))
    assert np.isnan(aset.unique(periods.astype("category"))[-1])
    dates = pd.Series([dt.date(2020, 3, 1), None], dtype=pd.ArrowDtype(pa.date32()))
    assert aset.unique(dates.astype("category"))[-1] is pd.NA
