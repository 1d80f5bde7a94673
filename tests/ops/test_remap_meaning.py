"""What remap makes of its values, its default, its dtype, nulls, masks and gradients."""

import numpy as np
import pytest

import arrayset as aset
from tests.support.checks import objects
from tests.support.memory import result_and_peak
from tests.support.values import NAN


def test_a_series_maps_its_index_to_its_values():
    pd = pytest.importorskip("pandas")
    prices = pd.Series([1.5, 2.5], index=["a", "b"])
    assert aset.remap(["b", "z", "a"], prices, default=0).tolist() == [2.5, 0, 1.5]
    assert aset.remap([2.5], prices, ["x", "y"]).tolist() == ["y"]
    by_pair = pd.Series([7, 8], index=pd.MultiIndex.from_tuples([(1, "a"), (1, "b")]))
    assert aset.remap([(1, "b")], by_pair).tolist() == [8]


def test_a_scalar_serves_every_key(lib):
    x = lib.array([7, 8, 9])
    lib.check_indices(aset.remap(x, [7, 9], 0, default=x), [0, 8, 0])
    lib.check_indices(aset.remap(x, [7, 9], lib.array(1), default=0), [1, 0, 1])
    lib.check_indices(aset.remap(x, [], 1, default=0), [0, 0, 0])


def test_dtype_fixes_the_result(lib):
    x = lib.array([7, 8])
    own = lib.array([0], "int16").dtype
    lib.check(aset.remap(x, {7: 1}, default=-1, dtype=own), [1, -1], "int16")
    lib.check(aset.remap(x, {7: 1}, default=0, dtype="float32"), [1, 0], "float32")
    tenth = float(np.float32(0.1))
    lib.check(aset.remap(x, {7: 0.1}, default=0, dtype=np.float32), [tenth, 0], "float32")
    for value, default, dtype in [
        (300, 0, "uint8"),
        (1, -1, "uint8"),
        (0.5, 0, "int32"),
        (1e60, 0, "float32"),
        (2**24 + 1, 0, "float32"),
        ("a", 0, "int32"),
    ]:
        with pytest.raises(ValueError, match="cannot hold"):
            aset.remap(x, {7: value}, default=default, dtype=dtype)


def test_dtypes_that_only_numpy_has():
    assert aset.remap([1, 2], {1: "abc"}, default="", dtype=str).dtype == "U3"
    assert aset.remap([1], [1], objects("abc"), dtype=str).tolist() == ["abc"]
    assert aset.remap([1], {1: "abc"}, dtype=object).dtype == object
    assert aset.remap([1], [1], np.array([5], "M8[D]"), dtype="M8").dtype == "M8[D]"
    for value, dtype in [("abc", "U2"), (1e-60, "float32")]:
        with pytest.raises(ValueError, match="cannot hold values"):
            aset.remap([1], {1: value}, dtype=dtype)
    with pytest.raises(TypeError, match="dtype must be"):
        aset.remap([1], {1: 1}, dtype="no such")
    with pytest.raises(TypeError, match="pass only one"):
        aset.remap([1], {1: 1}, dtype="int8", out=np.zeros(1, "int16"))


@pytest.mark.backends("jax32")
def test_floats_and_integers_stay_what_they_are(lib):
    x = lib.array([1, 2], "int32")
    lib.check(aset.remap(x[:1], {1: 100000.0}), [100000], "float32")
    lib.check(aset.remap(x, {1: 100000.0}, default=x), [100000, 2], "float32")
    lib.check(aset.remap(x, {1: 2 + 0j}, default=0), [2, 0], "complex64")
    with pytest.raises(ValueError, match="no jax dtype"):
        aset.remap(x, {1: 2**40}, default=0)


def test_two_kinds_give_objects():
    kinds = [1.5, "a", b"a", np.datetime64(1, "D"), np.timedelta64(1, "s")]
    for value in kinds:
        for default in kinds:
            found = aset.remap([1, 2], [1], np.array([value]), default=default)
            assert (found.dtype == object) == (value is not default)
            assert list(found) == [value, default]
    found = aset.remap(["a", "b"], {"a": "A"}, default=NAN)
    assert found[0] == "A"
    assert np.isnan(found[1])
    assert aset.remap([1, 2], {1: "one"}, default=[1, 2]).tolist() == ["one", 2]


