"""A graph gives the answers of a Lookup's keys, and never sorts them."""

import re

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle, values
from tests.support.values import NAN

ONE_OF_EACH = pytest.mark.backends("jax32", "torch")
TORCH = pytest.mark.backends("torch")
KEYS = 300  # more than are compared directly, and than any other operand has
ELEMENTS = 40


def traced(lib, function, *arrays):
    """Return the results of the function's graph, and the lengths of all that it sorts."""
    if lib.name.startswith("jax"):
        lowered = lib.jax.jit(function).lower(*arrays)
        text = lowered.as_text()
        sorts = re.findall(r'"stablehlo\.sort"\(.*?\}\) : \(tensor<(\d+)x', text, re.DOTALL)
        assert len(sorts) == text.count("stablehlo.sort")
        return lowered.compile()(*arrays), [int(length) for length in sorts]
    from torch.fx.experimental.proxy_tensor import make_fx

    graph = make_fx(lambda *tensors: function(*tensors))(*arrays)
    return graph(*arrays), sorted_lengths(graph)


def sorted_lengths(graph):
    sorts = [node for node in graph.graph.nodes if re.search(r"\b(arg)?sort\b", str(node.target))]
    return [node.args[0].meta["val"].numel() for node in sorts]


def flat(results):
    if isinstance(results, (tuple, list)):
        return [array for result in results for array in flat(result)]
    return [results]


def check_alike(lib, found, expected):
    for number, (result, wanted) in enumerate(zip(flat(found), flat(expected), strict=True)):
        assert result.dtype == wanted.dtype, number
        np.testing.assert_array_equal(lib.fetch(result), lib.fetch(wanted), err_msg=str(number))


def drawn(*shape, high=90):
    pool = [NAN, NAN, NAN, -0.0, 1e-40, *range(-5, high)]
    return np.random.default_rng(shape).choice(pool, shape).astype("float32")


def queries(x, keys, options):
    return [
        aset.isin(x, keys, **options),
        aset.isin(x, keys, kind="search", invert=True, **options),
        aset.index_of(x, keys, missing=7, **options),
        aset.issubset(x, keys, **options),
        aset.isdisjoint(x, keys, **options),
        aset.join(x, keys, size=90, **options),
    ]


def the_rest(x, keys, options):
    union_options = {name: value for name, value in options.items() if name == "axis"}
    return [
        aset.remap(x, keys, np.arange(KEYS, dtype="int32"), default=-1, **options),
        aset.isin(keys, x, **options),
        aset.isdisjoint(keys, x, **options),
        aset.join(x, keys, how="outer", size=500, **options),
        aset.join(keys, x, how="outer", size=500, **options),
        aset.intersect1d(x, keys, return_indices=True, size=30, **options),
        aset.intersect1d(keys, x, return_indices=True, size=50, **options),
        aset.setdiff1d(keys, x, sorted=False, size=KEYS, **options),
        aset.setdiff1d(keys, x, assume_unique=True, size=KEYS, **options),
        aset.setxor1d(x, keys, size=KEYS, **options),
        aset.union1d(keys, x, size=KEYS, **union_options),
        aset.union_many([x, keys, keys], sorted=False, size=KEYS, **union_options),
        aset.intersect_many([keys, x, keys], size=30, **options),
    ]


@TORCH
@pytest.mark.parametrize(("held", "equal_nan"), [("values", False), ("host values", True)])
def test_no_function_sorts_the_keys(lib, held, equal_nan):
    check_no_function_sorts(lib, held, equal_nan)


@pytest.mark.backends("jax32")
def test_no_function_sorts_rows(lib):
    check_no_function_sorts(lib, "rows", equal_nan=False)


def check_no_function_sorts(lib, held, equal_nan):
    row, axis, high = ((2,), 0, 4) if held == "rows" else ((), None, 90)
    options = {"equal_nan": equal_nan, "axis": axis}
    x, keys = lib.send(drawn(ELEMENTS, *row, high=high + 3)), drawn(KEYS, *row, high=high)
    lookup = aset.Lookup(keys if held == "host values" else lib.send(keys), **options)

    found, sorts = traced(lib, lambda x: queries(x, lookup, {}), x)
    check_alike(lib, found, queries(x, keys, options))
    assert sorts == []
    found, sorts = traced(lib, lambda x: the_rest(x, lookup, {}), x)
    check_alike(lib, found, the_rest(x, keys, options))
    assert max(sorts) < KEYS


