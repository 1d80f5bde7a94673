"""nearest on decimals, wide integers, periods and times of day."""

import datetime
from decimal import Decimal

import numpy as np
import pytest

import arrayset as aset
from tests.support.nearest import DIRECTIONS, as_of
from tests.support.values import INF, NAN


def decimals(text):
    return [None if word == "null" else Decimal(word) for word in text.split()]


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("offset", [0, 10**20])
def test_decimals_are_exact(direction, offset):
    pa = pytest.importorskip("pyarrow")
    x, keys = (
        [value if value is None else value + offset for value in decimals(text)]
        for text in ("0.2 0.15 null -4 0.41 1", "0.3 null 0.1 0.3 1")
    )
    forms = [
        (x, keys),
        (pa.array(x, pa.decimal128(30, 2)), pa.array(keys, pa.decimal128(38, 5))),
        (pa.array(x, pa.decimal128(30, 2)), aset.Lookup(keys)),
    ]
    each = decimals("0.1 0.04 1 5 0.11 0")
    for given in forms:
        for atol, exact in [(None, INF), (0.1, Decimal("0.1")), (each, each)]:
            found = aset.nearest(*given, direction=direction, atol=atol)
            assert found.tolist() == as_of(x, keys, direction=direction, atol=exact)


def test_decimals_beside_other_numbers():
    pl = pytest.importorskip("polars")
    prices = pl.Series(decimals("0.10 2.50 7.00"))
    assert aset.nearest(prices, np.array([3, 2, 7]), atol=0.5).tolist() == [-1, 0, 2]
    assert aset.nearest(prices, [3, 2, 8], rtol=0.125).tolist() == [-1, -1, 2]
    # A float64 of 0.1 lies above one tenth, but Python's is read as it prints.
    floats = np.array([0.1, NAN, INF, 2.5])
    assert aset.nearest(prices, floats, direction="backward").tolist() == [-1, 3, 3]
    assert aset.nearest(prices, [0.1], direction="backward").tolist() == [0, 0, 0]
    assert aset.nearest(floats, prices, atol=1, rtol=0.5).tolist() == [0, -1, -1, 1]
    assert aset.nearest([2**70 + 1], [2**70 + 3, 2**70], atol=1).tolist() == [1]
    with pytest.raises(ValueError, match="exponent"):
        aset.nearest([Decimal("1e-99999")], [1])


def test_periods():
    pd = pytest.importorskip("pandas")
    months = pd.PeriodIndex(["2031-01", None, "2031-07"], freq="M")
    keys = pd.PeriodIndex(["2031-04", "2030-12"], freq="M")
    for given in (keys, list(keys)):
        assert aset.nearest(months, given, direction="backward").tolist() == [1, -1, 0]
        for atol in (2, np.timedelta64(2, "M"), [1, 1, 1]):
            assert aset.nearest(months, given, atol=atol).tolist() == [1, -1, -1]
    for frequency in ("Y", "Q", "W", "D", "6h", "min", "s", "ms", "us", "ns"):
        periods = pd.period_range("2031-01-01", periods=2, freq=frequency)
        start, end = np.array([period.start_time.asm8 for period in periods])
        step = end.astype("M8[M]") - start.astype("M8[M]") if frequency in "YQ" else end - start
        for atol, expected in [(step, [0]), (step - np.ones_like(step), [-1])]:
            assert aset.nearest(periods[:1], periods[1:], atol=atol).tolist() == expected
    with pytest.raises(TypeError, match="one frequency"):
        aset.nearest(months, months.asfreq("D"))
    with pytest.raises(ValueError, match="no length"):
        aset.nearest(months, keys, atol=pd.Timedelta(days=31))


def test_times_of_day():
    pl = pytest.importorskip("polars")
    x = [datetime.time(9, 29), None, datetime.time(23, 59)]
    keys = [datetime.time(0), datetime.time(9, 30)]
    for given in [(x, keys), (pl.Series(x), keys), (pl.Series(x), pl.Series(keys))]:
        assert aset.nearest(*given).tolist() == [1, -1, 1]
        assert aset.nearest(*given, atol=datetime.timedelta(minutes=1)).tolist() == [1, -1, -1]
    with pytest.raises(TypeError, match="have no distance"):
        aset.nearest(x, [datetime.timedelta(0)])


def test_lazy_chunks_of_each_kind():
    da, pd = map(pytest.importorskip, ["dask.array", "pandas"])
    for x, keys, atol in [
        (decimals("0.5 0.21 null 7"), decimals("0.3 7.05"), 0.1),
        (pd.PeriodIndex(["2031-08", "2031-02", None, "2032-01"], freq="M"), None, 1),
        ([datetime.time(5), datetime.time(1), None, datetime.time(9)], None, datetime.timedelta(0)),
    ]:
        keys = keys or [x[1], x[3]]
        lazy = da.from_array(np.array(x, object), chunks=1)
        for given in [(lazy, keys), (x, da.from_array(np.array(keys, object), chunks=1))]:
            found = aset.nearest(*given, atol=atol)
            assert found.compute(scheduler="sync").tolist() == [-1, 0, -1, 1]
