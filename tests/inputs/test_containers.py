"""Inputs as users hold them: every layout and container."""

import array
import collections

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import F, T, check_every_function, objects, same
from tests.support.values import NAN


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "big-endian": lambda x: x.astype(x.dtype.newbyteorder(">")),
    "read-only": read_only,
    "unaligned": unaligned,
    "matrix": lambda x: x.view(np.matrix),
    "unmasked": np.ma.array,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("of", ["int64", "uint16", "float16", "float32", "complex128", "U3"])
def test_layouts(layout, of):
    host = np.random.default_rng(0).integers(0, 30, (2, 4, 6)).astype(of)
    x, y = map(LAYOUTS[layout], host)
    check_every_function(x, y, *(side.ravel().tolist() for side in host))
    assert same(aset.unique(x, axis=1), aset.unique(host[0], axis=1).ravel().tolist())
    assert np.array_equal(x, host[0])


@pytest.mark.parametrize("layout", ["fortran", "strided", "big-endian"])
def test_large_layouts(layout):
    elements, members = values.overlapping("float64", 300_000, 1_000)
    x = LAYOUTS[layout](elements.reshape(600, 500))
    first, second = elements.tolist(), members.tolist()
    assert same(aset.isin(x, members), oracle.isin(first, second))
    assert same(aset.index_of(members, x), oracle.index_of(second, first))
    assert same(aset.isin(members, x), oracle.isin(second, first))
    assert same(aset.unique(x, return_counts=True)[1], oracle.unique(first)[3])


@pytest.mark.parametrize("of", ["c8", ">c16", "g", "m8[s]", "i2,f4", "m8[s],c8", "f2,i1"])
@pytest.mark.parametrize("repeats", [1, 5_000])
def test_a_few_test_values_of_the_same_dtype(of, repeats):
    numbers = np.array([-0.0, 1, NAN, 2])
    with np.errstate(invalid="ignore"):
        x = numbers.astype(of)
        members = np.array([0.0, NAN, 2]).astype(of)
    assert aset.isin(np.tile(x, repeats), members).tolist() == [T, F, F, T] * repeats


@pytest.mark.parametrize("distinct", [127, 128, 129, 256])
def test_objects_around_the_size_of_a_byte(distinct):
    words = [str(i) for i in range(distinct + 2)] + [NAN]
    known = words[2:]
    check_every_function(objects(*words), objects(*known), words, known)


def test_memory_map(tmp_path):
    np.save(tmp_path / "x.npy", [3, 1, 3])
    x = np.load(tmp_path / "x.npy", mmap_mode="r")
    check_every_function(x, x[:1], [3, 1, 3], [3])
    assert type(aset.unique(x)) is type(aset.isin(x, x)) is np.ndarray


@pytest.mark.backends("torch", "torch-device", "torch-cuda")
def test_torch_views(lib):
    x = lib.array([[1 + 2j, 3], [4, 1 - 2j]], "complex64")
    lib.check_flags(aset.isin(x.conj().T, [1 - 2j, 4]), [[T, T], [F, F]])
    lib.check_flags(aset.isin(x.conj().imag, [2]), [[F, F], [F, T]])
    lib.check_flags(aset.isin(lib.array([1]).expand(2), np.array([5, 1], ">i2")[::-1]), [T, T])


def containers(items):
    pd, pl, pa, xr = map(pytest.importorskip, ["pandas", "polars", "pyarrow", "xarray"])
    return [
        tuple(items),
        collections.deque(items),
        dict(enumerate(items)).values(),
        [np.array(item) for item in items],
        pd.Series(items, index=range(9, 9 + len(items))),
        pd.Series(items, dtype="category"),
        pd.Index(items),
        pl.Series(items),
        pa.array(items),
        pa.chunked_array([items[:1], items[1:]]),
        xr.DataArray(items),
    ]


@pytest.mark.parametrize("items", [[3, 1, 3, 2], [0.5, 1.5, 0.5], ["b", "a", "b", "cc"]], ids=repr)
def test_containers(items):
    for held in containers(items):
        check_every_function(held, items[1:2], items, items[1:2])
        check_every_function(items[:2], held, items[:2], items)
        assert type(aset.isin(held, held)) is np.ndarray


def test_buffers_ranges_and_sets():
    check_every_function(array.array("h", [3, 1]), range(9, 0, -2), [3, 1], [9, 7, 5, 3, 1])
    assert aset.isin([2**63, 5], range(2**63 - 1, 2**63 + 1)).tolist() == [T, F]
    assert aset.unique(frozenset({3, 1})).tolist() == [1, 3]
    assert aset.isin(objects((1, 2), 1), {(1, 2)}).tolist() == [T, F]


