"""Compilers that rewrite arithmetic must leave every conversion exact."""

import re
from itertools import permutations

import numpy as np
import pytest

import arrayset as aset
from arrayset._backends import NUMPY, backend_of
from arrayset._dtypes import Number
from arrayset._keys import floats, numbers
from tests.support import oracle, values
from tests.support.checks import F, T
from tests.support.matrix import DTYPES

TORCH = pytest.mark.backends("torch", "torch-cuda")
LENGTH = 96


def notable(dtype):
    """The dtype's pool, repeated to one length for all, so that a compiler can share loops."""
    return (values.pool(dtype) * LENGTH)[:LENGTH]


@TORCH
@pytest.mark.filterwarnings("ignore:Torchinductor does not support code generation for complex")
def test_every_pair_of_dtypes_converts_exactly_under_inductor(lib):
    # Whole calls for all pairs would take many minutes to compile, so one graph holds just this.
    from torch import _inductor
    from torch.fx.experimental.proxy_tensor import make_fx

    pairs = list(permutations(DTYPES, 2))

    def convert_all(*arrays):
        b = backend_of({"x": arrays[0]})
        by_dtype = dict(zip(DTYPES, arrays, strict=True))
        everywhere = b.full((LENGTH,), True, Number.bool)
        outputs = []
        for old, new in pairs:
            converted, exact = numbers.convert(b, by_dtype[old], Number[old], Number[new])
            outputs += [converted, everywhere if exact is None else exact]
        return tuple(outputs)

    arrays = [lib.array(notable(dtype), dtype) for dtype in DTYPES]
    results = _inductor.compile(make_fx(convert_all)(*arrays), arrays)(*arrays)
    for (old, new), converted, exact in zip(pairs, results[::2], results[1::2], strict=True):
        before, after = oracle.comparable(notable(old)), oracle.comparable(converted.tolist())
        kept = exact.tolist()
        fits = oracle.isin(notable(old), values.pool(new), equal_nan=True)
        for value, result, is_kept, must_be_kept in zip(before, after, kept, fits, strict=True):
            assert result == value if is_kept else not must_be_kept, (old, new, value)


@TORCH
def test_calls_that_narrow_under_inductor(lib):
    pairs = [("float16", "float32"), ("float16", "int32"), ("float32", "float64")]

    def ask(arrays):
        return [aset.isin(arrays[narrow], arrays[wide]) for narrow, wide in pairs]

    given = {
        "float16": [float(np.float16(0.1)), 1, 2048],
        "float32": [float(np.float32(0.1)), 1, 2049],
        "float64": [0.1, 1, 2049],
        "int32": [0, 1, 2049],
    }
    lib.torch.compiler.reset()
    arrays = {dtype: lib.array(items, dtype) for dtype, items in given.items()}
    results = lib.torch.compile(ask, fullgraph=True)(arrays)
    assert [found.tolist() for found in results] == [[F, T, F], [F, T, F], [F, T, T]]


@pytest.mark.backends("jax64")
@pytest.mark.parametrize("wide", ["int32", "float32", "float64", "complex128"])
def test_a_jitted_call_never_widens_what_it_has_narrowed(lib, wide):
    # XLA's GPU compiler would remove both casts.
    shapes = [lib.jax.ShapeDtypeStruct((n,), dtype) for n, dtype in ((9, "float16"), (3, wide))]
    program = lib.jax.jit(aset.isin).lower(*shapes).as_text()
    assert "-> tensor<3xf16>" in program
    assert not re.search(r"stablehlo.convert .*\(tensor<3xf16>\)", program)


@pytest.mark.parametrize(
    ("source", "target"), [("float32", "float16"), ("float64", "float16"), ("float64", "float32")]
)
def test_the_bits_say_what_a_cast_down_and_back_would(source, target):
    narrow = np.finfo(target)
    exponents = np.arange(narrow.minexp - narrow.nmant - 2, narrow.maxexp + 2)
    fractions = [1, *(1 + 2.0**-bit for bit in range(1, 53)), 2 - 2.0**-narrow.nmant]
    grid = np.ldexp(np.array(fractions)[:, None], exponents).ravel()
    x = np.concatenate([grid, -grid, values.pool(source)]).astype(source)
    with np.errstate(all="ignore"):
        expected = (x.astype(target) == x) | np.isnan(x)
    assert (floats.is_held_by(NUMPY, x, Number[source], Number[target]) == expected).all()
