"""The dtypes that only NumPy has: text, times, longdouble, records and objects."""

import collections
import datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.dtypes import StringDType

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import F, T, check_every_function, objects, same
from tests.support.values import NAN

TEXT = st.lists(st.text("ab\0é😀", max_size=10).map(lambda text: text.rstrip("\0")), max_size=8)


@given(TEXT, TEXT, st.sampled_from("UTO"), st.sampled_from("UTO"))
def test_text(first, second, kind_of_first, kind_of_second):
    x, y = np.array(first, kind_of_first), np.array(second + first[:1], kind_of_second)
    check_every_function(x, y, first, second + first[:1])
    encoded = [[text.encode() for text in side] for side in (first, second + first[:1])]
    check_every_function(*(np.array(side, "S") for side in encoded), *encoded)


@pytest.mark.parametrize("of", ["U", "S", "T", "O"])
def test_many_strings(of):
    elements, members = (
        side.astype("U" if of == "O" else of).astype(of)
        for side in values.overlapping("int64", 40_000, 3_000)
    )
    check_every_function(elements, members, elements.tolist(), members.tolist())


def test_text_never_equals_numbers_or_bytes():
    assert not aset.isin(["7"], [7, b"7"]).any()
    assert not aset.isin(np.array([b"7"]), np.array(["7"])).any()
    assert aset.isin([7, "7", "a\0"], ["7", "a"]).tolist() == [F, T, F]
    assert aset.intersect1d([7], ["7"]).size == 0
    with pytest.raises(ValueError, match="cannot hold exactly"):
        aset.union1d([7], ["7"])
    assert aset.unique([7, "7", 7.0, None]).tolist() == [7, "7", None]


@pytest.mark.parametrize("missing", [NAN, None])
def test_the_missing_string(missing):
    x = np.array(["b", missing, "a", missing, "nan", "None"], StringDType(na_object=missing))
    assert aset.isin(x, x).tolist() == [T, F, T, F, T, T]
    assert aset.index_of(x, x[1:], equal_nan=True).tolist() == [-1, 0, 1, 0, 3, 4]
    assert aset.isin(x, ["nan", "None"], equal_nan=True).tolist() == [F, F, F, F, T, T]
    assert aset.unique(x, return_index=True)[1].tolist() == [5, 2, 0, 4, 1]
    assert aset.union1d(x, ["z"]).dtype == x.dtype
    assert aset.unique_values(x).tolist() == ["None", "a", "b", "nan", missing, missing]
    assert aset.unique_all(x).indices.tolist() == [5, 2, 0, 4, 1, 3]


def test_dates_do_not_overflow_across_units():
    day, tick = np.array(["2500-01-01"], "M8[D]"), np.array(["1915-06-14T00:25:26.290448384"], "M8")
    for x, y in ((day, tick), (tick, day), (day, tick.repeat(3)), (tick, day.repeat(3))):
        assert not aset.isin(x, y).any()
    assert aset.isin([day[0], tick[0]], tick).tolist() == [F, T]
    assert aset.intersect1d(day, tick).size == 0
    with pytest.raises(ValueError, match="cannot hold exactly"):
        aset.union1d(day, tick)


UNITS = ["Y", "3M", "M", "W", "D", "12h", "s", "ns"]


@pytest.mark.parametrize("first", UNITS)
@pytest.mark.parametrize("second", UNITS)
def test_dates_across_units(first, second):
    moments = np.array(["1970-01-01", "1968-04-01", "2015-01-01", "2015-01-02T12", "NaT"], "M8[ns]")
    x, y = moments.astype(f"M8[{first}]"), moments.astype(f"M8[{second}]")
    ticks = [[NAN if t is None else t for t in side.astype("M8[ns]").tolist()] for side in (x, y)]
    for equal_nan in (F, T):
        assert same(aset.index_of(x, y, equal_nan=equal_nan), oracle.index_of(*ticks, equal_nan))
    assert np.isnat(aset.unique(x)[-1])


def test_durations_and_python_times():
    seconds = np.array([0, 86_400, 1], "m8[s]")
    assert aset.isin(seconds, np.array([1], "m8[D]")).tolist() == [F, T, F]
    assert aset.isin(np.array([1, 0], "m8[as]"), np.array([0, 1], "m8[W]")).tolist() == [F, T]
    assert aset.isin(seconds, [datetime.timedelta(days=1), 1]).tolist() == [F, T, F]
    assert not aset.isin(seconds, seconds.view("M8[s]")).any()
    dates = np.array(["2020-01-01", "2020-01-01T00:00:00.000000001"], "M8[ns]")
    assert aset.isin(dates, [datetime.date(2020, 1, 1)] * 5).tolist() == [T, F]
    stamp = pytest.importorskip("pandas").Timestamp(dates[1])
    assert aset.isin(dates, [stamp]).tolist() == [F, T]
    assert aset.isin(dates, [stamp.tz_localize("UTC")]).tolist() == [F, F]


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="longdouble is float64 here")
@pytest.mark.parametrize("of", [np.longdouble, np.clongdouble])
def test_longdouble(of):
    one, limits = np.longdouble(1), np.finfo(np.longdouble)
    ordered = [
        -np.inf,
        -one - limits.eps,
        -one,
        0,
        limits.smallest_subnormal,
        one,
        one + limits.eps,
    ]
    ordered = np.array([*ordered, np.longdouble(2**63) + 1, limits.max, np.inf, NAN], of)
    assert aset.unique(np.append(ordered[::-1], -0.0), T)[1].tolist() == list(range(10, -1, -1))
    assert aset.index_of([1.0, 2**63 + 1, 2**63], ordered).tolist() == [5, 7, -1]
    assert aset.isin(ordered, np.array([2**63 + 1], "u8")).nonzero()[0].tolist() == [7]
    assert aset.isin(np.array([1.0] * 20), ordered[6:]).sum() == 0


