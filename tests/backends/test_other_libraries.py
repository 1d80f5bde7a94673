"""Libraries outside the matrix give the right answer or one true refusal."""

import subprocess
import sys

import numpy as np
import pytest

import arrayset as aset
from arrayset import _backends
from arrayset._backends import versions
from tests.support import values
from tests.support.matrix import OUTSIDE

ELEMENTWISE = [
    lambda x, y: aset.isin(x, y),
    lambda x, y: aset.isin(x, [1, 2], invert=True),
    lambda x, y: aset.Lookup(y).contains(x),
    lambda x, y: aset.isnan(x),
    lambda x, y: aset.isposinf(x),
    lambda x, y: aset.all_finite(x),
]
SORTING = [
    lambda x, y: aset.isin(x, range(2, 50)),
    lambda x, y: aset.index_of(y, x, missing="raise"),
    lambda x, y: aset.unique(x),
    lambda x, y: aset.unique(x, size=3),
    lambda x, y: aset.duplicated(x),
    lambda x, y: aset.union1d(x, y),
    lambda x, y: aset.intersect1d(x, y, size=2),
]
# The module, and how an array crosses to it and back.
CROSSINGS = {
    "blosc2": ("blosc2", lambda m, x: m.asarray(x), lambda x: x[()]),
    "tensorflow": ("tensorflow", lambda m, x: m.constant(x), np.asarray),
    "ragged": ("ragged", lambda m, x: m.array(x), np.from_dlpack),
    "cubed": ("cubed", lambda m, x: m.asarray(x), lambda x: x.compute()),
    "sparse": ("sparse", lambda m, x: m.COO.from_numpy(x), lambda x: x.todense()),
}


@pytest.mark.parametrize("of", ["int64", "float32"])
@pytest.mark.parametrize("name", [name for name in OUTSIDE if name in CROSSINGS])
def test_the_answer_or_a_refusal(name, of):
    module, send, fetch = CROSSINGS[name]
    module = pytest.importorskip(module)
    hosts = np.array([3, 1, 2, 3, 0], of), np.array([1, 3], of)
    x, y = (send(module, host) for host in hosts)
    for call in ELEMENTWISE + SORTING:
        if call in SORTING and OUTSIDE[name].refuses:
            with pytest.raises(TypeError, match=rf"{name} lacks .*sort.*; pass its \.\w+\(\)"):
                call(x, y)
            continue
        found = call(x, y)
        assert type(found) is (np.ndarray if name == "tensorflow" else type(x))
        np.testing.assert_array_equal(fetch(found), call(*hosts), strict=True)


@pytest.mark.parametrize("of", ["float32", "float64"])
def test_a_lazy_array_stays_lazy_and_exact(of, monkeypatch):
    cubed = pytest.importorskip("cubed")
    pool = np.array(values.pool(of), of)
    x = cubed.asarray(pool)
    with monkeypatch.context() as patch:
        patch.setattr(type(x), "compute", lambda *_, **__: pytest.fail("computed"))
        found = aset.index_of(x, pool[:16], equal_nan=True)
    assert found.compute().tolist() == aset.index_of(pool, pool[:16], equal_nan=True).tolist()


def test_a_lazy_expression_in_host_memory_is_not_computed():
    blosc2 = pytest.importorskip("blosc2")
    with pytest.raises(TypeError, match=r"blosc2 LazyExpr: .* pass its \.compute\(\)"):
        aset.unique(blosc2.asarray(np.arange(3)) + 1)


def test_a_symbolic_tensorflow_tensor():
    tf = pytest.importorskip("tensorflow")
    x = tf.constant([3, 1])
    for call in (lambda t: aset.isin(t, [1]), lambda t: aset.isin([1], t), aset.unique, aset.isnan):
        with pytest.raises(TypeError, match=r"tensorflow lacks .* tf\.numpy_function"):
            tf.function(call, autograph=False)(x)
    way_out = tf.function(lambda t: tf.numpy_function(aset.isin, [t, [1]], bool), autograph=False)
    assert way_out(x).numpy().tolist() == [False, True]


