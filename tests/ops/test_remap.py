import collections

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import objects
from tests.support.memory import on_each_fast_engine, result_and_peak
from tests.support.values import NAN


@pytest.mark.needs("fast")
@given(data=st.data(), equal_nan=st.booleans(), whole=st.booleans())
def test_agrees_with_the_oracle(lib, data, equal_nan, whole):
    first, second, third = (data.draw(st.sampled_from(lib.dtypes)) for _ in range(3))
    elements, keys = data.draw(values.lists(first)), data.draw(values.lists(second))
    entries = data.draw(values.lists(third, len(keys), len(keys)))
    defaults = data.draw(values.lists(third, len(elements), len(elements))) if whole else 1
    places = oracle.index_of(elements, keys, equal_nan)
    expected = [entries[p] if p >= 0 else defaults[i] if whole else 1 for i, p in enumerate(places)]
    found = aset.remap(
        lib.array(elements, first),
        lib.array(keys, second),
        lib.array(entries, third),
        default=lib.array(defaults, third) if whole else 1,
        equal_nan=equal_nan,
    )
    lib.check(found, expected, third)


def test_a_dict_and_trailing_axes(lib):
    x = lib.array([[7, 9], [9, 0]])
    lib.check_indices(aset.remap(x, {9: 1, 7: 2}, default=x), [[2, 1], [1, 0]])
    colours = aset.remap(x, {7: (1, 2, 3), 9: (4, 5, 6)}, default=[0, 0, 9])
    lib.check_indices(colours, [[[1, 2, 3], [4, 5, 6]], [[4, 5, 6], [0, 0, 9]]])
    lib.check_indices(aset.remap(x, {(9, 0): 5}, default=-1, axis=0), [-1, 5])
    lib.check_indices(aset.remap(x, {}, default=x), [[7, 9], [9, 0]])
    lib.check_indices(aset.remap([9, 7], [7, 9], lib.array([1, 2]), default=0), [2, 1])
    lib.check_indices(aset.remap(lib.array(9), x, x, default=0), 9)


@pytest.mark.needs("dynamic")
def test_an_absent_element_raises(lib):
    x = lib.array([7, 9, 8])
    lib.check_indices(aset.remap(x, [9, 8, 7], [1, 2, 3]), [3, 1, 2])
    with pytest.raises(KeyError, match=r"1 of 3 values in x are not in keys: 8; pass default="):
        aset.remap(x, collections.defaultdict(int, {7: 1, 9: 1}))


@pytest.mark.backends("strict-fixed")
def test_a_tracer_needs_a_default(lib):
    with pytest.raises(ValueError, match="pass default="):
        aset.remap(lib.array([1]), {1: 2})


@pytest.mark.parametrize(
    ("entries", "default", "expected"),
    [
        (np.array([200], "uint8"), 0, "uint8"),
        (np.array([1], "uint8"), -1, "int16"),
        (np.array([1], "uint8"), 300, "uint16"),
        (np.array([1], "int8"), 0.5, "float32"),
        (np.array([1], "int32"), NAN, "float64"),
        (np.array([1], "int64"), NAN, "float64"),
        (np.array([1], "uint64"), -1, "int64"),
        (np.array([1], "float32"), 2**24 + 1, "float64"),
        (np.array([1], "float16"), -1, "float16"),
        (np.array([1], "float32"), 1j, "complex64"),
        (np.array([True]), -1, "int8"),
        (np.array([1], "uint8"), np.array([3, 4]), "int64"),
        (np.array([1]), np.array([3, 2**63], "uint64"), "uint64"),
        (np.array(["a"]), "other", "U5"),
        (np.array(["a"]), None, "O"),
        (np.array([2]), "a", "O"),
        (objects("a"), (1, 2, 3), "O"),
        (np.array([1], "M8[D]"), np.datetime64("NaT", "D"), "M8[D]"),
        (np.array([1], "M8[D]"), np.datetime64(1, "s"), "M8[s]"),
    ],
)
def test_the_dtype_holds_values_and_default(entries, default, expected):
    found = aset.remap([5, 6], [5], entries, default=default)
    assert found.dtype == expected
    wanted = default[1] if isinstance(default, np.ndarray) else default
    assert found[0] == entries[0]
    assert found[1] == wanted or (found[1] != found[1] and wanted != wanted)


@pytest.mark.parametrize(
    ("error", "message", "arguments", "default"),
    [
        (ValueError, "no numpy dtype", ([1], np.array([2**63], "uint64") + 1), -1),
        (ValueError, "no numpy dtype", ([1], [2**60 + 1]), 0.5),
        (ValueError, "an entry for each", ([1, 2], [2]), 0),
        (ValueError, "the result's shape", ([1], [2]), [1, 2, 3]),
        (TypeError, "either keys and values", ([1],), 0),
        (TypeError, "either keys and values", ({1: 2}, [2]), 0),
        (TypeError, "no order", ({1}, [2]), 0),
        (TypeError, "masked entries", ([1], np.ma.masked_all(1)), 0),
    ],
)
def test_refusals(error, message, arguments, default):
    with pytest.raises(error, match=message):
        aset.remap([1, 3], *arguments, default=default)


