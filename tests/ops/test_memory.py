import numpy as np
import pytest

import arrayset as aset
from tests.support import values
from tests.support.memory import on_each_fast_engine, result_and_peak

pytestmark = pytest.mark.usefixtures("fixed_engine")
MIB = 2**20


def peak(call):
    """Peak bytes beyond the result."""
    result, held = result_and_peak(call)
    fields = result if isinstance(result, tuple) else (result,)
    return held - sum(field.nbytes for field in fields)


@pytest.fixture(scope="module")
def large():
    return np.arange(40_000_000).reshape(5_000, 8_000) * 2**20


@on_each_fast_engine
@pytest.mark.parametrize(
    "layout", [np.transpose, lambda x: x[:, ::2], lambda x: x.view(">f8"), lambda x: x.view("c16")]
)
def test_membership_needs_memory_for_the_smaller_operand_only(threads, large, layout):
    threads(2)
    x = layout(large)
    few = x[0, :1000].copy()
    assert peak(lambda: aset.isin(x, few)) < 32 * MIB
    assert peak(lambda: aset.isin(few, x)) < 32 * MIB
    assert peak(lambda: aset.index_of(few, x)) < 32 * MIB


def test_reductions_make_no_mask(threads, large):
    threads(2)
    assert peak(lambda: aset.any_nan(large.view("f8"))) < 4 * MIB
    assert peak(lambda: aset.all_finite(large.view("f8").T)) < 4 * MIB


@pytest.mark.parametrize("distinct", [1_000, 100_000, 1_000_000])
@pytest.mark.parametrize("name", ["unique_inverse", "unique_counts", "unique_all"])
def test_unique_stays_below_numpy(threads, name, distinct):
    threads(2)
    x, _ = values.overlapping("int64", 2_000_000, distinct)
    assert peak(lambda: getattr(aset, name)(x)) < peak(lambda: getattr(np, name)(x))
