"""What a GPU would pay per call: read-backs and kernel launches."""

import numpy as np
import pytest

import arrayset as aset

from . import oracle, values

metered = pytest.mark.backends("cupy-on-cpu")


def cost(lib, call):
    with lib.meter() as paid:
        result = call()
    return result, len(paid.read_backs), len(paid.launches) + len(paid.sorts)


@metered
@pytest.mark.parametrize("of", ["int64", "uint32", "float32", "complex64"])
@pytest.mark.parametrize(
    ("how", "count"), [("compare", 40), ("search", 200_000), (None, 3), (None, 900)]
)
@pytest.mark.parametrize("plain", [False, True])
def test_isin_reads_nothing_back(lib, of, how, count, plain):
    elements, members = values.overlapping(of, 5_000, count)
    x, y = lib.array(elements, of), members if plain else lib.array(members, of)
    found, read_backs, operations = cost(lib, lambda: aset.isin(x, y, kind=how))
    lib.check_flags(found, oracle.isin(elements.tolist(), members.tolist()))
    assert read_backs == 0
    assert operations <= (70 if of == "complex64" else 30)


@metered
@pytest.mark.parametrize(("span", "how", "budget"), [(2**62, "hash", 14), (400_000, "table", 2)])
def test_a_large_set_costs_a_few_read_backs(lib, span, how, budget):
    rng = np.random.default_rng(0)
    members = rng.integers(0, span, 200_000)
    elements = np.append(members[::2], rng.integers(0, span, 400_000))
    x, y = lib.array(elements), lib.array(members)
    assert aset.explain(x, y).kind == how
    found, read_backs, operations = cost(lib, lambda: aset.isin(x, y))
    lib.check_flags(found, oracle.isin(elements.tolist(), members.tolist()))
    assert read_backs <= budget
    assert operations <= 14 * budget


@metered
def test_other_operations(lib):
    x = lib.array(np.arange(50_000) % 977, "float32")
    lookup = aset.Lookup(x)
    for call, budget in [
        (lambda: aset.index_of(x, x), 0),
        (lambda: lookup.contains(x), 0),
        (lambda: aset.any_nan(x), 0),
        (lambda: aset.nunique(x), 0),
        (lambda: aset.unique(x), 1),
        (lambda: aset.unique_all(x), 1),
        (lambda: aset.intersect1d(x, x), 2),
    ]:
        _, read_backs, operations = cost(lib, call)
        assert read_backs <= budget
        assert 0 < operations <= 70


@pytest.mark.backends("cupy-on-cpu", "cupy")
def test_isin_can_be_captured_in_a_cuda_graph(lib):
    x, y = lib.array([1, 2, 3]), lib.array(range(2, 100, 2))
    lib.device.synchronize()
    with lib.scope(), lib.cupy.cuda.Stream(non_blocking=True) as stream:
        aset.isin(x, y, kind="compare")  # compiles the kernels
        stream.begin_capture()
        found = aset.isin(x, y, kind="compare")
        stream.end_capture().launch()
        stream.synchronize()
    lib.check_flags(found, [False, True, False])
