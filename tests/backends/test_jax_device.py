"""Eager calls that JAX itself computes, as on a GPU: what they compile, and counts of 32 bits."""

from functools import partial

import numpy as np
import pytest

import arrayset as aset
from tests.support.tracing import agree
from tests.support.values import NAN

jax = pytest.importorskip("jax")
counting = pytest.importorskip("benchmarks.compilations")

pytestmark = pytest.mark.backends("jax32")


@pytest.mark.parametrize("name", ["isin", "unique", "unique, of rows", "setdiff1d"])
def test_a_first_call_compiles_at_most_twice_as_much_as_jax_numpy(lib, name):
    ours = counting.of_first_call(name, aset, "float32")
    assert 0 < ours <= 2 * counting.of_first_call(name, jax.numpy, "float32")


@pytest.mark.parametrize(
    "call",
    [
        lambda x, y: aset.isin(x, [float(value) for value in np.asarray(y)]),
        lambda x, y: aset.index_of(x, y, missing=7),
        lambda x, y: aset.isin(x[None], y[None], batch_dims=1),
        lambda x, y: aset.duplicated(x),
        lambda x, y: aset.nunique(x),
    ],
)
def test_fixed_shapes_take_few_programs_which_serve_other_values(lib, call):
    first, second = ([lib.array(np.arange(n) + k, "float32") for n in (61, 23)] for k in (0, 5))
    _ = [array[None] for array in first]  # the test's own program
    with counting.as_on_a_device():
        assert counting.compilations(partial(call, *first)) <= 3
        assert counting.compilations(partial(call, *second)) == 0


def test_programs_give_the_answers_and_plans_of_the_definitions(lib):
    def ask(x, y):
        pairs = aset.columns(x, x > 1), aset.columns(y, y > 1)
        return [
            aset.isin(x, [3, 0.1, 2**40], invert=True),
            aset.isin([3, 0.5], y),
            aset.isin(x + 0j, y, equal_nan=True),
            aset.isin(x, y[:0]),
            aset.index_of(x, y, axis=1),
            aset.index_of(x, y, batch_dims=1),
            aset.index_of(*pairs),
            aset.remap(x, y, y + 1, default=x),
            aset.duplicated(x, axis=1, keep="last"),
            aset.nunique(x, batch_dims=1),
            aset.unique(x),
            *aset.join(x, y, how="outer"),
        ]

    device = jax.devices()[-1]
    x = jax.device_put(np.array([[3, NAN, 1e-40, 3], [-0.0, 1, 2, -0.0]], "float32"), device)
    y = jax.device_put(np.array([[3, 0, 3], [0, 1, 0]], "int32"), device)
    expected = ask(x, y)
    with counting.as_on_a_device():
        found = ask(x, y)
        kinds = [aset.explain(x, members).kind for members in (y, range(99))]
        with pytest.raises(ValueError, match="integer-array assignment"):
            aset.isin(x, y, kind="hash")
    agree(lib, found, expected)
    assert {result.device for result in found} == {device}
    assert kinds == ["compare", "search"]


@pytest.mark.parametrize("count", [46_342, 65_538])  # the sum would be negative, or small
def test_a_join_whose_count_of_pairs_would_wrap(lib, count):
    zeros = lib.array(np.zeros(count), "int8")
    with counting.as_on_a_device(), pytest.raises(MemoryError, match=f"{count**2:,} pairs"):
        aset.join(zeros, zeros)


def test_a_sharded_join_whose_count_of_pairs_would_wrap(lib):
    sharding = jax.sharding.NamedSharding(jax.make_mesh((2,), ("a",)), jax.P("a"))
    zeros = jax.device_put(np.zeros(65_536, "int8"), sharding)
    with pytest.raises(MemoryError, match="4,294,967,296 pairs"):
        aset.join(zeros, zeros)


def test_the_first_pairs_of_a_join_whose_count_would_wrap(lib):
    zeros = lib.array(np.zeros(65_536), "int8")
    left, right = jax.jit(partial(aset.join, size=65_538))(zeros, zeros)
    assert (left[-3:].tolist(), right[-3:].tolist()) == ([0, 1, 1], [65_535, 0, 1])


@pytest.mark.parametrize(
    "call",
    [
        aset.nunique,
        aset.duplicated,
        partial(aset.unique_counts, size=2),
        partial(aset.unique_consecutive, return_counts=True, size=2),
        lambda x: aset.isin(x[0], x),
        lambda x: aset.isin(x, x[0], kind="sort"),
        lambda x: aset.isin(x[:, :2], x, batch_dims=1, kind="search"),
        lambda x: aset.setdiff1d(x, x[0], size=2),
        lambda x: aset.join(x, x[0], size=2),
    ],
)
def test_more_elements_than_32_bits_can_count_are_refused(lib, call):
    with pytest.raises(OverflowError, match="64-bit types"):
        jax.eval_shape(call, jax.ShapeDtypeStruct((2**16, 2**15 + 1), "int8"))


def test_so_many_elements_may_be_located_among_few(lib):
    many = jax.ShapeDtypeStruct((2**16, 2**15 + 1), "int8")
    assert jax.eval_shape(lambda x: aset.index_of(x, x[0]), many).shape == many.shape