def test_records():
    first = [(2, "b", 0.0), (1, "b", NAN), (2, "b", -0.0), (1, "a", 0.5), (1, "b", NAN)]
    second = [(1, "a", 0.5), (300, "long", 1.0), (1, "b", NAN)]
    x = np.array(first, np.dtype([("id", "u1"), ("tag", "U1"), ("w", ">f4")], align=True))
    y = np.array(second, [("id", "i8"), ("tag", "U4"), ("w", "f8")])
    check_every_function(x, y, first, second)
    assert aset.isin(x, y[["w", "id", "tag"]]).tolist() == [F, F, F, T, F]
    assert aset.isin(x, {(1, "a", 0.5)}).tolist() == [F, F, F, T, F]
    with pytest.raises(TypeError, match="fields"):
        aset.isin(x, y[["id"]])
    nested = np.array([([1, 2], (None,)), ([1, 3], ("a",))], [("v", "i2", 2), ("r", [("o", "O")])])
    assert aset.index_of(nested, nested[::-1]).tolist() == [1, 0]
    assert aset.unique(np.array([b"ab", b"a\0", b"ab"], "V2")).tolist() == [b"a\0", b"ab"]


def test_objects_compare_as_set_members():
    x = objects(1, "a", None, (1, 2), NAN, [1], {"k": 1}, Fraction(1, 2), 2**70, {3})
    y = objects(1.0, None, (1.0, 2), NAN, [True], {"k": 2}, Decimal("0.5"), 2.0**70, frozenset({3}))
    assert aset.index_of(x, y).tolist() == [0, -1, 1, 2, -1, 4, -1, 6, 7, 8]
    assert aset.index_of(y, x).tolist() == [0, 2, 3, -1, 5, -1, 7, 8, 9]
    assert aset.isin(x, [float("nan")], equal_nan=True).nonzero()[0].tolist() == [4]
    assert aset.isin(np.tile([0.5, 0.1], 9), objects(Fraction(1, 2), Decimal("0.1")))[
        :2
    ].tolist() == [T, F]
    assert same(aset.unique(objects(2, NAN, 1, 2, 1)), [1, 2, NAN])
    assert aset.nunique(np.concatenate([x, x])) == len(x)
    assert aset.unique(x[::-1]).tolist()[:-1] == aset.unique(x).tolist()[:-1]


def test_objects_are_not_compared_pair_by_pair():
    comparisons = collections.Counter()

    class Counted(str):
        __hash__ = str.__hash__

        def __eq__(self, other):
            comparisons["=="] += 1
            return str.__eq__(self, other)

    first, second = (objects(*map(Counted, range(start, start + 2000))) for start in (0, 1000))
    assert len(aset.setdiff1d(first, second)) == 1000
    assert comparisons["=="] < 20_000


@pytest.mark.parametrize("repeats", [1, 70_000])
def test_strings_that_numpy_takes_for_equal(repeats):
    x = np.array(["a\0b", "a\0c"] * repeats, StringDType())
    assert aset.isin(x, x[:1]).tolist() == [T, F] * repeats
    assert aset.index_of(x, ["a\0c"]).tolist() == [-1, 0] * repeats
    x = np.array([None, ""] * repeats, StringDType(na_object=None))
    assert aset.isin(x, x[1:2]).tolist() == aset.isin(x, [""]).tolist() == [F, T] * repeats


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(
    ("value", "of", "members"),
    [
        (2**63 + 1, "g", [2**63 + 1, -1]),
        (1.5, "g", [Fraction(3, 2), None]),
        (1.5, "G", [Decimal("1.5"), None]),
        (None, StringDType(na_object=None), [NAN, 1.0]),
        (NAN, "f8", [np.datetime64("NaT", "s"), None]),
    ],
)
def test_the_larger_operand_does_not_decide(value, of, members, count):
    x = np.array([value] * count, of)
    if of == "g" and np.finfo("g").nmant < 63:
        pytest.skip("longdouble is a double here")
    assert aset.isin(x, members, equal_nan=True).all()
    assert aset.isin(members, x, equal_nan=True).tolist() == [T, F]


def test_records_meet_tuples():
    records = np.array([(1, 0.5), (2, 0.5)], "i4,f8")
    assert aset.isin(records, records.tolist()[1:]).tolist() == [F, T]
    assert aset.index_of([(2, 0.5), (2, 1)], records).tolist() == [1, -1]
    assert aset.nunique(objects(records[0], records[1], records[0])) == 2


def test_durations_sort_after_numbers_and_strings():
    durations = np.array([2, 0], "m8[ms]")
    values = aset.union1d(durations, objects(3, "a", 1))
    assert list(map(type, values)) == [int, int, str, np.timedelta64, np.timedelta64]
    assert values.tolist() == [1, 3, "a", durations[1], durations[0]]


def test_objects_keep_their_own_order_beside_other_types():
    nine, ten = datetime.timedelta(9), datetime.timedelta(10)
    assert aset.unique(objects(ten, None, nine)).tolist() == [nine, ten, None]
