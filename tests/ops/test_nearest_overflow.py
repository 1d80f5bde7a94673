"""Distances and tolerances beyond the largest float."""

import math

import pytest

import arrayset as aset


@pytest.mark.parametrize(("real", "vast"), [("float64", 2.0**1023), ("float32", 2.0**127)])
def test_a_vast_gap_is_held_to_its_bound(lib, real, vast):
    if real not in lib.dtypes:
        pytest.skip(f"{lib.name} has no {real}")
    x, keys = lib.array([vast, math.inf, 0], real), lib.array([-vast], real)
    for tolerance, expected in [
        ({"rtol": 1.9}, [-1, -1, 0]),
        ({"rtol": 2}, [0, -1, 0]),
        ({"rtol": 1e20}, [0, -1, 0]),
        ({"rtol": 0.75, "atol": 1.5 * vast}, [0, -1, 0]),
        ({"atol": 2 * int(vast)}, [0, -1, 0]),
        ({"atol": math.inf}, [0, 0, 0]),
    ]:
        lib.check_indices(aset.nearest(x, keys, **tolerance), expected)


def test_a_bound_that_overflows_too():
    assert aset.nearest([1e308], [-1e308], rtol=1.9).tolist() == [-1]
    assert aset.nearest([1e308], [-1e308], atol=19 * 10**307).tolist() == [-1]


def test_a_compiler_keeps_the_halves_apart():
    jax = pytest.importorskip("jax")
    x = jax.numpy.array([3e38], "float32")
    found = jax.jit(lambda x, keys: [aset.nearest(x, keys, rtol=r)[0] for r in (1.9, 2.1)])(x, -x)
    assert list(map(int, found)) == [-1, 0]
