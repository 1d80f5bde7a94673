"""Inside jit, vmap and torch.compile, and on tensors without values."""

import collections

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle, values
from tests.support.tracing import X, Y, agree, everything


def transforms(lib):
    if lib.name.startswith("jax"):
        return lib.jax.jit, lambda function: lib.jax.jit(lib.jax.vmap(function))
    lib.torch.compiler.reset()
    return lambda f: lib.torch.compile(f, fullgraph=True, backend="aot_eager"), lib.torch.vmap


TRACERS = pytest.mark.backends("jax32", "jax64", "jax-cuda", "torch", "torch-cuda")
JAX = pytest.mark.backends("jax32", "jax64", "jax-cuda")
TORCH = pytest.mark.backends("torch", "torch-cuda")


def check_compiled_and_mapped(lib, function):
    compile, vmap = transforms(lib)
    x, y = lib.array(X, "float32"), lib.array(Y, "float32")
    compiled, mapped = compile(function), vmap(function)(x, y)
    for row in range(2):
        expected = function(x[row], y[row])
        agree(lib, compiled(x[row], y[row]), expected)
        agree(lib, [result[row] for result in mapped], expected)


@TRACERS
def test_compiled_and_mapped(lib):
    check_compiled_and_mapped(lib, everything)


@TRACERS
def test_a_captured_set(lib):
    compile, _ = transforms(lib)
    members, host = lib.array(range(0, 200, 2)), np.arange(0, 200, 2)
    lookups = [aset.Lookup(members), aset.Lookup(host), aset.Lookup([4.0, 0.5])]

    def ask(x):
        sets = [
            aset.isin(x, members),
            aset.isin(x, host),
            aset.isin(x, {4}),
            aset.isin(x, range(4, 5)),
        ]
        return [
            *sets,
            *(lookup.contains(x) for lookup in lookups),
            aset.isin(members, members)[:2] & sets[0],
        ]

    for function in (compile(ask), ask):  # nothing built under the tracer may leak
        for found in function(lib.array([4, 5])):
            lib.check_flags(found, [True, False])


@TRACERS
def test_what_a_tracer_cannot_do(lib):
    _, vmap = transforms(lib)
    for function, message in [
        (aset.unique, "pass size="),
        (lambda x: aset.setdiff1d(x, x), "pass size="),
        (lambda x: aset.index_of(x, x, missing="raise"), "pass an integer"),
        (lambda x: aset.isin(x, x, kind="hash"), "integer-array assignment"),
        (lambda x: aset.union1d(x, x * 0.5, size=1), "a tracer cannot check"),
    ]:
        with pytest.raises(ValueError, match=message):
            vmap(function)(lib.array([[1, 2]]))


@JAX
@pytest.mark.parametrize("of", ["uint32", "float16", "bfloat16", "float32", "float64", "complex64"])
def test_mixed_dtypes_are_exact_under_jit(lib, of):
    of = of if of in lib.dtypes else "int32"
    pools = {dtype: values.pool(dtype) for dtype in lib.dtypes}
    large = pools[of] * 20
    arrays = {dtype: lib.array(pool, dtype) for dtype, pool in pools.items()}
    ask = lib.jax.jit(lambda x, sets: {d: aset.isin(x, s, equal_nan=True) for d, s in sets.items()})
    for dtype, found in ask(lib.array(large, of), arrays).items():
        assert lib.fetch(found).tolist() == oracle.isin(large, pools[dtype], True), dtype


@JAX
def test_weak_types_do_not_wrap(lib):
    lib.check_flags(lib.jax.jit(aset.isin)(lib.array([44], "int8"), 300), [False])


@JAX
def test_jitted_memory_is_linear(lib):
    x = lib.array(range(100_000), "int32")
    planned = lib.jax.jit(aset.isin).lower(x, x).compile().memory_analysis()
    assert planned.temp_size_in_bytes < 16 * 2**20


@JAX
def test_inside_grad(lib):
    gradient = lib.jax.grad(lambda x: (x * aset.isin(x, [2.0])).sum())(lib.array([1, 2], "float32"))
    lib.check(gradient, [0, 1], "float32")


@TORCH
def test_meta_tensors_and_tensors_that_require_grad(lib):
    x, y = lib.array(X[0], "float32"), lib.array(Y[0], "float32")
    expected = everything(x, y)
    for found, wanted in zip(everything(x.to("meta"), y.to("meta")), expected, strict=True):
        assert (found.device.type, found.dtype, found.shape) == ("meta", wanted.dtype, wanted.shape)
    agree(lib, everything(x.requires_grad_(), y.requires_grad_()), expected)


@TORCH
def test_out_and_changing_scalars_under_compile(lib):
    compile, _ = transforms(lib)
    ask, out = compile(lambda x, n, out: aset.isin(x, n, out=out)), lib.array([0, 0], "bool")
    for token in (4, 5, 2**40):
        ask(lib.array([4, 5], "int32"), token, out)
        lib.check_flags(out, [token == 4, token == 5])


@TORCH
def test_plain_data_crosses_into_a_compiled_graph(lib):
    compile, _ = transforms(lib)
    held = [[4, None, 2**70], (4,), {4}, range(5), collections.deque([4])]
    ask = compile(lambda x: [aset.isin(x, data) for data in held])
    for flags in ask(lib.array([4, 5])):
        lib.check_flags(flags, [True, False])


@pytest.mark.backends("torch")
def test_inductor_with_changing_shapes(lib):
    def ask(x, y):
        return aset.isin(x, y), aset.index_of(x, y), *aset.unique_counts(x, size=6), aset.any_nan(x)

    compiled = lib.torch.compile(ask, fullgraph=True, dynamic=True)
    for length in (8, 7):
        x, y = lib.array(X[0][:length], "float32"), lib.array(Y[0][: 11 + length], "float32")
        agree(lib, compiled(x, y), ask(x, y))


def jobs(x, y):
    return [
        aset.remap(x, y, y * 2, default=x),
        aset.remap(x, {3: 1, 4: 2}, default=-1),
        aset.remap(x, aset.Lookup(y), y, default=0),
        *aset.join(x, y, how="outer", size=30),
        aset.nearest(x, y, atol=1),
        aset.issubset(x, y),
        aset.isdisjoint(x, [4], assume_sorted=True),
        aset.index_of(x, y[3:], assume_sorted=True),
        aset.intersect_many([x, y, [0, 2, 3]], size=3, sorted=False),
        aset.union_many([x, y[:3], x], size=9, sorted=False),
        *aset.unique_consecutive(x, return_inverse=True, return_counts=True, size=9),
        aset.duplicated(x.reshape(2, -1), batch_dims=1),
    ]


@TRACERS
def test_remap_join_and_their_relatives_compiled_and_mapped(lib):
    check_compiled_and_mapped(lib, jobs)


@TRACERS
def test_what_a_tracer_cannot_do_in_remap_join_and_their_relatives(lib):
    for function, message in [
        (lambda x: aset.remap(x, x, x), "pass default="),
        (lambda x: aset.join(x, x), "pass size="),
        (aset.unique_consecutive, "pass size="),
        (lambda x: aset.nearest(x, x, missing="raise"), "pass an integer"),
    ]:
        with pytest.raises(ValueError, match=message):
            transforms(lib)[1](function)(lib.array([[1, 2]]))