def test_large_ids_in_a_column_with_nulls_are_not_rounded():
    pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    ids = [2**60 + 1, None, 2**60]
    nullable = pd.Series(ids, dtype="Int64", index=[7, 8, 9])
    for column in (nullable, nullable.array, pd.Categorical(ids), pl.Series(ids), pa.array(ids)):
        assert aset.isin(column, [2**60]).tolist() == [F, F, T]
        assert aset.index_of(np.array([2**60]), column).tolist() == [2]
        assert aset.isnan(column).tolist() == [F, T, F]


def test_a_narrow_column_with_nulls_rounds_no_float():
    pl = pytest.importorskip("polars")
    assert aset.isin(pl.Series([None, 1, 2], dtype=pl.Int16), [1.00000001, 2]).tolist() == [F, F, T]
    assert aset.isin(pl.Series([None, 0.3], dtype=pl.Float32), [0.3]).tolist() == [F, T]


def test_every_big_endian_float16():
    native = np.arange(2**16, dtype="u2").view("f2").repeat(2)
    expected = oracle.unique(native.tolist(), False)[0]
    assert same(aset.unique_values(native.astype(">f2")), expected)
    assert aset.nunique(native.astype([("x", ">f2")]), equal_nan=False) == len(expected)


@pytest.mark.parametrize("of", ["complex64", "complex128", "clongdouble"])
@pytest.mark.parametrize("equal_nan", [True, False])
def test_big_endian_complex_zeros_and_nans_come_back_in_native_order(of, equal_nan):
    numbers = [2j, complex(NAN, 1), complex(-0.0, 2), complex(1, -0.0), 1, complex(0, NAN), -3]
    result = aset.unique(LAYOUTS["big-endian"](np.array(numbers, of)), equal_nan=equal_nan)
    assert result.dtype == of
    assert result[:3].tolist() == [-3, 2j, 1]
    assert np.isnan(result[3:]).tolist() == ([T] if equal_nan else [T, T])


def test_a_lookup_reads_containers_as_isin_does():
    lookup = aset.Lookup({(1, 2): 0, (3, 4): 0}.keys())
    assert lookup.contains(objects(3, (3, 4))).tolist() == [F, T]
    assert aset.Lookup({(1, 2): 0}.keys(), axis=0).contains([[1, 2]]).tolist() == [T]
    assert aset.Lookup(array.array("f", [0.3])).contains(np.array([0.3], "f2")).tolist() == [F]
    assert len(aset.Lookup(memoryview(np.eye(2)))) == 2


@pytest.mark.backends("torch")
def test_a_set_of_tensor_scalars(lib):
    lib.check_flags(aset.isin(lib.array([1, 2]), set(lib.array([1, 5]))), [T, F])


def test_masks_inside_a_list_are_refused():
    hidden = np.ma.array([8, 1], mask=[T, F])
    for members in ([hidden], list(hidden)):
        with pytest.raises(TypeError, match="test_elements is a list with masked entries"):
            aset.isin([8, 0], members)
    assert aset.isin([8, 1], [hidden[1:]]).tolist() == [F, T]


def test_masked_arrays():
    x = np.ma.array([8, 3, 6, 3, 9], mask=[T, F, F, F, T])
    assert aset.isin(x, [6, 8]).tolist() == [None, F, T, F, None]
    assert aset.isin([8, 3], x).tolist() == [F, T]
    assert aset.index_of([8, 6], x).tolist() == [-1, 2]
    assert aset.index_of(x, [6, 3], missing="raise").tolist() == [None, 1, 0, 1, None]
    assert aset.Lookup(x).contains(x).tolist() == [None, T, T, T, None]
    found = [field.tolist() for field in aset.unique(x, T, T, T)]
    assert found == [[3, 6, None], [1, 2, 0], [2, 0, 1, 0, 2], [2, 1, 2]]
    assert aset.unique(x, size=4).tolist() == [3, 6, None, 3]
    assert aset.duplicated(x).tolist() == [None, F, F, T, None]
    assert aset.intersect1d(x, [8, 3]).tolist() == [3]
    assert aset.setdiff1d(x, [8, 3]).tolist() == [6, None]
    assert aset.setdiff1d([8, 3], x).tolist() == [8]
    assert aset.setxor1d(x, [8, 3]).tolist() == [6, 8, None]
    assert aset.union1d(x, [1]).tolist() == [1, 3, 6, None]
    rows = np.ma.array([[1, 2], [1, 2]], mask=[[F, T], [F, F]])
    assert aset.isin(rows, [[1, 2]], axis=0).tolist() == [None, T]
    assert aset.unique(rows, axis=0).tolist() == [[1, 2], [1, None]]
    assert aset.isin(rows, rows[::-1], batch_dims=1).tolist() == [[T, None], [T, F]]


def test_a_masked_set_with_another_library(lib):
    masked = np.ma.array([8, 3], mask=[T, F])
    lib.check_flags(aset.isin(lib.array([8, 3]), masked), [F, T])
    if lib.family != "numpy":
        with pytest.raises(TypeError, match="masked entries"):
            aset.isin(masked, lib.array([8]))
