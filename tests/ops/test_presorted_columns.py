"""`assume_sorted=True` with the columns of pandas and Polars."""

import numpy as np
import pytest

import arrayset as aset
from arrayset._plan.presorted import SEARCHED_IN_PLACE
from tests.support.shrinking import shrink

pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")


@pytest.mark.parametrize("column", [pd.Series, pd.Index, pl.Series])
@pytest.mark.parametrize("dtype", ["int64", "float64", "M8[us]"])
def test_a_column_without_nulls_is_searched(column, dtype):
    members = np.arange(0, 4000, 2).astype(dtype)
    few = np.array([4, 5]).astype(dtype)
    for elements, keys, expected in [
        (few, column(members), [2, -1]),
        (column(few), members, [2, -1]),
        ([*few.tolist(), None], column(members), [2, -1, -1]),
        (pl.Series([*few.tolist(), None]), column(members), [2, -1, -1]),
    ]:
        assert aset.explain(elements, keys, assume_sorted=True).reason == SEARCHED_IN_PLACE.reason
        assert aset.index_of(elements, keys, assume_sorted=True).tolist() == expected


@pytest.mark.parametrize("nulls_last", [False, True])
@pytest.mark.parametrize("dtype", [pl.Int64, pl.Float64])
def test_nulls_may_stand_at_either_end(nulls_last, dtype, monkeypatch):
    shrink(monkeypatch)
    column = pl.Series([None] * 300 + list(range(200)), dtype=dtype).sort(nulls_last=nulls_last)
    assert aset.isin([3, None, -1], column, assume_sorted=True).tolist() == [True, True, False]
    plain = pl.Series(range(100, 400), dtype=dtype)
    assert aset.intersect1d(column[250:], plain, assume_sorted=True).tolist() == (
        [] if nulls_last else list(range(100, 200))
    )