@ONE_OF_EACH
def test_nearest_does_not_sort_the_keys(lib):
    x, keys = lib.send(drawn(ELEMENTS)) + 0.25, drawn(KEYS)
    masked = np.ma.masked_less(np.arange(KEYS, dtype="int16") % 50, 9)
    held = [lib.send(keys), keys, masked]
    lookups = [aset.Lookup(data) for data in held]

    def ask(x, sets):
        return [(aset.nearest(x, s), aset.nearest(x, s, direction="backward")) for s in sets]

    found, sorts = traced(lib, lambda x: ask(x, lookups), x)
    check_alike(lib, found, ask(x, held))
    assert sorts == []


@ONE_OF_EACH
def test_columns_and_batches(lib):
    def with_codes(x):
        return aset.columns(x[:, 0], (x[:, 1] > 1) * 3)

    x, keys = lib.send(drawn(ELEMENTS, 2, high=7)), lib.send(drawn(KEYS, 2, high=4))
    of_columns, of_values = aset.Lookup(with_codes(keys)), aset.Lookup(keys.reshape(4, -1))

    def ask(x, of_columns, of_values):
        return [
            aset.index_of(with_codes(x), of_columns),
            aset.union1d(of_columns, of_columns, size=50),
            aset.index_of(x.reshape(4, -1), of_values, batch_dims=1),
        ]

    found, sorts = traced(lib, lambda x: ask(x, of_columns, of_values), x)
    check_alike(lib, found, ask(x, with_codes(keys), keys.reshape(4, -1)))
    assert sorts == []


@pytest.mark.backends("jax64", "torch")
@pytest.mark.parametrize("of", ["bool", "uint32", "bfloat16", "complex64"])
def test_any_dtype_of_query_is_exact(lib, of):
    keys = values.pool(of) * 9
    lookups = [aset.Lookup(lib.array(keys, of), equal_nan=True)]
    if of != "bfloat16":
        lookups.append(aset.Lookup(np.array(keys, of), equal_nan=True))
    asked = ["int8", "uint64", "float16", "float64"]

    def ask(*arrays):
        return [[lookup.index_of(x) for lookup in lookups] for x in arrays]

    found, sorts = traced(lib, ask, *(lib.array(values.pool(name), name) for name in asked))
    assert sorts == []
    for name, results in zip(asked, found, strict=True):
        for result in results:
            lib.check_indices(result, oracle.index_of(values.pool(name), keys, True))


@ONE_OF_EACH
def test_plain_keys_mean_what_they_mean_outside_a_graph(lib):
    tenths = aset.Lookup([number / 10 for number in range(KEYS)])
    text = aset.Lookup([str(number) for number in range(KEYS)])
    masked = aset.Lookup(np.ma.masked_equal(np.arange(KEYS), 2))

    def ask(x):
        return [lookup.index_of(x) for lookup in (tenths, text, masked)]

    found, sorts = traced(lib, ask, lib.array([0.3, 2, 3], "float32"))
    assert sorts == []
    for result, expected in zip(found, ([3, 20, 30], [-1, -1, -1], [-1, -1, 3]), strict=True):
        lib.check_indices(result, expected)


@ONE_OF_EACH
def test_under_vmap(lib):
    x, keys = lib.send(drawn(3, ELEMENTS)), lib.send(drawn(KEYS))
    lookup = aset.Lookup(keys)
    vmap = lib.jax.vmap if lib.name.startswith("jax") else lib.torch.vmap
    found, sorts = traced(lib, vmap(lookup.index_of), x)
    check_alike(lib, found, aset.index_of(x, keys))
    assert sorts == []
    check_alike(lib, vmap(lookup.index_of, 1)(x), aset.index_of(x.T, keys))


