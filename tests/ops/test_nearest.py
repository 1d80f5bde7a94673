import bisect
import datetime
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from tests.support import values
from tests.support.values import INF, NAN


def gap(x, key):
    if x == key:
        return 0
    return INF if math.isinf(x) or math.isinf(key) else abs(Fraction(x) - Fraction(key))


def closest(x, keys, atol=INF):
    """Among the two neighbours, since every finite key is as far from an infinity."""
    below = max((key for key in keys if key <= x), default=None)
    above = min((key for key in keys if key >= x), default=None)
    ranked = [(gap(x, key), keys.index(key)) for key in (below, above) if key is not None]
    return min(ranked)[1] if ranked and min(ranked)[0] <= atol else -1


def real(lib):
    return st.sampled_from([dtype for dtype in lib.dtypes if "complex" not in dtype])


@pytest.mark.needs("fast")
@given(data=st.data())
def test_agrees_with_the_oracle(lib, data):
    first, second = data.draw(real(lib)), data.draw(real(lib))
    elements, keys = data.draw(values.lists(first)), data.draw(values.lists(second))
    found = aset.nearest(lib.array(elements, first), lib.array(keys, second))
    lib.check_indices(found, [closest(x, keys) for x in elements])


def test_every_pair_of_dtypes():
    dtypes = ["int8", "int64", "uint64", "float16", "float32", "float64"]
    for first in dtypes:
        for second in dtypes:
            elements, keys = values.pool(first), values.pool(second)[::-3]
            found = aset.nearest(np.array(elements, first), np.array(keys, second))
            assert found.tolist() == [closest(x, keys) for x in elements], (first, second)


def test_distances_beyond_the_range_of_the_dtype(lib):
    least, most = np.iinfo(lib.index).min, np.iinfo(lib.index).max
    x = lib.array([least, -1, 0, most])
    lib.check_indices(aset.nearest(x, lib.array([most]), atol=most), [-1, -1, 0, 0])
    lib.check_indices(aset.nearest(x, lib.array([most, least])), [1, 1, 0, 0])


@pytest.mark.needs("fast")
@pytest.mark.parametrize("atol", [0, 1, 2**31, 2**53 + 1, 2**63, 2**64 - 2, 2**64, 2**200])
def test_integer_distances_are_exact(lib, atol):
    wide = [dtype for dtype in ("int32", "uint32", "int64", "uint64") if dtype in lib.dtypes][-2:]
    for first in wide:
        for second in wide:
            elements = values.pool(first)
            for keys in ([min(values.pool(second))], [max(values.pool(second)), 0]):
                found = aset.nearest(lib.array(elements, first), lib.array(keys, second), atol=atol)
                lib.check_indices(found, [closest(x, keys, atol) for x in elements])


@pytest.mark.needs("float32")
def test_tolerances_ties_and_gaps(lib):
    x, keys = (
        lib.array([[1.5, 104], [NAN, INF]], "float32"),
        lib.array([NAN, 2, 1, 100, 2], "float32"),
    )
    lib.check_indices(aset.nearest(x, keys), [[1, 3], [-1, 3]])
    lib.check_indices(aset.nearest(x, keys, atol=0.5, missing=9), [[1, 9], [9, 9]])
    lib.check_indices(aset.nearest(x, keys, rtol=0.0625), [[-1, 3], [-1, -1]])
    lib.check_indices(aset.nearest(x, [INF, 1], atol=0), [[-1, -1], [-1, 0]])
    lib.check_indices(aset.nearest(x, [INF], rtol=1), [[-1, -1], [-1, 0]])
    lib.check_indices(aset.nearest(x, [1, 1, 100, NAN], assume_sorted=True), [[0, 2], [-1, 2]])
    lib.check_indices(aset.nearest(x, []), [[-1, -1], [-1, -1]])


def test_rounding_picks_no_farther_key():
    assert aset.nearest([1e20], [0.0, 1.0, 2.0]).tolist() == [2]
    assert aset.nearest([0], [2**60 + 1], rtol=1).tolist() == [0]
    assert aset.nearest([1e308], [INF, -1e308]).tolist() == [1]
    assert aset.nearest([2**60 + 129], [2.0**60, 2.0**60 + 256]).tolist() == [1]
    assert aset.nearest(np.array([1], "g") + 2.0**-60, np.array([0, 2], "g")).tolist() == [1]