def test_a_tuple_is_one_default_beside_objects():
    assert aset.remap(["a", "z"], {"a": None}, default=("x", "y")).tolist() == [None, ("x", "y")]
    assert aset.remap(["a", "z"], {"a": "A"}, default=("x", "y")).tolist() == ["A", "y"]


def test_a_null_stays_null():
    pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    day = np.datetime64(1, "D")
    for x, key in [
        (pl.Series(["a", None]), "a"),
        (pl.Series([1, None]), 1),
        (pa.array([1.5, None]), 1.5),
        (pd.Series(["a", None], dtype="category"), "a"),
        (pd.Series([1.5, NAN]), 1.5),
    ]:
        assert aset.remap(x, {key: "A"}).tolist() == ["A", None]
        assert aset.remap(x, {key: True}).tolist() == [True, None]
        assert aset.remap(x, {key: 2**60 + 1}).tolist() == [2**60 + 1, None]
        np.testing.assert_array_equal(aset.remap(x, {key: 5}), [5.0, NAN], strict=True)
        np.testing.assert_array_equal(aset.remap(x, {key: (5, 6)}), [[5, 6], [NAN, NAN]])
        assert np.isnat(aset.remap(x, {key: day})).tolist() == [False, True]
        assert np.isnan(aset.remap(x, {key: 5}, out=np.zeros(2, "float32"))[1])
        assert aset.remap(x, {key: 5, None: 6}).tolist() == [5, 6]
        with pytest.raises(ValueError, match="x has nulls"):
            aset.remap(x, {key: 5}, dtype="int64")
        with pytest.raises(KeyError, match="1 of 2 values"):
            aset.remap(x, {"other": 5})
    pairs = aset.columns(pl.Series([1, None]), [2, 2])
    assert aset.remap(pairs, {(1, 2): "A"}).tolist() == ["A", None]
    with pytest.raises(KeyError):
        aset.remap(np.array([1.5, NAN]), pl.Series([1.5]), [5])


def test_a_masked_x_needs_a_masked_out():
    x = np.ma.array([1, 999], mask=[False, True])
    plain = np.array([7, 7])
    with pytest.raises(TypeError, match="pass a masked array as out"):
        aset.remap(x, {1: 10}, out=plain)
    assert plain.tolist() == [7, 7]
    out = np.ma.array([7, 7], "int8")
    assert aset.remap(x, {1: 10}, default=x, out=out).tolist() == [10, None]
    assert out.data.tolist() == [10, 7]
    assert aset.remap(x, {1: 10, 999: 5}, out=x).tolist() == [10, None]
    assert x.data.tolist() == [10, 999]


@pytest.mark.parametrize("count", [2047, 2048])
def test_records_in_runs(count):
    assert aset.remap(np.zeros(count, "i8,i8"), np.zeros(1, "i8,i8"), [5]).tolist() == [5] * count


def test_a_long_default_widens_no_values():
    keys, long = np.arange(100_000), "x" * 1000
    names = list(map(str, range(100_000)))
    found, peak = result_and_peak(lambda: aset.remap(keys - 1, keys, names, default=long))
    assert found.tolist() == [long, *names[:-1]]
    assert peak < 40 * 2**20


@pytest.mark.parametrize("how", ["eager", "grad", "grad of vmap", "compile"])
def test_gradients_in_torch(how):
    torch = pytest.importorskip("torch")
    x, keys = torch.tensor([[7, 9], [7, 0]]), torch.tensor([7, 8, 9])

    def total(values, default):
        return aset.remap(x, keys, values, default=default).sum()

    def total_of_batch(values, default):
        return torch.vmap(total)(values[None], default[None]).sum()

    values, default = torch.tensor([1.0, 2, 3]), torch.tensor(5.0, dtype=torch.float64)
    if how.startswith("grad"):
        function = total if how == "grad" else total_of_batch
        gradients = torch.func.grad(function, argnums=(0, 1))(values, default)
    else:
        run = total if how == "eager" else torch.compile(total, backend="aot_eager", fullgraph=True)
        found = run(values.requires_grad_(), default.requires_grad_())
        assert found.item() == 10
        gradients = torch.autograd.grad(found, (values, default))
    assert [gradient.tolist() for gradient in gradients] == [[2, 0, 1], 1]


