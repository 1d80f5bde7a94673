"""JAX arrays that are split over four CPU devices, which conftest.py asks for."""

import contextlib

import numpy as np
import pytest

import arrayset as aset
from tests.support.tracing import agree, everything, pairs, queries
from tests.support.values import NAN

pytestmark = pytest.mark.backends("jax32")

GRID = np.where(np.arange(96) % 7, np.arange(96) % 50, NAN).astype("float32").reshape(8, 12)
MEMBERS = np.array([NAN, *range(0, 80, 2)], "float32")


def split(lib, array, *spec, axes="Explicit"):
    sharding = lib.jax.sharding
    mesh = lib.jax.make_mesh((2, 2), ("a", "b"), axis_types=(sharding.AxisType[axes],) * 2)
    return lib.jax.device_put(array, sharding.NamedSharding(mesh, sharding.PartitionSpec(*spec)))


def elementwise(x, y):
    return [aset.isin(x, y), aset.isin(x, [3, 4]), aset.Lookup(y).index_of(x), aset.isnan(x)]


@pytest.mark.parametrize("in_mesh", [False, True])
@pytest.mark.parametrize(
    ("axes", "spec"), [("Explicit", ("a", "b")), ("Explicit", (None, ("a", "b"))), ("Auto", ("a",))]
)
def test_results_are_sharded_alike_and_nothing_is_gathered(lib, axes, spec, in_mesh):
    x, expected = split(lib, GRID, *spec, axes=axes), elementwise(lib.send(GRID), MEMBERS)
    with lib.jax.set_mesh(x.sharding.mesh) if in_mesh else contextlib.nullcontext():
        y = lib.send(MEMBERS)
        compiled = lib.jax.jit(elementwise).lower(x, y).compile()
        found = compiled(x, y)
    agree(lib, found, expected)
    assert all(result.sharding.is_equivalent_to(x.sharding, 2) for result in found)
    assert not [word for word in ("all-gather", "all-to-all") if word in compiled.as_text()]


@pytest.mark.parametrize("axes", ["Explicit", "Auto"])
def test_outside_jit(lib, axes):
    x = split(lib, GRID, "a", "b", axes=axes)
    found = elementwise(x, lib.jax.device_put(MEMBERS, lib.jax.devices()[1]))
    agree(lib, found, elementwise(lib.send(GRID), MEMBERS))
    assert all(result.sharding.is_equivalent_to(x.sharding, 2) for result in found)
    np.testing.assert_array_equal(aset.unique(x), np.unique(GRID))
    with pytest.raises(KeyError, match="not in keys: nan, 1"):
        aset.index_of(x, [2], missing="raise")


@pytest.mark.parametrize("forced", ["table", "hash"])
@pytest.mark.parametrize("axes", ["Explicit", "Auto"])
def test_kinds_that_assign_gather_on_the_host(lib, axes, forced):
    x, y = (split(lib, np.array(x, "int32"), "a", axes=axes) for x in ([3, 1, 2, 3], [3, 9]))
    for members in (y, [3, 9]):
        assert aset.isin(x, members, kind=forced).tolist() == [True, False, False, True]
        assert aset.explain(x, members, kind=forced).kind == forced


def test_empty_results_outside_jit(lib):
    def ask(x):
        found = aset.intersect1d(x, [100], return_indices=True)
        return [*found, aset.setdiff1d(x, x), aset.setxor1d(x, x), aset.unique(x, size=0)]

    x = np.array([3, 1, 2, 3], "int32")
    agree(lib, ask(split(lib, x, "a")), ask(lib.send(x)))


def test_a_growing_lookup(lib):
    seen = aset.GrowingLookup()
    first, second = (split(lib, np.array(x, "int32"), "a") for x in ([3, 3], [1, 3]))
    added = [seen.add(x).tolist() for x in (first, second, second)]
    assert added == [[True, False], [True, False], [False, False]]
    assert seen.index_of(second).tolist() == [1, 0]


def test_a_captured_array_on_the_host_can_be_read_inside_jit(lib):
    x = split(lib, np.array([3, 1, 2, 3], "int32"), "a")

    def ask():
        return aset.unique(x), aset.index_of(x, x, missing="raise"), aset.isin(x, [3], kind="hash")

    found = [result.tolist() for result in lib.jax.jit(ask)()]
    assert found == [[1, 2, 3], [0, 1, 2, 0], [True, False, False, True]]


def test_rows_and_batches_stay_on_their_devices(lib):
    def ask(x):
        return [
            aset.index_of(x, GRID[2:5], axis=0, equal_nan=True),
            aset.isin(x, x + 1, batch_dims=1),
        ]

    x = split(lib, GRID, "a")
    compiled = lib.jax.jit(ask).lower(x).compile()
    agree(lib, compiled(x), ask(lib.send(GRID)))
    assert all(result.sharding.spec[0] == "a" for result in compiled(x))
    assert "all-gather" not in compiled.as_text()


def test_what_sorts_the_elements_gathers_them(lib):
    x, y = GRID[0, :8], MEMBERS[:20]
    found = lib.jax.jit(everything)(split(lib, x, "a"), split(lib, y, "b"))
    agree(lib, found, everything(lib.send(x), lib.send(y)))
    x, y = pairs(8).astype("float32"), pairs(20).astype("float32")
    found = lib.jax.jit(queries)(split(lib, x, "a"), split(lib, y, "b"))
    agree(lib, found, queries(lib.send(x), lib.send(y)))


def test_inside_vmap_and_shard_map(lib):
    x, expected = split(lib, GRID, None, "b"), [aset.isin(lib.send(GRID), MEMBERS)]

    def ask(x):
        return aset.isin(x, MEMBERS)

    spec = x.sharding.spec
    with lib.jax.set_mesh(x.sharding.mesh):
        for function in (lib.jax.vmap(ask), lib.jax.shard_map(ask, in_specs=spec, out_specs=spec)):
            agree(lib, [lib.jax.jit(function)(x)], expected)