@pytest.mark.needs("large")
@pytest.mark.parametrize("of", ["int32", "float32"])
def test_large_inputs(lib, of):
    rng = np.random.default_rng(0)
    elements, keys = rng.integers(0, 10**6, 150_000), rng.permutation(10**6)[:40_000]
    places, ordered = {key: i for i, key in enumerate(keys.tolist())}, sorted(keys.tolist())
    expected = []
    for x in elements.tolist():
        at = bisect.bisect(ordered, x)
        size, place = min((abs(x - key), places[key]) for key in ordered[max(at - 1, 0) : at + 1])
        expected.append(place if size <= 9 else -1)
    found = aset.nearest(lib.array(elements, of), lib.array(keys, of), atol=9)
    assert lib.fetch(found).tolist() == expected


def test_times():
    x = np.array(["2031-05-06T00:00:00.000000001", "NaT", "2031-05-09"], "M8[ns]")
    days = np.array(["NaT", "2031-05-07", "2031-05-05"], "M8[D]")
    assert aset.nearest(x, days).tolist() == [1, -1, 1]
    assert aset.nearest(x, days, atol=datetime.timedelta(1)).tolist() == [1, -1, -1]
    assert aset.nearest(x, days, atol=np.timedelta64(10**6, "W")).tolist() == [1, -1, 1]
    assert aset.nearest([datetime.date(2031, 5, 4), None], days).tolist() == [2, -1]
    assert aset.nearest([None], days, atol=np.timedelta64(1, "D")).tolist() == [-1]
    assert aset.nearest(np.array([90], "m8[s]"), np.array([2, 1], "m8[m]")).tolist() == [0]
    for error, message, options in [
        (TypeError, "a duration", {"atol": 5}),
        (ValueError, "rtol", {"rtol": 0.1}),
        (ValueError, "no length", {"atol": np.timedelta64(1, "M")}),
    ]:
        with pytest.raises(error, match=message):
            aset.nearest(x, days, **options)


def test_columns_and_masks():
    masked = np.ma.array([1, 5, 9], mask=[False, True, False])
    assert aset.nearest(masked, masked[1:]).tolist() == [1, None, 1]
    assert aset.nearest([4], aset.Lookup([9, 3])).tolist() == [1]
    pd = pytest.importorskip("pandas")
    ids = pd.Series([2**60 + 1, None, 2**60 + 4], dtype="Int64")
    assert aset.nearest(ids, ids[1:], atol=2).tolist() == [-1, -1, 1]
    utc = pd.Series(pd.to_datetime(["2031-05-06 10:00", "2031-05-06 12:00"], utc=True))
    assert aset.nearest(utc.dt.tz_convert("Europe/Oslo"), utc[::-1]).tolist() == [1, 0]
    assert aset.nearest(list(utc), utc, atol=pd.Timedelta(0)).tolist() == [0, 1]
    with pytest.raises(TypeError, match="have no distance"):
        aset.nearest(utc, utc.dt.tz_localize(None))


@pytest.mark.parametrize(
    ("error", "message", "x", "options"),
    [
        (TypeError, "real numbers or times", [1j], {}),
        (TypeError, "real numbers or times", ["a"], {}),
        (TypeError, "real numbers or times", [2**70 + 1, "a"], {}),
        (TypeError, "have no distance", np.zeros(1, "m8[s]"), {}),
        (ValueError, "negative", [1], {"atol": -1}),
        (ValueError, "finite", [1], {"rtol": INF}),
        (TypeError, "real number", [1], {"rtol": "1"}),
        (
            KeyError,
            "1 of 2 values in x have no key near enough: 9",
            [1, 9],
            {"atol": 1, "missing": "raise"},
        ),
    ],
)
def test_refusals(error, message, x, options):
    with pytest.raises(error, match=message):
        aset.nearest(x, [1], **options)
