"""What a GPU would pay per call: passes over the elements, launches and read-backs."""

import numpy as np
import pytest

import arrayset as aset
from arrayset._plan import Facts
from arrayset._plan.membership import choose
from tests.support import oracle, values
from tests.support.matrix import DTYPES, SIGNED, UNSIGNED

metered = pytest.mark.backends("cupy-on-cpu")
REAL = [name for name in DTYPES if "complex" not in name and name != "bfloat16"]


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
    found, read_backs, operations = cost(lib, lambda: aset.isin(x, y, kind=how))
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


@pytest.mark.parametrize(
    ("elements", "members", "span", "expected"),
    [
        (10**8, 8, 2**60, "compare"),
        (100, 1_000, 2**60, "compare"),
        (999_999, 10**7, 10**7, "search"),
        (2 * 10**6, 1_000, 2**60, "search"),
        (10**8, 1_000, 2**60, "hash"),
        (10**8, 10**5, 10**6, "table"),
        (10**8, 5 * 10**7, 2**60, "hash"),
        (10**7, 10**9, 2**60, "search"),
    ],
)
def test_tables_are_for_work_that_repays_them(elements, members, span, expected):
    facts = Facts("cuda", elements, members, 64, positions=False)
    assert choose(facts, None, lambda: span).kind == expected
    assert choose(facts._replace(capturing=True), None, pytest.fail).kind in ("compare", "search")


def sample(dtype, count, seed=0):
    """Integers that most dtypes hold, so that any two dtypes have matches."""
    rng = np.random.default_rng(seed)
    return (rng.integers(0, 2_000, count) << rng.integers(0, 5, count)).astype(dtype)


@metered
@pytest.mark.parametrize("of", REAL)
@pytest.mark.parametrize("count", [3, 300, 5_000])
def test_one_pass_few_launches_and_no_read_back(lib, of, count):
    elements = sample(of, 400_000)
    x = lib.array(elements, of)
    for other in {of, "int64", "float32"}:
        members = sample(other, count, 1)
        y, expected = (
            lib.array(members, other),
            oracle.index_of(elements[:999].tolist(), members.tolist()),
        )
        for call, wanted in [
            (lambda y: aset.isin(x, y, invert=True), [place < 0 for place in expected]),
            (lambda y: aset.index_of(x, y, missing=-1, equal_nan=True), expected),
        ]:
            for given in (y, members):
                with lib.meter() as paid:
                    found = call(given)
                assert lib.fetch(found)[:999].tolist() == wanted
                assert len(paid.passes(x.size)) == 1
                assert [size for size in paid.allocations if size >= x.size] == [found.nbytes]
                assert len(paid.launches) <= 25
                assert len(paid.sorts) <= 1
                assert not paid.read_backs + paid.waits


@metered
def test_elements_from_the_host_are_one_pass(lib):
    elements, members = np.arange(100_000) / 2, range(0, 900, 3)
    y = lib.array(members)
    with lib.meter() as paid:
        found = aset.index_of(elements, y)
    lib.check_indices(found, oracle.index_of(elements.tolist(), members))
    assert len(paid.passes(len(elements))) == 1


@metered
def test_a_set_larger_than_the_elements_is_the_one_converted(lib):
    elements, members = sample("float32", 3_001), sample("int64", 900_000, 1)
    x, y = lib.array(elements, "float32"), lib.array(members)
    with lib.meter() as paid:
        found = aset.index_of(x, y)
    lib.check_indices(found, oracle.index_of(elements.tolist(), members.tolist()))
    assert [work.name for work in paid.launches if work.size == x.size] == ["arrayset_search"]
    assert len(paid.launches) <= 25
    assert not paid.read_backs


