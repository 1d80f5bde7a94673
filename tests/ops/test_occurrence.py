"""occurrence."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import objects
from tests.support.values import NAN, SHAPES_OF_DATA


def counted(elements, equal_nan=True):
    seen = Counter()
    counts = []
    for value in elements:
        counts.append(seen[oracle.key(value)])
        seen[oracle.key(value)] += equal_nan or not oracle.has_nan(value)
    return counts


@pytest.mark.needs("fast")
@settings(max_examples=15)
@given(data=st.data(), equal_nan=st.booleans())
def test_values_rows_and_batches(lib, data, equal_nan):
    dtype = data.draw(st.sampled_from(lib.dtypes))
    rows = data.draw(values.rows(dtype, 3))
    x = lib.array(values.matrix(rows, 3), dtype)
    by_cell = counted([value for row in rows for value in row], equal_nan)
    lib.check_indices(aset.occurrence(x, equal_nan=equal_nan), np.reshape(by_cell, (-1, 3)))
    lib.check_indices(aset.occurrence(x, equal_nan=equal_nan, axis=0), counted(rows, equal_nan))
    by_batch = values.matrix([counted(row, equal_nan) for row in rows], 3)
    lib.check_indices(aset.occurrence(x, equal_nan=equal_nan, batch_dims=1), by_batch)


def test_keys_with_their_occurrence_are_a_multiset(lib):
    x, y = lib.array([5, 3, 5, 5, 4]), lib.array([5, 5, 4, 4])
    keys = [aset.columns(side, aset.occurrence(side)) for side in (x, y)]
    lib.check_flags(aset.isin(*keys), [True, False, True, False, True])


@pytest.mark.backends("numpy")
@pytest.mark.parametrize("name", SHAPES_OF_DATA)
def test_every_way_to_group(lib, shrunk, name):
    x = SHAPES_OF_DATA[name][-3000:]
    assert aset.occurrence(x).tolist() == counted(x.tolist())


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (7, 0),
        ([], []),
        (["a", "b", "a"], [0, 0, 1]),
        (objects(1, "1", None, 1.0, NAN, None, NAN), [0, 0, 0, 1, 0, 1, 1]),
        (np.array(["2020", "NaT", "2020", "NaT"], "M8[D]"), [0, 0, 1, 1]),
        (aset.columns([1, 1, 1], ["a", "b", "a"]), [0, 0, 1]),
        (np.asfortranarray([[1, 2], [2, 1]]), [[0, 0], [1, 1]]),
        (np.ma.array([4, 4, 4], mask=[1, 0, 0]), [None, 0, 1]),
    ],
)
def test_other_elements(x, expected):
    assert aset.occurrence(x).tolist() == expected


def test_a_set_has_no_order():
    with pytest.raises(TypeError, match="no order"):
        aset.occurrence({1, 2})