@pytest.mark.needs("mutable", "dynamic")
def test_out_may_be_x_and_survives_errors(lib):
    x = lib.array([1, 2, 3], "int16")
    with pytest.raises(KeyError):
        aset.remap(x, {1: 5, 2: 6}, out=x)
    with pytest.raises(ValueError, match="cannot hold values"):
        aset.remap(x, {1: 70_000}, default=x, out=x)
    lib.check(x, [1, 2, 3], "int16")
    assert aset.remap(x, {1: 2, 2: 1}, default=x, out=x) is x
    lib.check(x, [2, 1, 3], "int16")
    assert aset.remap(x, x, [7, 8, 9], out=x) is x
    lib.check(x, [7, 8, 9], "int16")


def volume(run, shape=(60, 100, 64)):
    rng = np.random.default_rng(0)
    pool = rng.integers(0, 2**63, 500, dtype="uint64")
    labels = np.repeat(rng.choice(pool, np.prod(shape) // run), run).reshape(shape)
    return labels, dict(zip(pool[:400].tolist(), range(400), strict=True))


@pytest.mark.parametrize("run", [1, 32])
@pytest.mark.parametrize(
    "layout", [np.asarray, np.asfortranarray, lambda x: x[::-1, ::2], lambda x: x.astype(">u8")]
)
def test_large_volumes_in_any_layout(run, layout):
    labels, mapping = volume(run)
    x = layout(labels)
    expected = [mapping.get(label, label) for label in x.ravel().tolist()]
    assert aset.remap(x, mapping, default=x).ravel().tolist() == expected
    pairs = aset.remap(x, {key: (value, 1) for key, value in mapping.items()}, default=0)
    assert pairs[..., 1].ravel().tolist() == [v in mapping for v in x.ravel().tolist()]
    with pytest.raises(KeyError):
        aset.remap(x, mapping)
    assert aset.remap(x, mapping, default=x, out=x).ravel().tolist() == expected


@pytest.mark.needs("large", "int64")
def test_large_inputs(lib):
    elements, keys = values.overlapping("int64", 300_000, 40_000)
    places = oracle.index_of(elements.tolist(), keys.tolist())
    found = aset.remap(
        lib.array(elements, "int64"), lib.array(keys, "int64"), range(40_000), default=-1
    )
    assert lib.fetch(found).tolist() == places


def test_an_out_that_overlaps_x_elsewhere():
    both = np.arange(400_001) % 5
    expected = (both[:-1] + 1).tolist()
    assert aset.remap(both[:-1], range(5), range(1, 6), out=both[1:]).tolist() == expected


@on_each_fast_engine
@pytest.mark.usefixtures("fixed_engine")
def test_in_place_needs_little_scratch(threads):
    threads(2)
    labels, mapping = volume(2, (256, 256, 256))
    _, peak = result_and_peak(lambda: aset.remap(labels, mapping, default=labels, out=labels))
    assert peak < 32 * 2**20


def test_text_columns_masks_and_lookups():
    assert aset.remap(["b", "a"], {"a": "x", "b": "yy"}).tolist() == ["yy", "x"]
    assert aset.remap(objects((1, 2), 3), {(1, 2): 8, 3: 9}).tolist() == [8, 9]
    pairs = aset.columns([1, 1], ["a", "b"])
    assert aset.remap(pairs, {(1, "b"): 0.5}, default=NAN)[1] == 0.5
    masked = np.ma.array([1, 2, 3], mask=[False, True, False])
    assert aset.remap(masked, {1: 5, 3: 6}).tolist() == [5, None, 6]
    assert aset.remap(masked, {1: 5}, default=masked).tolist() == [5, None, 3]
    assert aset.remap([NAN, 2], aset.Lookup([2, NAN], equal_nan=True), [7, 8]).tolist() == [8, 7]
    pd = pytest.importorskip("pandas")
    kinds = pd.Series(["a", None, "b"] * 9, dtype="category")
    assert aset.remap(kinds, {"b": 1, None: 2}, default=0).tolist() == [0, 2, 1] * 9


@pytest.mark.backends("cupy-on-cpu")
@pytest.mark.parametrize("how", ["raise", "scalar", "x", "in place", "colours"])
def test_one_pass_on_cupy(lib, how):
    x, keys = lib.array(np.arange(100_000) % 50, "uint32"), lib.array(range(50), "uint32")
    entries = lib.array(np.arange(100).reshape(50, 2) if how == "colours" else range(1, 51))
    options = {"scalar": {"default": 0}, "x": {"default": x}, "in place": {"default": x, "out": x}}
    with lib.meter() as paid:
        found = aset.remap(x, keys, entries, **options.get(how, {}))
    assert len(paid.passes(x.size)) == 1
    assert lib.fetch(found)[-1].tolist() == ([98, 99] if how == "colours" else 50)


def test_defaults_are_read_as_they_are_meant():
    words, narrow = ["a", "b"], np.array([5], "float32")
    assert aset.remap(words, {"a": None}, default=words).tolist() == [None, "b"]
    x = [1.0, 2.0**24 + 1, 0.1]
    assert aset.remap(x, [1], narrow, default=x).tolist() == [5, *x[1:]]
    assert aset.remap(3, [1], narrow, default=1e-60) == 1e-60
    assert aset.remap(3, [1], narrow, default=0.1) == np.float32(0.1)
    assert aset.remap([(1, 2), (2, 1)], {(1, 2): 5}, default=0).tolist() == [5, 0]
    u = pytest.importorskip("astropy.units")
    with pytest.raises(TypeError, match="has the unit"):
        aset.remap([1, 4], [1], [5] * u.m, default=1 * u.km)
