"""factorize, occurrence and take inside jit, vmap and torch.compile."""

import pytest

import arrayset as aset
from tests.support.tracing import X, agree
from tests.support.values import NAN

TRACERS = pytest.mark.backends("jax32", "jax64", "torch", "torch-cuda")


def compiled(lib, function):
    if lib.name.startswith("jax"):
        return lib.jax.jit(function)
    lib.torch.compiler.reset()
    return lib.torch.compile(function, fullgraph=True, backend="aot_eager")


def mapped(lib, function):
    return lib.jax.jit(lib.jax.vmap(function)) if "jax" in lib.name else lib.torch.vmap(function)


def after_match(x):
    codes, values = aset.factorize(x, first=[0, 7], size=9)
    counts = aset.occurrence(x)
    return [
        codes,
        values,
        counts,
        aset.take(values, codes),
        aset.take(counts, codes, fill=-7),
        *aset.factorize(counts, sorted=True, dtype="int8", size=3),
        *aset.take(aset.columns(x, counts), codes, fill=(0.5, 0)),
    ]


@TRACERS
def test_compiled_and_mapped(lib):
    x = lib.array(X, "float32")
    function, by_row = compiled(lib, after_match), mapped(lib, after_match)(x)
    for row in range(2):
        expected = after_match(x[row])
        agree(lib, function(x[row]), expected)
        agree(lib, [result[row] for result in by_row], expected)


@TRACERS
def test_positions_out_of_range_give_fill(lib):
    take = mapped(lib, lambda places: aset.take([5, 6], places, fill=0))
    lib.check_indices(take(lib.array([[1, 2, -2, -1]])), [[6, 0, 0, 0]])
    lib.check_indices(take(lib.array([[1, 2**32 - 1]], "uint32")), [[6, 0]])


@TRACERS
def test_codes_beyond_size_do_not_wrap(lib):
    number = mapped(lib, lambda x: aset.factorize(x, dtype="int8", size=5).codes)
    lib.check(number(lib.array([range(300)])), [[min(code, 127) for code in range(300)]], "int8")


@TRACERS
def test_what_a_tracer_cannot_do(lib):
    for function, error, message in [
        (aset.factorize, ValueError, "pass size="),
        (lambda x: aset.factorize(x, dtype="int8", size=128), OverflowError, "size=128"),
        (lambda x: aset.factorize(x * 0.5, dtype="uint8", size=2), OverflowError, "the code -1"),
        (lambda x: aset.take(x, x), ValueError, "pass fill="),
    ]:
        with pytest.raises(error, match=message):
            mapped(lib, function)(lib.array([[1, 0]]))


@pytest.mark.backends("jax32", "torch")
def test_gradients_reach_the_values(lib):
    places = lib.array([1, -1, 1, 0])
    grad = lib.jax.grad if "jax" in lib.name else lib.torch.func.grad
    gradient = grad(lambda weights: aset.take(weights, places, fill=0).sum())
    lib.check(gradient(lib.array([1, 2, NAN], "float32")), [1, 2, 0], "float32")
