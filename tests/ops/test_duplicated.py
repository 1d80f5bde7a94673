"""duplicated and nunique."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.values import SHAPES_OF_DATA


@pytest.mark.needs("fast")
@given(data=st.data(), keep=st.sampled_from(["first", "last", False]), equal_nan=st.booleans())
def test_duplicated_and_nunique(lib, data, keep, equal_nan):
    dtype = data.draw(st.sampled_from(lib.dtypes))
    elements = data.draw(values.lists(dtype))
    x = lib.array(elements, dtype)
    found = aset.duplicated(x, keep=keep, equal_nan=equal_nan)
    lib.check_flags(found, oracle.duplicated(elements, keep, equal_nan))
    count = len(oracle.unique(elements, equal_nan)[0])
    lib.check_indices(aset.nunique(x, equal_nan=equal_nan), count)


@pytest.mark.parametrize("of", ["int8", "int64", "uint32", "float32"])
@pytest.mark.parametrize("name", [*SHAPES_OF_DATA, "sorted", "late variety"])
@pytest.mark.parametrize("count", [1, 3])
def test_first_occurrences_in_large_inputs(threads, count, of, name):
    threads(count)
    many = np.tile(SHAPES_OF_DATA["many"], 2)
    special = {"sorted": np.sort(many), "late variety": np.append(np.zeros(20_000, int), many)}
    host = (special | SHAPES_OF_DATA)[name].astype(of)
    elements = host.tolist()
    distinct = list(dict.fromkeys(elements))
    assert aset.unique(host, sorted=False).tolist() == distinct
    assert aset.nunique(host) == len(distinct)
    last = {value: position for position, value in enumerate(elements)}
    assert np.flatnonzero(~aset.duplicated(host, keep="last")).tolist() == sorted(last.values())


@pytest.mark.needs("fast")
@given(data=st.data(), keep=st.sampled_from(["first", "last", False]), equal_nan=st.booleans())
def test_duplicated_within_batches(lib, data, keep, equal_nan):
    dtype, width = data.draw(st.sampled_from(lib.dtypes)), data.draw(st.integers(0, 5))
    batches = [data.draw(values.lists(dtype, width, width)) for _ in range(3)]
    found = aset.duplicated(lib.array(batches, dtype), keep=keep, equal_nan=equal_nan, batch_dims=1)
    lib.check_flags(found, [oracle.duplicated(batch, keep, equal_nan) for batch in batches])
