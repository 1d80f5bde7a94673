"""unique, and the standard's four forms of it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.values import NAN, SHAPES_OF_DATA


@pytest.mark.needs("fast")
@given(data=st.data(), equal_nan=st.booleans(), in_order=st.booleans())
def test_agrees_with_the_oracle(lib, data, equal_nan, in_order):
    dtype = data.draw(st.sampled_from(lib.dtypes))
    elements, size = data.draw(values.lists(dtype)), data.draw(values.sizes(lib))
    found, first, inverse, counts = oracle.unique(elements, equal_nan, in_order)
    if size is not None:
        least = min(first, key=lambda i: (oracle.rank(elements[i]), i), default=0)
        found = oracle.fit(found, size, elements[least] if elements else 0)
        first, counts = oracle.fit(first, size, least), oracle.fit(counts, size, 0)
    x, options = lib.array(elements, dtype), {"equal_nan": equal_nan, "sorted": in_order}
    result = aset.unique(x, True, True, True, size=size, **options)
    lib.check(result[0], found, dtype)
    for field, expected in zip(result[1:], (first, inverse, counts), strict=True):
        lib.check_indices(field, expected)
    lib.check(aset.unique(x, size=size, **options), found, dtype)
    lib.check_indices(aset.unique(x, return_counts=True, size=size, **options)[1], counts)


def test_every_notable_value_is_distinct_and_sorted(lib, dtype):
    elements = values.pool(dtype) * 2
    found, first, inverse, counts = oracle.unique(elements, equal_nan=False)
    x, size = lib.array(elements, dtype), None if lib.dynamic else len(found)
    everything = aset.unique_all(x, size=size)
    lib.check(everything.values, found, dtype)
    lib.check_indices(everything.indices, first)
    lib.check_indices(everything.inverse_indices, inverse)
    lib.check_indices(everything.counts, counts)
    lib.check(aset.unique_values(x, size=size), found, dtype)
    lib.check_indices(aset.unique_counts(x, size=size).counts, counts)
    lib.check_indices(aset.unique_inverse(x, size=size).inverse_indices, inverse)
    lib.check_indices(aset.nunique(x, equal_nan=False), len(found))


@pytest.mark.needs("large")
@pytest.mark.parametrize(
    ("name", "of"), values.spread(SHAPES_OF_DATA, ["int64", "uint32", "float32"])
)
def test_large_inputs(lib, of, name):
    host = SHAPES_OF_DATA[name].astype(of)
    if of == "float32":
        host[[5, 99]], host[7] = NAN, -0.0
    found, *expected = oracle.unique(host.tolist())
    x = lib.array(host, of)
    lib.check(aset.unique(x), found, of)
    for position, wanted in enumerate(expected):
        flags = [position == other for other in range(3)]
        assert lib.fetch(aset.unique(x, *flags)[1]).tolist() == wanted


@pytest.mark.parametrize("count", [5_000, 200_000])
def test_wide_keys_that_differ_only_in_their_low_bits(count):
    rng = np.random.default_rng(0)
    clusters = np.array([-(2**63), -1 - count, 5, 2**63 - count - 1])
    x = np.append(rng.choice(clusters, count) + rng.integers(0, count, count), clusters[1:] // 3)
    found = [field.tolist() for field in aset.unique(x, True, True, True)]
    assert found == list(oracle.unique(x.tolist()))


@pytest.mark.parametrize("of", ["float16", "float32", "float64", "M8[s]"])
def test_each_of_many_nans_is_kept(of):
    x = np.tile(np.array([3, 1, 1]).astype(of), 20_000)
    x[::3] = "NaT" if of == "M8[s]" else NAN
    found = aset.unique_all(x)
    assert found.indices.tolist() == [1, *range(0, 60_000, 3)]
    assert found.counts.tolist() == [40_000] + [1] * 20_000
    assert np.isnan(aset.unique_values(x)).sum() == 20_000


def test_results_have_the_shape_of_the_input(lib):
    x = lib.array([[3, 1], [1, 2]])
    lib.check_indices(aset.unique_inverse(x, size=3).inverse_indices, [[2, 0], [0, 1]])
    lib.check_flags(aset.duplicated(x), [[False, False], [True, False]])
    lib.check_indices(aset.unique_inverse(lib.array(5), size=1).inverse_indices, 0)
    lib.check_flags(aset.duplicated(lib.array(5)), False)


@pytest.mark.needs("float32")
def test_inputs_that_other_libraries_get_wrong(lib):
    tiny = np.array([0, 1e-40, 2e-40], "float32").tolist()
    lib.check(aset.unique(lib.array(tiny, "float32"), size=3), tiny, "float32")
    found, counts = aset.unique(lib.array([NAN, 4, NAN, 4], "float32"), return_counts=True, size=2)
    lib.check(found, [4, NAN], "float32")
    lib.check_indices(counts, [2, 2])
    rows = lib.array([[7, NAN], [7, NAN]], "float32")
    lib.check(aset.unique(rows, axis=0, size=2, fill_value=0), [[7, NAN], [0, 0]], "float32")


def test_fill_value(lib, dtype):
    lib.check(aset.unique(lib.array([1, 1], dtype), size=3, fill_value=0), [1, 0, 0], dtype)
    filler = lib.array(1, dtype)
    lib.check(aset.unique(lib.array([], dtype), size=2, fill_value=filler), [1, 1], dtype)


def test_the_first_zero_stands_for_both():
    assert np.signbit(aset.unique([1.0, -0.0, 0.0])).tolist() == [True, False]
    assert np.signbit(aset.unique([1.0, 0.0, -0.0])).tolist() == [False, False]


@pytest.mark.needs("float32", "fast", "dynamic")
@pytest.mark.parametrize("zeros", [[-0.0], [-0.0, 0.0], [0.0, -0.0]])
def test_the_first_zero_stands_for_both_on_every_backend(lib, zeros):
    found = lib.fetch(aset.unique(lib.array([1.0] * 300 + zeros * 300, "float32")))
    assert np.signbit(found).tolist() == [np.signbit(zeros[0]), False]


def test_results_do_not_share_memory_with_the_input():
    for count in (1, 100_000):
        x = np.arange(count) * 1000
        for result in (aset.unique(x), aset.setdiff1d(x, [], True), aset.union1d(x, [])):
            assert not np.shares_memory(result, x)


@pytest.mark.backends("strict-fixed")
def test_an_unsized_result_needs_data_dependent_shapes(lib):
    with pytest.raises(ValueError, match="pass size="):
        aset.unique(lib.array([1]))


@pytest.mark.parametrize("of", ["int64", "float32"])
@pytest.mark.parametrize("swapped", [False, True])
def test_sorted_and_nearly_sorted_inputs(of, swapped):
    x = np.sort(SHAPES_OF_DATA["many"]).astype(of)
    if swapped:
        x[[70_001, 70_011]] = x[[70_011, 70_001]]
    found, first, _, counts = oracle.unique(x.tolist())
    assert aset.unique(x).tolist() == found
    assert [field.tolist() for field in aset.unique(x, True, False, True)] == [found, first, counts]


@pytest.mark.parametrize("equal_nan", [False, True])
def test_wide_rows_that_mostly_differ_in_the_first_column(equal_nan):
    rng = np.random.default_rng(0)
    x = rng.random((600, 12))
    x[:90, 0], x[90:99], x[99:120], x[5, 0] = 0.5, x[7], x[120:141], NAN
    x[90:93, 4] = NAN
    found, *expected = oracle.unique(list(map(tuple, x.tolist())), equal_nan)
    result = aset.unique(x, True, True, True, 0, equal_nan=equal_nan)
    assert oracle.comparable(map(tuple, result[0].tolist())) == oracle.comparable(found)
    assert [field.tolist() for field in result[1:]] == expected


def test_many_masked_entries_and_nans():
    x = np.ma.array(np.tile([3, NAN, 1, 7, NAN], 1_000), mask=np.tile([0, 0, 0, 1, 1], 1_000))
    assert oracle.comparable(aset.unique(x).tolist()) == [1, 3, "NaN", None]
    assert oracle.comparable(aset.unique_values(x).tolist()) == [1, 3, *["NaN"] * 1_000, None]


@pytest.mark.parametrize(
    "odd", [[], [-1, -2], [7, 7.0, True, 1], [NAN, "a", float("nan")], [[1], [1]], [None, (1, 2)]]
)
def test_very_many_distinct_objects(odd):
    """Too many for a dict. -1 and -2 share a hash, and the sample sees none of the odd ones."""
    items = np.random.default_rng(0).integers(0, 90_000, 70_000).astype(str).tolist()
    items[1 : 1 + len(odd)] = odd
    named = [str(v) if isinstance(v, list) else v for v in oracle.comparable(items)]
    firsts = oracle.index_of(named, named)
    x = np.fromiter(items, object)
    assert aset.duplicated(x).tolist() == [first != own for own, first in enumerate(firsts)]
    _, index, inverse = aset.unique(x, True, True)
    assert index[inverse].tolist() == firsts


def test_the_distinct_values_of_nothing_are_a_new_array():
    x = np.empty(0, np.int64)
    x.flags.writeable = False
    assert aset.unique(x).flags.writeable
