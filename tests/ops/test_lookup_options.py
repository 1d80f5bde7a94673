"""A lookup that stands for an operand brings its `equal_nan` and `axis` to the call."""

import numpy as np
import pytest

import arrayset as aset


def test_functions_without_equal_nan_take_lookups_that_disagree_on_it():
    matching = aset.Lookup([1.0, np.nan], equal_nan=True)
    strict = aset.Lookup([2.0, np.nan])
    np.testing.assert_array_equal(aset.union1d(matching, strict), [1, 2, np.nan])
    np.testing.assert_array_equal(aset.union_many([matching, strict, [0]]), [0, 1, 2, np.nan])
    assert aset.nearest(matching, strict).tolist() == [0, -1]
    with pytest.raises(ValueError, match="made with equal_nan=False"):
        aset.intersect1d(matching, strict)


@pytest.mark.backends("torch")
def test_the_options_cross_into_a_compiled_graph(lib):
    rows = aset.Lookup(lib.array([[1, np.nan], [2, 3]], "float32"), equal_nan=True, axis=0)

    def ask(x):
        return aset.isin(x, rows), rows.contains(x, invert=True), aset.union1d(x, rows, size=3)

    lib.torch.compiler.reset()
    compiled = lib.torch.compile(ask, fullgraph=True, backend="aot_eager")
    present, absent, union = compiled(lib.array([[1, np.nan], [3, 2]], "float32"))
    lib.check_flags(present, [True, False])
    lib.check_flags(absent, [False, True])
    np.testing.assert_array_equal(lib.fetch(union), [[1, np.nan], [2, 3], [3, 2]])


@pytest.mark.backends("paddle")
@pytest.mark.parametrize("full_graph", [True, False])
def test_the_options_cross_paddles_to_static(lib, full_graph):
    lookup = aset.Lookup(lib.array([3, 7, 9]), equal_nan=True)

    def ask(x):
        positions = lookup.index_of(x, missing=5)
        return lookup.contains(x, invert=True), positions, aset.setdiff1d(x, lookup, size=1)

    static = lib.paddle.jit.to_static(ask, full_graph=full_graph, backend=None)
    absent, positions, difference = static(lib.array([9, 4]))
    lib.check_flags(absent, [False, True])
    lib.check_indices(positions, [2, 5])
    assert lib.fetch(difference).tolist() == [4]