@ONE_OF_EACH
def test_a_few_rows_are_compared_with_many(lib):
    x, history = lib.send(drawn(3, 2, 2, high=0)), lib.send(drawn(3, KEYS, 2, high=0))

    def ask(x, history):
        return [
            aset.index_of(x, history, axis=1, batch_dims=1),
            aset.isin(history, x, axis=1, batch_dims=1),
            aset.isin(x, history, batch_dims=1),
            aset.index_of(x[0], history[0], axis=0),
        ]

    found, sorts = traced(lib, ask, x, history)
    check_alike(lib, found, ask(x, history))
    assert sorts == []


def compiled_with_record(lib, function, **options):
    """Return the compiled function, and a list that gets each of its graphs."""
    from functorch.compile import make_boxed_func
    from torch._dynamo.backends.common import aot_autograd

    graphs = []

    def record(graph, examples):
        graphs.append(graph)
        return make_boxed_func(graph)

    lib.torch.compiler.reset()
    backend = aot_autograd(fw_compiler=record)
    return lib.torch.compile(function, backend=backend, fullgraph=True, **options), graphs


@TORCH
@pytest.mark.parametrize("dynamic", [False, True])
def test_one_compiled_graph_serves_every_lookup_of_tensors(lib, dynamic):
    compiled, graphs = compiled_with_record(lib, lambda x, L: queries(x, L, {}), dynamic=dynamic)
    x = lib.send(drawn(ELEMENTS))
    for extra in range(3):
        keys = lib.send(drawn(KEYS + extra * dynamic, high=50 + extra))
        check_alike(lib, compiled(x, aset.Lookup(keys)), queries(x, keys, {}))
    (graph,) = graphs
    assert sorted_lengths(graph) == []


@TORCH
@pytest.mark.parametrize("held", ["array", "list", "columns"])
def test_one_compiled_graph_serves_every_lookup_of_numpy_numbers(lib, held):
    def as_keys(array):
        return aset.columns(array, array % 2) if held == "columns" else array

    compiled, graphs = compiled_with_record(lib, lambda x, lookup: lookup.index_of(as_keys(x)))
    x = lib.array([20, 1000])
    with lib.torch.inference_mode():
        for first in range(10):  # torch allows eight graphs
            keys = np.arange(first, first + KEYS, dtype=np.ulonglong)[::-1]
            lookup = aset.Lookup(keys.tolist() if held == "list" else as_keys(keys))
            lib.check_indices(compiled(x, lookup), [KEYS - 21 + first, -1])
    (graph,) = graphs
    assert sorted_lengths(graph) == []


@TORCH
def test_keys_on_the_host_serve_a_graph_on_another_device(lib):
    lookup = aset.Lookup(np.arange(KEYS))
    compiled, _ = compiled_with_record(lib, lambda x: lookup.index_of(x))
    assert compiled(lib.array([1]).to("meta")).is_meta


@TORCH
def test_compiling_with_keys_on_the_host(lib):
    compiled, graphs = compiled_with_record(lib, lambda x, lookup: lookup.index_of(x))
    x = lib.array([0.3, 2, 1000], "float32")
    lib.check_indices(compiled(x, aset.Lookup(np.arange(KEYS))), [-1, 2, -1])
    lib.check_indices(compiled(x, aset.Lookup(np.arange(1, KEYS + 1))), [-1, 1, -1])
    lib.check_indices(compiled(x, aset.Lookup([n / 10 for n in range(KEYS)])), [3, 20, -1])
    assert [sorted_lengths(graph) for graph in graphs] == [[], []]


@TORCH
@pytest.mark.parametrize("strict", [False, True])
def test_exporting(lib, strict):
    keys = drawn(KEYS, 2, high=4)
    lookups = [aset.Lookup(lib.send(keys), axis=0), aset.Lookup(keys[:, 0])]

    class Model(lib.torch.nn.Module):
        def forward(self, x):
            return [lookup.index_of(x) for lookup in lookups]

    example, x = lib.send(drawn(ELEMENTS, 2)), lib.send(drawn(70, 2, high=7))
    lengths = [{0: lib.torch.export.Dim("n")}]
    program = lib.torch.export.export(Model(), (example,), dynamic_shapes=lengths, strict=strict)
    check_alike(lib, program.module()(x), Model()(x))
    assert sorted_lengths(program) == []