def test_a_symbolic_ndonnx_shape():
    ndonnx = pytest.importorskip("ndonnx")
    x = ndonnx.argument(shape=("N",), dtype=ndonnx.int64)
    floats = ndonnx.astype(x, ndonnx.float32)
    assert (aset.isnan(floats).shape, aset.any_nan(floats).shape) == ((None,), ())
    for call in (
        lambda: aset.isin(x, [1]),
        lambda: aset.index_of([1], x),
        lambda: aset.unique(x, size=2),
        lambda: aset.duplicated(x),
        lambda: aset.union1d(x, x, size=2),
        lambda: aset.nunique(x),
    ):
        with pytest.raises(TypeError, match=r"ndonnx lacks .* fixed shape"):
            call()


def test_rows_of_several_lengths():
    ragged = pytest.importorskip("ragged")
    with pytest.raises(TypeError, match=r"ragged lacks .* rectangular"):
        aset.isin(ragged.array([[1], [2, 3]]), [1])


@pytest.mark.backends("torch")
@pytest.mark.filterwarnings("ignore:.*prototype stage")
def test_torch_subclasses(lib):
    torch, x = lib.torch, lib.array([1, 2], "float32")
    for tensor, way_out in [
        (torch.masked.masked_tensor(x, x > 1), r"MaskedTensor.*get_mask"),
        (torch.nested.nested_tensor([x, x[:1]]), r"nested.*values\(\)"),
        (torch.nested.nested_tensor([x, x[:1]], layout=torch.jagged), r"nested.*values\(\)"),
    ]:
        for call in (lambda t: aset.isin(t, [1]), lambda t: aset.isin(x, t), aset.isnan):
            with pytest.raises(TypeError, match=way_out):
                call(tensor)
    for readable in (torch.nn.Parameter(x), x.as_subclass(type("Plain", (torch.Tensor,), {}))):
        assert aset.isin(readable, [2]).tolist() == [False, True]


@pytest.mark.backends("torch")
def test_a_distributed_tensor(lib):
    from torch import distributed
    from torch.distributed.tensor import DeviceMesh, DTensor, Shard
    from torch.testing._internal.distributed.fake_pg import FakeStore

    distributed.init_process_group("fake", rank=0, world_size=2, store=FakeStore())
    try:
        x = DTensor.from_local(lib.array([1, 2]), DeviceMesh("cpu", [0, 1]), [Shard(0)])
        with pytest.raises(TypeError, match=r"DTensor.*full_tensor\(\)"):
            aset.isin(x, [1])
    finally:
        distributed.destroy_process_group()


@pytest.mark.parametrize(
    ("library", "old", "new"),
    [("torch", "2.3.1+cpu", "2.10.0a0"), ("dask", "2023.12.1", "2026.1.0")],
)
def test_a_library_that_is_too_old(library, old, new, monkeypatch):
    module = pytest.importorskip(library)
    monkeypatch.setattr(module, "__version__", new)
    versions.check_version(library)
    monkeypatch.setattr(module, "__version__", old)
    with pytest.raises(ImportError, match=f"needs {library} {versions.OLDEST[library]} or later"):
        versions.check_version(library)


@pytest.mark.backends("torch", "jax32")
def test_only_calls_on_an_old_library_are_refused(lib, monkeypatch):
    x = lib.array([1, 2])
    library = _backends.library_of(x)
    monkeypatch.setattr(sys.modules[library], "__version__", "0.1")
    _backends._adapter.cache_clear()
    assert aset.isin(np.array([1, 2]), [2]).tolist() == [False, True]
    with pytest.raises(ImportError, match=f"needs {library} {versions.OLDEST[library]} or later"):
        aset.isin(x, [2])


def test_an_old_torch_does_not_stop_other_calls():
    code = (
        "import sys, types, arrayset; torch = sys.modules['torch'] = types.ModuleType('torch'); "
        "torch.Tensor = type('Tensor', (), {}); print(arrayset.isin([1], [1]))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[ True]\n"
