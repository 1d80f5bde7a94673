"""A Lookup as a part of a model: a JAX tree, a torch module, and on another device."""

import copy
import io
import pickle
import subprocess
import sys

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle, values

JAX = pytest.mark.backends("jax32", "jax64")
JAX32 = pytest.mark.backends("jax32")
TORCH = pytest.mark.backends("torch", "torch-cuda")
DESCENDING = list(range(400, 0, -1))
ROWS = [[key // 7, key % 7] for key in DESCENDING]


@JAX
def test_the_leaves_are_integers_that_hold_the_keys(lib, dtype):
    keys = values.pool(dtype) * 9
    lookup = aset.Lookup(lib.array(keys, dtype), equal_nan=True)
    leaves, structure = lib.jax.tree.flatten(lookup)
    assert leaves
    assert all(leaf.dtype.kind in "iu" for leaf in leaves)
    for held in (leaves, lib.jax.device_get(leaves)):
        rebuilt = lib.jax.tree.unflatten(structure, held)
        assert np.asarray(rebuilt.keys).tobytes() == np.asarray(lookup.keys).tobytes()
        assert lib.jax.tree.structure(rebuilt) == structure
        found = rebuilt.index_of(lib.array(keys, dtype))
        lib.check_indices(found, oracle.index_of(keys, keys, True))


@JAX32
def test_jit_compiles_once_for_lookups_of_one_shape(lib):
    traces = []

    @lib.jax.jit
    def ask(model, x):
        traces.append(x)
        return model["ids"].index_of(x), model["rows"].contains(x[None, :].astype("int32"))

    x = lib.array([2, 1], "float32")
    for shift in (0, 1):
        model = {
            "ids": aset.Lookup(lib.array(DESCENDING, "float32") + shift),
            "rows": aset.Lookup(lib.array(ROWS) + 5 * shift, axis=0),
        }
        positions, flags = ask(model, x)
        lib.check_indices(positions, [[398, 399], [399, -1]][shift])
        lib.check_flags(flags, [shift == 0])
    assert len(traces) == 1
    assert "stablehlo.sort" not in ask.lower(model, x).as_text()


@JAX32
def test_a_lookup_passes_through_transforms(lib):
    jax, x = lib.jax, lib.array([2, 1], "float32")
    made = jax.jit(aset.Lookup)(lib.array(DESCENDING, "float32"))
    assert (len(made), 3 in made) == (400, True)
    lib.check_indices(pickle.loads(pickle.dumps(made)).index_of(x), [398, 399])

    other = aset.Lookup(lib.array(DESCENDING[::-1], "float32"))
    with jax.checking_leaks():
        _, steps = jax.lax.scan(lambda lookup, value: (lookup, lookup.index_of(value)), made, x)
        nested = jax.jit(lambda x: jax.jit(aset.index_of)(x, other))(x)
    lib.check_indices(steps, [398, 399])
    lib.check_indices(nested, [1, 0])

    stacked = jax.tree.map(lambda *leaves: jax.numpy.stack(leaves), made, other)
    lib.check_indices(jax.vmap(aset.index_of, (None, 0))(x, stacked), [[398, 399], [1, 0]])
    with pytest.raises(TypeError, match="leaves were replaced"):
        jax.eval_shape(lambda lookup: lookup, made).contains(x)


@JAX32
def test_other_lookups_have_no_leaves(lib):
    host, growing = aset.Lookup(DESCENDING), aset.GrowingLookup(lib.array([1]))
    assert lib.jax.tree.leaves([host, growing]) == []
    lib.check_indices(lib.jax.jit(aset.index_of)(lib.array([1, 0]), host), [399, -1])
    with pytest.raises(TypeError, match="cannot be traced"):
        lib.jax.jit(aset.isin)(lib.array([1]), growing)


@JAX32
def test_jax_may_be_imported_after_a_lookup_is_made(lib):
    program = """
import sys
import arrayset as aset
lookup = aset.Lookup([1])
assert not {"jax", "torch"} & set(sys.modules)
import jax
x = jax.numpy.array([1, 2])
assert jax.jit(lookup.index_of)(x).tolist() == [0, -1]
assert jax.jit(aset.index_of)(x, aset.Lookup(x)).tolist() == [0, 1]
assert jax.tree.leaves(lookup) == []
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@JAX32
def test_moving_between_jax_devices(lib):
    jax = lib.jax
    moved = aset.Lookup(lib.array(ROWS), axis=0, equal_nan=True).to(jax.devices()[-1])
    assert (moved.axis, moved.equal_nan) == (0, True)
    assert {leaf.device for leaf in jax.tree.leaves(moved)} == {jax.devices()[-1]}
    assert jax.jit(aset.index_of)(lib.array([[0, 1]]), moved).tolist() == [399]


@JAX32
def test_sharded_elements_are_searched_where_they_lie(lib):
    jax, sharding = lib.jax, lib.jax.sharding
    mesh = jax.make_mesh((len(jax.devices()),), ("x",), axis_types=(sharding.AxisType.Explicit,))
    split = sharding.NamedSharding(mesh, sharding.PartitionSpec("x"))
    x = jax.device_put(lib.array(range(2 * mesh.size)), split)
    lookup = aset.Lookup(lib.array(DESCENDING))
    everywhere = lookup.to(sharding.NamedSharding(mesh, sharding.PartitionSpec()))
    with jax.set_mesh(mesh):
        for found in (jax.jit(lookup.index_of)(x), jax.jit(aset.index_of)(x, everywhere)):
            assert found.tolist() == oracle.index_of(x.tolist(), DESCENDING)
            assert found.sharding.is_equivalent_to(split, 1)


@pytest.mark.backends("torch", "strict", "cupy-on-cpu", "paddle")
def test_moving_to_a_device(lib):
    lookup = aset.Lookup(lib.array([3, 1]))
    elsewhere = {"torch": "meta", "cupy-on-cpu": 0, "paddle": "cpu"}.get(lib.name)
    if lib.name == "strict":
        elsewhere = lib.xp.Device("device2")
    assert str(elsewhere) in lib.device_of(lookup.to(elsewhere).keys)
    lib.check_indices(lookup.index_of(lib.array([1])), [1])


def test_keys_on_the_host_have_one_device():
    lookup = aset.Lookup(["a"])
    assert lookup.to("cpu").contains(["a", "b"]).tolist() == [True, False]
    with pytest.raises(ValueError, match="only device is 'cpu'"):
        lookup.to("cuda")


def model_of(lib, keys, **options):
    torch = lib.torch
    module = aset.Lookup(keys, **options).as_module()
    return torch.nn.Sequential(module, torch.nn.Identity()).to(lib.device)


@TORCH
def test_a_module_answers_as_its_lookup(lib, dtype):
    keys = values.pool(dtype) * 9
    module = aset.Lookup(lib.array(keys, dtype), equal_nan=True).as_module()
    asked = values.pool("float64")
    x = lib.array(asked, "float64")
    expected = oracle.index_of(asked, keys, True)
    cast = copy.deepcopy(module).half().to(lib.torch.bfloat16).type(lib.torch.float16)
    for same in (module, cast.to(lib.device), pickle.loads(pickle.dumps(module))):
        lib.check(same.state_dict()["keys"], keys, dtype)
        lib.check_indices(same(x), expected)
        lib.check_flags(same.contains(x, invert=True), [place < 0 for place in expected])
    assert b"arrayset._" not in pickle.dumps(module)


@TORCH
@pytest.mark.parametrize("how", ["copied", "assigned", "only the keys", "safetensors"])
def test_a_module_loads_any_number_of_keys(lib, how):
    torch = lib.torch
    state = model_of(lib, lib.array(ROWS), axis=0).state_dict()
    if how == "safetensors":
        safetensors = pytest.importorskip("safetensors.torch")
        state = safetensors.load(safetensors.save(state))
    else:
        torch.save(
            {"0.keys": state["0.keys"]} if how == "only the keys" else state, file := io.BytesIO()
        )
        state = torch.load(io.BytesIO(file.getvalue()), weights_only=True)
    model = model_of(lib, lib.array([[9, 9]], "float32"), axis=0)
    if how == "assigned":
        model.to("meta")
        assert {buffer.device.type for buffer in model.buffers()} == {"meta"}
    model.load_state_dict(state, assign=how == "assigned")
    lib.check_indices(model(lib.array([[0, 1], [9, 9]])), [399, -1])


@TORCH
def test_loading_changes_only_the_module_and_refuses_what_is_wrong(lib):
    lookup = aset.Lookup(lib.array([0.1, 0.2], "float32"))
    module, x = lookup.as_module(), lib.array([0.1, 0.2], "float32")
    state = aset.Lookup(x.flip(0)).as_module().state_dict()
    lib.check_indices(lib.torch.func.functional_call(module, state, x), [1, 0])
    with pytest.raises(RuntimeError, match="keys were cast"):
        module.load_state_dict(state | {"keys": state["keys"].half()})
    assert "keys" in module.load_state_dict({}, strict=False).missing_keys
    lib.check_indices(module(x), [0, 1])
    module.load_state_dict(state)
    lib.check_indices(module(x), [1, 0])
    lib.check(lookup.keys, x.tolist(), "float32")


@TORCH
def test_which_keys_make_a_module(lib):
    x = lib.array([1, 0])
    for keys in (DESCENDING, np.array(DESCENDING, ">f4"), np.array(DESCENDING, np.ulonglong)):
        lib.check_indices(model_of(lib, keys)(x), [399, -1])
    lib.check_indices(model_of(lib, [])(x), [-1, -1])
    of_columns = model_of(lib, aset.columns(lib.array(DESCENDING), np.zeros(400, "float32")))
    lib.check_indices(of_columns(aset.columns(x, x * 0)), [399, -1])
    for keys in ([0.1], ["a"], np.ma.masked_equal([1, 2], 1)):
        with pytest.raises(TypeError, match="as_module needs keys"):
            aset.Lookup(keys).as_module()


@TORCH
@pytest.mark.parametrize("how", ["compiled", "exported", "exported strictly"])
def test_a_module_in_a_graph_follows_its_checkpoint(lib, how):
    torch, x = lib.torch, lib.array([1, 0])
    model = model_of(lib, lib.array(DESCENDING))
    if how == "compiled":
        torch.compiler.reset()
        graph, loading = torch.compile(model, backend="aot_eager", fullgraph=True), model
    else:
        program = torch.export.export(model, (x,), strict=how == "exported strictly")
        assert not any(".sort" in str(node.target) for node in program.graph.nodes)
        graph = loading = program.module()
    lib.check_indices(graph(x), [399, -1])
    count = 500 if how == "compiled" else 400  # an exported program has fixed shapes
    loading.load_state_dict(model_of(lib, lib.array(range(count))).state_dict())
    lib.check_indices(graph(x), [1, 0])