def test_gradients_of_embeddings_and_of_x():
    torch = pytest.importorskip("torch")
    table = torch.nn.Parameter(torch.ones(2, 3))
    aset.remap(["b", "b"], ["a", "b"], table).sum().backward()
    assert table.grad.tolist() == [[0] * 3, [2] * 3]
    with pytest.raises(KeyError):
        aset.remap(["z"], ["a", "b"], table)
    x = torch.tensor([1.0, 2.0], requires_grad=True)
    out = torch.zeros(2)
    aset.remap(x, [1], 0.0, default=x, out=out).sum().backward()
    assert (out.tolist(), x.grad.tolist()) == ([0, 2], [0, 1])


@pytest.mark.filterwarnings("ignore:Tensor do not have .place.")  # from Paddle's own backward pass
@pytest.mark.parametrize("static", [False, True])
def test_gradients_in_paddle(static):
    paddle = pytest.importorskip("paddle")

    def remapped(x, values, default):
        return aset.remap(x, [7, 8, 9], values, default=default)

    run = paddle.jit.to_static(remapped, full_graph=True, backend=None) if static else remapped
    values = paddle.to_tensor([1.0, 2, 3], stop_gradient=False)
    default = paddle.to_tensor(5.0, stop_gradient=False)
    found = run(paddle.to_tensor([[7, 9], [7, 0]]), values, default)
    found.sum().backward()
    assert found.tolist() == [[1, 3], [1, 5]]
    assert (values.grad.tolist(), default.grad.item()) == ([2, 0, 1], 1)


def test_dtype_under_compile():
    torch = pytest.importorskip("torch")

    def remapped(x):
        return aset.remap(x, [7], 1, default=0, dtype=torch.uint8)

    found = torch.compile(remapped, backend="aot_eager", fullgraph=True)(torch.tensor([7, 8]))
    assert (found.dtype, found.tolist()) == (torch.uint8, [1, 0])


def test_gradients_in_jax():
    jax = pytest.importorskip("jax")
    x = jax.numpy.array([7, 9, 7, 0])

    def total(value, default):
        return aset.remap(x, [7, 9], value, default=default).sum()

    assert [float(gradient) for gradient in jax.grad(total, (0, 1))(1.0, 2.0)] == [3, 1]
    assert jax.grad(total)(jax.numpy.bfloat16(1), jax.numpy.float32(2)) == 3


def test_on_dask():
    da, pd = map(pytest.importorskip, ["dask.array", "pandas"])
    x = da.from_array(np.array([7, 8, 9]), 2)
    for found, expected, dtype in [
        (aset.remap(x, pd.Series([1, 2], [9, 7]), default=0), [2, 0, 1], "int64"),
        (aset.remap(x, [7, 9], 1, default=0, dtype="uint8"), [1, 0, 1], "uint8"),
        (aset.remap(x, x[:2], 1, default=0), [1, 1, 0], "int64"),
        (aset.remap(x, [7, 9], x.max(), default=0), [9, 0, 9], "int64"),
        (aset.remap(x, {7: "a"}, default=x), ["a", 8, 9], "O"),
        (aset.remap(x, {7: None}, default=(1, 2, 3)), [None, (1, 2, 3), (1, 2, 3)], "O"),
        (aset.remap(x, {7: 0}, default=(1, 2, 3)), [0, 2, 3], "int64"),
    ]:
        computed = found.compute()
        assert (found.dtype, computed.dtype, computed.tolist()) == (dtype, dtype, expected)
    with pytest.raises(ValueError, match="cannot hold default"):
        aset.remap(x, {7: 0}, default=x * 100, dtype="uint8").compute()
