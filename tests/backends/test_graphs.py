"""Graphs that serve every length, graphs recorded from real values, and JAX's strict modes."""

import contextlib

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle, values
from tests.support.tracing import X, Y, agree, everything, matches, pairs, queries

TORCH = pytest.mark.backends("torch")
LENGTHS = [(2, 3), (8, 20), (41, 2), (300, 40)]


def operands(lib, lengths):
    return [lib.array(pairs(length), "float32") for length in lengths]


@TORCH
def test_compiling_gives_one_graph_for_all_lengths(lib):
    graphs = []

    def backend(graph, examples):
        graphs.append(graph)
        return lib.torch._dynamo.lookup_backend("aot_eager")(graph, examples)

    lib.torch.compiler.reset()
    compiled = lib.torch.compile(queries, backend=backend, fullgraph=True, dynamic=True)
    for lengths in [(9, 5), *LENGTHS, (70_000, 3)]:
        x, y = operands(lib, lengths)
        for tensor in (x, y):
            lib.torch._dynamo.mark_static(tensor, 1)
        agree(lib, compiled(x, y), queries(x, y))
    assert len(graphs) == 1


@TORCH
@pytest.mark.parametrize("strict", [False, True])
def test_torch_exports_with_symbolic_lengths(lib, strict):
    class Queries(lib.torch.nn.Module):
        def forward(self, x, y):
            return queries(x, y)

    shapes = [{0: lib.torch.export.Dim(name)} for name in "nm"]
    examples = tuple(operands(lib, (9, 5)))
    program = lib.torch.export.export(Queries(), examples, dynamic_shapes=shapes, strict=strict)
    for lengths in [(1, 1), *LENGTHS]:
        x, y = operands(lib, lengths)
        agree(lib, program.module()(x, y), queries(x, y))


@TORCH
@pytest.mark.parametrize("options", [{}, {"pre_dispatch": True}, {"tracing_mode": "symbolic"}])
def test_make_fx_records_the_work_and_not_the_answer(lib, options):
    from torch.fx.experimental.proxy_tensor import make_fx

    graph = make_fx(lambda x: [aset.isin(x, [3]), aset.nunique(x)], **options)(lib.array([3, 4]))
    found, count = graph(lib.array([5, 5]))
    lib.check_flags(found, [False, False])
    lib.check_indices(count, 1)


@TORCH
def test_vmap_where_tensors_cannot_be_viewed(lib, monkeypatch):
    monkeypatch.setattr(lib.torch, "__version__", type(lib.torch.__version__)("2.12.0"))
    x, y = lib.array(X, "float32"), lib.array(Y, "float32")
    mapped = lib.torch.vmap(everything)(x, y)
    agree(lib, [result[0] for result in mapped], everything(x[0], y[0]))


@pytest.mark.backends("jax32", "jax64")
def test_jax_exports_with_symbolic_lengths(lib):
    export = lib.jax.export
    shapes = [lib.jax.ShapeDtypeStruct((n, 2), "float32") for n in export.symbolic_shape("n, m")]
    program = export.export(lib.jax.jit(queries))(*shapes)
    for lengths in [(1, 1), (41, 20)]:
        x, y = operands(lib, lengths)
        agree(lib, program.call(x, y), queries(x, y))


@pytest.mark.backends("jax32")
@pytest.mark.parametrize("how", ["on the host", "on a device", "jitted"])
def test_jax_strict_modes(lib, how, monkeypatch):
    x, y = operands(lib, (8, 20))
    expected, jax = queries(x, y), lib.jax
    if how == "on a device":
        from arrayset._backends import jax as adapter

        monkeypatch.setattr(adapter, "HostJaxBackend", adapter.JaxBackend)
    with contextlib.ExitStack() as modes:
        modes.enter_context(jax.numpy_rank_promotion("raise"))
        modes.enter_context(jax.numpy_dtype_promotion("strict"))
        modes.enter_context(jax.checking_leaks())
        modes.enter_context(jax.transfer_guard("disallow"))
        found = (jax.jit(queries) if how == "jitted" else queries)(x, y)
    agree(lib, found, expected)


@pytest.mark.backends("jax32")
def test_jitted_rows_and_batches_against_a_small_set_are_not_sorted(lib):
    def program(function, *shapes):
        arrays = [lib.jax.ShapeDtypeStruct(shape, "float32") for shape in shapes]
        return lib.jax.jit(function).lower(*arrays).as_text()

    rows = program(lambda x, y: aset.index_of(x, y, axis=0), (100_000, 3), (10, 3))
    batches = [
        program(lambda x, y: aset.isin(x, y, batch_dims=1), (50, own), (50, other))
        for own, other in ((2_000, 100), (200, 200))
    ]
    for text in (rows, *batches):
        assert "stablehlo.sort" not in text
        assert "stablehlo.gather" not in text