@metered
@pytest.mark.parametrize(("span", "expected"), [(2**62, "hash"), (300_000, "table")])
def test_many_elements_are_one_pass_in_any_layout(lib, span, expected):
    rng = np.random.default_rng(0)
    pool = rng.integers(0, span, 200_000)
    grid = rng.choice(pool, (3, 1_000))
    x, y = lib.array(grid), lib.array(pool[::2])
    known = set(pool[::2].tolist())
    with lib.scope():
        x = lib.cupy.broadcast_to(x.T, (6_000, 1_000, 3))  # more than a block
        out = lib.cupy.empty(x.shape[::-1], bool).T
    assert aset.explain(x, y).kind == expected
    with lib.meter() as paid:
        assert aset.isin(x, y, out=out) is out
    assert [work.name for work in paid.passes(x.size)] == [f"arrayset_{expected}"]
    assert max(paid.allocations) < x.size
    assert lib.fetch(out[-1]).tolist() == [[v in known for v in row] for row in grid.T.tolist()]


@metered
@pytest.mark.parametrize("of", ["int8", "uint32", "int64", "float32"])
@pytest.mark.parametrize("count", [3, 50, 40_000])
def test_a_lookup_query_is_one_launch(lib, of, count):
    elements, members = values.overlapping(of, 5_000, count)
    lookup = aset.Lookup(lib.array(members, of))
    for host in (elements, elements.astype("float64")):
        x, expected = lib.send(host), oracle.index_of(host.tolist(), members.tolist())
        with lib.meter() as paid:
            places, absent = lookup.index_of(x), lookup.contains(x, invert=True)
        lib.check_indices(places, expected)
        lib.check_flags(absent, [place < 0 for place in expected])
        assert len(paid.launches) == 2
        assert not paid.sorts + paid.read_backs + paid.uploads + paid.waits


@metered
def test_a_lookup_of_rows_reads_nothing_back(lib):
    rows = np.random.default_rng(0).integers(0, 2**40, (5_000, 3))
    lookup, x = aset.Lookup(lib.array(rows), axis=0), lib.array(rows[::-1])
    found, read_backs, operations = cost(lib, lambda: lookup.index_of(x))
    lib.check_indices(found, list(range(5_000))[::-1])
    assert (read_backs, operations <= 25) == (0, True)


@metered
@pytest.mark.parametrize("of", REAL)
@pytest.mark.parametrize(
    "extra", [None, "return_index", "return_inverse", "return_counts", "equal_nan"]
)
def test_unique_makes_no_more_passes_than_cupy(lib, of, extra):
    host = np.random.default_rng(0).permutation(40_000).astype(of)
    x, options = lib.send(host), {extra: extra != "equal_nan"} if extra else {}
    with lib.meter() as ours:
        aset.unique(x, **options)
    with lib.scope(), lib.meter() as theirs:
        lib.cupy.unique(x, **options | {"equal_nan": True})
    assert 0 < len(ours.passes(x.size)) <= len(theirs.passes(x.size))
    assert len(ours.read_backs) == 1


@pytest.mark.backends("torch-device", "torch-cuda")
@pytest.mark.parametrize("of", [*SIGNED, *UNSIGNED])
@pytest.mark.parametrize("count", [1, 3, 300, 40_000])
def test_torch_makes_at_most_four_passes_over_integers(lib, of, count):
    from torch.utils._python_dispatch import TorchDispatchMode

    passes = []

    class Counting(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            assert function is not lib.torch.ops.aten._local_scalar_dense.default
            if not function.is_view and getattr(result, "numel", int)() >= x.numel():
                passes.append(function)
            return result

    elements = sample(of, 200_000)
    x = lib.array(elements, of)
    for other in (of, "int64"):
        members = sample(other, count, 1)
        y, expected = (
            lib.array(members, other),
            oracle.index_of(elements.tolist(), members.tolist()),
        )
        for call, options, wanted in [
            (aset.isin, {"invert": True}, [place < 0 for place in expected]),
            (aset.index_of, {"missing": -2}, [-2 if place < 0 else place for place in expected]),
            (lambda x, y: aset.Lookup(y).index_of(x), {}, expected),
        ]:
            passes.clear()
            with Counting():
                found = call(x, y, **options)
            assert lib.fetch(found).tolist() == wanted
            assert 0 < len(passes) <= 4, passes
