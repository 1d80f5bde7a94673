"""intersect_many and union_many."""

from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import size_for


@pytest.mark.needs("fast")
@given(data=st.data(), count=st.integers(1, 4), equal_nan=st.booleans(), in_order=st.booleans())
def test_many_operands(lib, data, count, equal_nan, in_order):
    dtype = data.draw(st.sampled_from([d for d in lib.dtypes if "complex" not in d]))
    sides = [data.draw(values.lists(dtype, 20)) for _ in range(count)]
    arrays = [lib.array(side, dtype) for side in sides]
    shared = reduce(lambda a, c: oracle.intersect1d(a, c, equal_nan), sides, sides[0])
    for function, expected, options in [
        (aset.intersect_many, shared, {"equal_nan": equal_nan}),
        (aset.union_many, reduce(oracle.union1d, sides, []), {}),
    ]:
        if not in_order:
            expected = oracle.by_appearance(expected, [value for side in sides for value in side])
        found = function(iter(arrays), size=size_for(lib, expected), sorted=in_order, **options)
        lib.check(found, expected, dtype)


OPERANDS = [np.array([1, 2, 3], dtype) for dtype in ("uint8", "int8", "uint64", "int64", "float16")]
OPERANDS += [np.array([0.3, 1, 2], "float32"), np.array([0.3, 2]), [0.3, 2, 1], [], range(3)]


@given(operands=st.lists(st.sampled_from(OPERANDS), min_size=2, max_size=4))
def test_many_operands_give_what_folding_gives(operands):
    for many, two in ((aset.intersect_many, aset.intersect1d), (aset.union_many, aset.union1d)):
        found, expected = many(operands), reduce(two, operands)
        assert (found.dtype, found.tolist()) == (expected.dtype, expected.tolist())


def test_many_rows_columns_and_none():
    rows = [[[1, 2], [3, 4]], [[3, 4], [1, 2], [0, 0]], [(3, 4)]]
    assert aset.intersect_many(rows, axis=0).tolist() == [[3, 4]]
    pairs = [aset.columns([1, 2], ["a", "b"]), [(2, "b")], aset.columns([0], ["cc"])]
    assert [part.tolist() for part in aset.union_many(pairs)] == [[0, 1, 2], ["cc", "a", "b"]]
    assert aset.intersect_many([[1, 2], aset.Lookup([2, 3]), {2}]).tolist() == [2]
    for function in (aset.intersect_many, aset.union_many):
        assert function([aset.Lookup([2, 1, 2])]).tolist() == [1, 2]
        with pytest.raises(ValueError, match="at least one"):
            function([])