def run_static(paddle, function, *arrays, shapes=None):
    """Build a graph once; `arrays` are tuples of NumPy inputs for one run each."""
    paddle.enable_static()
    try:
        with paddle.static.program_guard(program := paddle.static.Program()):
            inputs = [
                paddle.static.data(f"x{i}", shapes or x.shape, x.dtype.name)
                for i, x in enumerate(arrays[0])
            ]
            results = function(*inputs)
        feeds = [{f"x{i}": x for i, x in enumerate(run)} for run in arrays]
        executor = paddle.static.Executor(paddle.CPUPlace())
        return [executor.run(program, feed=feed, fetch_list=results) for feed in feeds]
    finally:
        paddle.disable_static()


def same_as_numpy(found, expected):
    for position, (result, wanted) in enumerate(zip(found, expected, strict=True)):
        np.testing.assert_array_equal(result, wanted, err_msg=str(position), strict=True)


@pytest.mark.backends("paddle")
def test_a_paddle_static_graph_serves_all_lengths(lib):
    runs = [[pairs(length).astype("float32") for length in lengths] for lengths in LENGTHS]
    results = run_static(lib.paddle, matches, *runs, shapes=[None, 2])
    for found, run in zip(results, runs, strict=True):
        same_as_numpy(found, matches(*run))


@pytest.mark.backends("paddle")
def test_a_paddle_static_graph_is_exact(lib, dtype):
    # Static graphs are fed no bfloat16, so it is made inside.
    names = list(dict.fromkeys([dtype, "int64", "uint8", "float64"]))
    hosts = [np.array(values.pool(n), n.replace("bfloat16", "float32")) for n in names]
    pool = values.pool(dtype)

    def ask(*arrays):
        x, *others = (array.astype(name) for array, name in zip(arrays, names, strict=True))
        found = [aset.index_of(x, y, equal_nan=True) for y in (x, *others)]
        return [*found, aset.compat.paddle_isin(x, pool[::2]), aset.isnan(x), aset.isinf(x)]

    ((*positions, flags, nans, infinite),) = run_static(lib.paddle, ask, hosts)
    for found, name in zip(positions, names, strict=True):
        assert found.tolist() == oracle.index_of(pool, values.pool(name), True), name
    assert flags.tolist() == oracle.isin(pool, pool[::2])
    same_as_numpy([nans, infinite], [np.isnan(hosts[0]), np.isinf(hosts[0])])


@pytest.mark.backends("paddle")
@pytest.mark.parametrize("full_graph", [True, False])
def test_paddle_to_static(lib, full_graph):
    stop = lib.array([2**62 + 1, 7])
    lookup = aset.Lookup(stop)

    def ask(x):
        return aset.compat.paddle_isin(x, stop), aset.index_of(x, [7, 5]), lookup.contains(x)

    spec = [lib.paddle.static.InputSpec([None], "int64")] if full_graph else None
    static = lib.paddle.jit.to_static(ask, spec, full_graph=full_graph, backend=None)
    for tokens in ([2**62, 2**62 + 1], [5, 7, 7]):
        agree(lib, static(lib.array(tokens)), ask(lib.array(tokens)))


@pytest.mark.backends("mlx")
def test_mlx_compiled_and_mapped(lib):
    x, y = lib.array(X, "float32"), lib.array(Y, "float32")
    agree(lib, lib.mx.compile(everything)(x[0], y[0]), everything(x[0], y[0]))
    mapped = lib.mx.vmap(everything, (0, None))(x, y[0])
    for row in range(2):
        agree(lib, [result[row] for result in mapped], everything(x[row], y[0]))
    with pytest.raises(ValueError, match="a tracer does not allow; pass size="):
        lib.mx.compile(lambda x: aset.unique(x))(x)


@pytest.mark.backends("mlx")
@pytest.mark.parametrize("of", ["uint64", "bfloat16", "float32", "float64", "complex64"])
def test_mlx_compiled_is_exact(lib, of):
    pool, others = values.pool(of), ["bool", "int64", "float16", "float64"]

    def ask(x, sets):
        return [aset.isin(x, y, equal_nan=True) for y in (*sets, pool[1:2], pool[::2])]

    found = lib.mx.compile(ask)(
        lib.array(pool * 9, of), [lib.array(values.pool(d), d) for d in others]
    )
    for flags, members in zip(
        found, [*map(values.pool, others), pool[1:2], pool[::2]], strict=True
    ):
        assert flags.tolist() == oracle.isin(pool * 9, members, True)
