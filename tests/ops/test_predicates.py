import cmath
from decimal import Decimal

import numpy as np
import pytest

import arrayset as aset
from tests.support import values
from tests.support.values import INF, NAN

ORACLES = {
    aset.isnan: cmath.isnan,
    aset.isinf: cmath.isinf,
    aset.isfinite: cmath.isfinite,
    aset.isposinf: lambda value: value == INF,
    aset.isneginf: lambda value: value == -INF,
}


def test_every_dtype(lib, dtype):
    pool = values.pool(dtype) + ([complex(INF, NAN)] if "complex" in dtype else [])
    x = lib.array([pool, pool], dtype)
    for function, expected in ORACLES.items():
        if "complex" in dtype and function in (aset.isposinf, aset.isneginf):
            with pytest.raises(TypeError, match="ambiguous"):
                function(x)
            continue
        lib.check_flags(function(x), [list(map(expected, pool))] * 2)
        lib.check_flags(function(lib.array(pool[-1], dtype)), expected(pool[-1]))
    for part in (pool, pool[:2], [], [v for v in pool if v == v]):
        lib.check_flags(aset.any_nan(lib.array(part, dtype)), any(map(cmath.isnan, part)))
        lib.check_flags(aset.all_finite(lib.array(part, dtype)), all(map(cmath.isfinite, part)))


@pytest.mark.needs("mutable", "float32")
def test_out(lib):
    out = lib.array([True, False], "bool")
    assert aset.isnan(lib.array([1, NAN], "float32"), out) is out
    lib.check_flags(out, [False, True])


@pytest.mark.parametrize("of", ["float16", ">f2", ">f4", "float64", "longdouble"])
@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, lambda x: x[::-1, ::2]])
def test_large_input_of_any_layout(of, layout):
    x = layout(np.zeros((1500, 1000), of))
    assert aset.all_finite(x)
    assert not aset.any_nan(x)
    x[-1, -2], x[700, 3] = NAN, -INF
    assert aset.any_nan(x)
    assert not aset.all_finite(x)
    assert np.argwhere(aset.isnan(x)).tolist() == [[1499, x.shape[1] - 2]]
    assert np.argwhere(aset.isneginf(x, np.ones(x.shape, bool))).tolist() == [[700, 3]]


@pytest.mark.parametrize("of", ["f4", "f8", ">f8"])
@pytest.mark.parametrize("step", [2, 3, -1])
@pytest.mark.parametrize("function", ORACLES)
def test_a_strided_out(function, step, of):
    x = np.random.default_rng(0).choice([1, NAN, INF, -INF], 1000).astype(of)
    out = np.ones(1000 * abs(step), bool)[::step]
    assert function(x, out=out).tolist() == list(map(ORACLES[function], x.tolist()))


def test_out_in_a_tuple():
    out = np.zeros(2, bool)
    assert aset.isnan([NAN, 1], out=(out,)) is out
    assert out.tolist() == [True, False]


def test_objects():
    x = np.array([2.5, NAN, 10**400, Decimal("-Infinity"), Decimal("sNaN"), None], dtype=object)
    assert aset.isnan(x).tolist() == [False, True, False, False, True, False]
    assert aset.isneginf(x).tolist() == [False, False, False, True, False, False]
    assert aset.isfinite(x).tolist() == [True, False, True, False, False, False]
    assert aset.isnan(2**70).shape == ()
    assert not aset.isnan(2**70)


def test_times():
    x = np.array(["2020-01-01", "NaT"], "M8[D]")
    assert aset.isnan(x).tolist() == [False, True]
    assert aset.isfinite(x).tolist() == [True, False]
    assert aset.isposinf(x).tolist() == aset.isinf(x).tolist() == [False, False]
    assert aset.any_nan(x)


@pytest.mark.parametrize("function", [*ORACLES, aset.any_nan, aset.all_finite])
@pytest.mark.parametrize("text", ["nan", [b"a"], np.array(["a"], "T"), [1.0, "a"]], ids=repr)
def test_strings_are_refused(function, text):
    with pytest.raises(TypeError, match="needs numbers"):
        function(text)


def test_masked_entries_do_not_count():
    x = np.ma.array([NAN, 1.0], mask=[True, False])
    assert aset.isnan(x).tolist() == [None, False]
    assert not aset.any_nan(x)
    assert aset.all_finite(x)


def test_is_array(lib):
    assert aset.is_array(lib.array([1]))
    assert not any(map(aset.is_array, [[1], 1, None, "a", type(lib.array([1]))]))
