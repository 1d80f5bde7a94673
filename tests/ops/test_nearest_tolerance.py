"""The tolerance of nearest: for each element, with a unit, and where float64 is lacking."""

import datetime
from decimal import Decimal

import numpy as np
import pytest

import arrayset as aset
from tests.support.values import INF, NAN


def test_a_bound_for_each_element(lib):
    x, keys = lib.array([[3, 3], [8, 20]]), lib.array([10, 0])
    for atol in (lib.array([[3, 2], [2, 9]]), [[3.5, 2.9], [INF, NAN]]):
        lib.check_indices(aset.nearest(x, keys, atol=atol), [[1, -1], [0, -1]])
    lib.check_indices(aset.nearest(x, keys, atol=lib.array(2)), [[-1, -1], [0, -1]])
    found = aset.nearest(x, keys, atol=lib.array([[3, 2], [0, 5]]), rtol=0.5)
    lib.check_indices(found, [[1, -1], [0, 0]])


def test_bounds_are_exact_between_integers():
    x = np.array([2**63 - 1] * 3)
    atol = np.array([2**64 - 2, 2**64 - 1, 5], "uint64")
    assert aset.nearest(x, [-(2**63)], atol=atol).tolist() == [-1, 0, -1]
    assert aset.nearest([INF, INF], [0.0], atol=[INF, 1e308]).tolist() == [0, -1]
    assert aset.nearest([3, 3], [0], atol=[None, 3]).tolist() == [-1, 0]
    assert aset.nearest([3, 3], [0], atol=[Decimal("2.9"), Decimal("3.1")]).tolist() == [-1, 0]


def test_durations_for_each_element():
    x, keys = np.array([90] * 4, "M8[s]"), np.array([0], "M8[m]")
    for atol in (
        np.array([89_999, 90_000, "NaT", 2**62], "m8[ms]"),
        np.array([1, 2, "NaT", 2**62], "m8[m]"),
        [datetime.timedelta(0), datetime.timedelta(1), None, datetime.timedelta(9)],
    ):
        assert aset.nearest(x, keys, atol=atol).tolist() == [-1, 0, -1, 0]


@pytest.mark.parametrize("library", ["astropy.units", "pint"])
@pytest.mark.parametrize("lazy", [False, True])
def test_a_quantity(library, lazy):
    units = pytest.importorskip(library)
    units = units.get_application_registry() if library == "pint" else units
    x, keys = np.array([1.0, 4.0]), np.array([0.0]) * units.m
    x = pytest.importorskip("dask.array").from_array(x, 1) if lazy else x
    assert np.asarray(aset.nearest(x, keys, atol=2 * units.m)).tolist() == [0, -1]
    each = np.array([0.5, 4]) * units.m
    assert np.asarray(aset.nearest(x, keys, atol=each)).tolist() == [-1, 0]
    with pytest.raises(TypeError, match="atol has 'k"):
        aset.nearest(x, keys, atol=2 * units.km)
    with pytest.raises(TypeError, match="atol has a unit"):
        aset.nearest(x, [0.0], atol=2 * units.m)


@pytest.mark.parametrize(
    ("error", "message", "x", "atol"),
    [
        (ValueError, r"atol has shape \(3,\)", [1, 2], [1, 2, 3]),
        (ValueError, "negative", [1, 2], [1, -2]),
        (ValueError, "negative", [1, 2], np.array(NAN)),
        (TypeError, "real number", [1, 2], np.timedelta64(1, "s")),
        (TypeError, "a duration", np.array([1, 2], "m8[s]"), [1, 2]),
        (ValueError, "negative", np.array([1, 2], "m8[s]"), np.timedelta64(-1, "ms")),
    ],
)
def test_refusals(error, message, x, atol):
    with pytest.raises(error, match=message):
        aset.nearest(x, x, atol=atol)


@pytest.mark.backends("jax32")
def test_float32_alone_decides_as_float64_does(lib):
    jax = pytest.importorskip("jax")
    # Each element meets its own key, and many lie just where the bound is.
    whole = np.arange(1, 101)
    pairs = [
        (0, 0.1),
        (0, 0.7),
        (-1e-20, 1),
        (-1e-9, 1),
        (0, 1e-3),
        (5, 5),
        (1e-40, 0),
        (3e-44, 1e-44),
    ]
    pairs += [(key + gap, key) for key in (10, 100, 700, 2**20) for gap in whole]
    x, keys = np.array(pairs, "float32").T
    by = np.arange(len(x)), np.arange(len(x))
    tolerances = [{"atol": bound} for bound in (0.1, 0.7, 1, 0, 1e-41, abs(x.astype("f8")) / 10)]
    tolerances += [{"rtol": share} for share in (0.1, 0.29, 0.07)]
    tolerances += [{"atol": 0.5, "rtol": 0.05}]

    def ask(x, keys):
        return [aset.nearest(x, keys, by=by, **tolerance) for tolerance in tolerances]

    found = jax.jit(ask)(lib.array(x, "float32"), lib.array(keys, "float32"))
    assert int(found[0][0]) == -1
    for result, expected, tolerance in zip(found, ask(x, keys), tolerances, strict=True):
        assert result.tolist() == expected.tolist(), tolerance


@pytest.mark.backends("jax32", "jax64")
def test_subnormals_count_under_a_compiler_that_flushes_them(lib):
    jax = pytest.importorskip("jax")
    real = "float64" if "float64" in lib.dtypes else "float32"
    step = float(np.finfo(real).smallest_subnormal)
    x = lib.array([3 * step, 2 * step, step, 1, step], real)
    keys = lib.array([0, 3 * step, -step, 2, -1, 1], real)
    by = [0, 0, 0, 1, 2], [0, 0, 1, 1, 2, 2]
    ask = jax.jit(lambda x, keys: [aset.nearest(x, keys, by=by, atol=a) for a in (None, 0, step)])
    expected = [[1, 1, 0, 3, 5], [1, -1, -1, -1, -1], [1, 1, 0, -1, -1]]
    assert [found.tolist() for found in ask(x, keys)] == expected
