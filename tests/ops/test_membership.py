"""isin, index_of and explain."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.values import INF, NAN

B = 2**60
PAD = list(range(100, 140))
T, F = True, False


def runs(kind, *dtypes):
    return kind != "table" or all(dtype in ("bool", "int8", "uint8", "int16") for dtype in dtypes)


@pytest.mark.needs("fast")
def test_every_pair_of_dtypes_compares_exactly(lib, dtype):
    elements = values.pool(dtype)
    for other in lib.dtypes:
        members = values.pool(other)
        # Either side may be the smaller one, which is the one converted.
        for left, right in ((elements * 80, members), (elements, members * 80)):
            for equal_nan in (False, True):
                found = aset.isin(
                    lib.array(left, dtype), lib.array(right, other), equal_nan=equal_nan
                )
                assert lib.fetch(found).tolist() == oracle.isin(left, right, equal_nan), other


@pytest.mark.needs("fast")
@given(data=st.data(), invert=st.booleans(), equal_nan=st.booleans(), hint=st.booleans())
def test_agrees_with_the_oracle(lib, kind, data, invert, equal_nan, hint):
    dtypes = st.sampled_from([dtype for dtype in lib.dtypes if runs(kind, dtype)])
    first, second = data.draw(dtypes), data.draw(dtypes)
    elements, members = data.draw(values.lists(first)), data.draw(values.lists(second))
    found = aset.isin(
        lib.array(elements, first),
        lib.array(members, second),
        hint,
        invert,
        kind=kind,
        equal_nan=equal_nan,
    )
    lib.check_flags(found, [hit != invert for hit in oracle.isin(elements, members, equal_nan)])


@pytest.mark.needs("large")
@pytest.mark.parametrize("of", ["uint16", "uint64", "float32"])
def test_large_inputs(lib, kind, of):
    elements, members = values.overlapping(of, 140_000, 40 if kind == "compare" else 40_000)
    if kind == "table":
        of, elements, members = "int32", elements.view("i2")[:140_000], members.view("i2")
    found = aset.isin(lib.array(elements, of), lib.array(members, of), kind=kind)
    assert lib.fetch(found).tolist() == oracle.isin(elements.tolist(), members.tolist())


@pytest.mark.needs("large")
@pytest.mark.parametrize("of", ["int16", "int32", "float32"])
def test_few_elements_against_a_large_set(lib, of):
    members, elements = values.overlapping(of, 300_000, 700)
    elements[::3] += 1
    arrays = lib.array(elements, of), lib.array(members, of)
    lib.check_flags(aset.isin(*arrays), oracle.isin(elements.tolist(), members.tolist()))
    lib.check_indices(aset.index_of(*arrays), oracle.index_of(elements.tolist(), members.tolist()))


@pytest.mark.usefixtures("fixed_engine")
def test_few_elements_in_a_narrow_range_against_a_large_masked_set():
    members = np.ma.masked_equal(np.arange(-100_000, 100_000, 2), 4)
    elements = [*range(100), 0.5, 2**70]
    assert aset.explain(elements, members).kind == "table"
    assert aset.isin(elements, members).tolist() == oracle.isin(elements, members.compressed())


@pytest.mark.parametrize("shape", [(), (0,), (3,), (2, 0, 3), (2, 1, 3)])
@pytest.mark.parametrize("set_shape", [(), (0,), (2, 2), (0, 2)])
def test_any_shape_on_either_side(lib, kind, shape, set_shape):
    elements = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    members = 2 * np.arange(np.prod(set_shape, dtype=int)).reshape(set_shape)
    expected = oracle.isin(elements.ravel().tolist(), members.ravel().tolist())
    found = aset.isin(lib.array(elements), lib.array(members), kind=kind)
    lib.check_flags(found, np.reshape(expected, shape))


# Each side is (values, dtype); a dtype of None leaves the values as Python data.
TABLE_SIZED_FAULTS = [
    (([44], "uint8"), (300, None), [F]),
    (([44], "int8"), ([300, 2**70, -(2**70)], None), [F]),
    (([2**32 - 1], "uint32"), ([-1], "int32"), [F]),
    (([5], "int32"), ([2**40 + 5], None), [F]),
    (([2**40 + 5, 5], None), ([5], "int32"), [F, T]),
    (([4, 9], "int32"), ({9}, None), [F, T]),
    (([4, 9], "int32"), (range(5, 10), None), [F, T]),
    (([4, 9], "int32"), ({9: "a"}.keys(), None), [F, T]),
    (([4, 9], "int32"), ([], None), [F, F]),
    (([T], "bool"), ([T], "bool"), [T]),
]
KNOWN_FAULTS = [
    *TABLE_SIZED_FAULTS,
    (([B + 1], "uint64"), ([B + 2, *PAD], "int64"), [F]),
    (([2**53 + 1], "int64"), ([2**53], "float64"), [F]),
    (([2**24 + 1], "int32"), ([2**24], "float32"), [F]),
    (([2**63 + 1], "uint64"), ([2**63 + 2, 1], None), [F]),
    (([B, B + 1], "int64"), ([B + 1, 0.5], None), [F, T]),
    (([0.3], "float32"), ([0.3], None), [T]),
    ((0.3, None), ([0.3], "float32"), T),
    (([0.3], "float16"), ({0.3, 7}, None), [T]),
    (([0.30078125], "bfloat16"), (0.3, None), [T]),
    (([0.3 + 0.1j], "complex64"), ([0.3 + 0.1j], None), [T]),
    (([0.3], "float32"), (np.float64(0.3), None), [F]),
    (([0.3], "float32"), ([np.float64(0.3), 0.5], None), [F]),
    (([2**24], "float32"), ([2**24 + 1, 0.5], None), [F]),
    (([INF], "float32"), ([1e300], None), [F]),
    (([1e-40, 0], "float32"), ([1e-40], None), [T, F]),
    (([7], "int32"), (["7", *map(str, PAD)], None), [F]),
    (([7, 8], "int32"), (["7", None, 8], None), [F, T]),
    (([5, 5], "float32"), (PAD, "float32"), [F, F]),
    (([2, 1], "complex64"), ([2], "uint32"), [T, F]),
    (([1, 5], "float32"), ([1, 5, NAN, NAN], "float32"), [T, T]),
    (([1, 5], "float32"), ([-NAN, 1, 5], "float32"), [T, T]),
]


@pytest.mark.parametrize("hint", [False, True])
def test_inputs_that_other_libraries_get_wrong(lib, kind, hint):
    ran = 0
    for *sides, expected in TABLE_SIZED_FAULTS if kind == "table" else KNOWN_FAULTS:
        if all(dtype in (None, *lib.dtypes) for _, dtype in sides):
            element, members = (lib.array(*side) if side[1] else side[0] for side in sides)
            lib.check_flags(aset.isin(element, members, hint, kind=kind), expected)
            ran += 1
    assert ran


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "uint64", "float32", "float64"])
@pytest.mark.parametrize("invert", [False, True])
def test_a_handful_of_values_in_any_layout(dtype, invert):
    grid = (np.arange(60_000) % 7).astype(dtype).reshape(200, 300)
    members = np.array([[0], [3]], dtype)
    wanted = set(members.ravel().tolist())
    for x in (grid, grid.T, grid[::-3, 5:9], grid[0, 3, ...]):
        found = aset.isin(x, members, invert=invert)
        assert (type(found), found.dtype, found.shape) == (np.ndarray, bool, x.shape)
        assert found.ravel().tolist() == [(v in wanted) != invert for v in x.ravel().tolist()]


def test_a_table_over_the_middle_of_an_unsigned_range():
    for dtype, middle in (("uint32", 2**31), ("uint64", 2**63)):
        members = np.array([middle - 1, middle], dtype)
        found = aset.isin(np.array([0, middle, middle + 1], dtype), members, kind="table")
        assert found.tolist() == [F, T, F]


@pytest.mark.needs("scatter", "int64")
def test_a_table_at_the_ends_of_int64(lib):
    elements = lib.array([-(2**63), 2**63 - 1, -(2**63) + 1, 0], "int64")
    lib.check_flags(aset.isin(elements, [2**63 - 1], kind="table"), [F, T, F, F])
    lib.check_flags(aset.isin(elements, [-(2**63)], kind="table"), [T, F, F, F])


@pytest.mark.needs("mutable")
def test_out_is_filled_and_returned(lib):
    out = lib.array([[T, T], [F, F]], "bool")
    assert aset.isin(lib.array([[1, 2], [3, 4]]), [2, 3], out=out) is out
    lib.check_flags(out, [[F, T], [T, F]])


@pytest.mark.parametrize("members", [[True], np.ones(10**6, bool)])
def test_out_may_overlap_the_input(members):
    flags = np.arange(300_001) % 3 == 0
    expected = (~flags[:-1]).tolist()
    aset.isin(flags[:-1], members, invert=True, out=flags[1:])
    assert flags[1:].tolist() == expected


@pytest.mark.backends("numpy", "cupy-on-cpu", "cupy")
def test_out_may_overlap_either_operand_on_a_device(lib):
    flags, codes = lib.array(np.arange(1000) % 2 == 0, "bool"), lib.array(np.arange(1000) % 3, "i1")
    lib.check_flags(aset.isin(flags[::-1], [True], out=flags), [F, T] * 500)
    found = aset.isin(codes, codes[1:3], invert=0.5, out=codes.view(bool))
    lib.check_flags(found, ([T, F, F] * 334)[:1000])


@pytest.mark.parametrize("count", [3, 200_000])
def test_out_is_filled_whichever_side_is_indexed(count):
    out = np.zeros((2, 3), bool, order="F")
    assert aset.isin(np.arange(6).reshape(2, 3), np.arange(count) * 2, out=out) is out
    assert out.tolist() == [[T, F, T], [F, T, F]]


def test_compat_signatures(lib):
    elements, members = lib.array([1, 2]), lib.array([2])
    lib.check_flags(aset.compat.torch_isin(elements=elements, test_elements=2, invert=True), [T, F])
    lib.check_flags(aset.compat.paddle_isin(x=elements, test_x=members, name="mask"), [F, T])


@pytest.mark.needs("fast")
def test_colours_of_one_photograph_in_another(lib):
    data = pytest.importorskip("skimage.data")
    first, second = (
        image.astype("int32") @ np.array([1 << 16, 1 << 8, 1], "int32")
        for image in (data.astronaut(), data.coffee())
    )
    expected = oracle.isin(first.ravel().tolist(), second.ravel().tolist())
    assert 0 < sum(expected) < len(expected)
    found = aset.isin(lib.array(first, "int32"), lib.array(second, "int32"))
    lib.check_flags(found, np.reshape(expected, first.shape))


@pytest.mark.needs("large")
@pytest.mark.parametrize(
    ("of", "count"), [("int32", 3), ("int16", 500), ("float32", 500), ("int32", 140_000)]
)
def test_the_first_of_many_repeats_is_found(lib, of, count):
    elements, keys = values.overlapping(of, 140_000, count)
    found = aset.index_of(lib.array(elements, of), lib.array(keys, of))
    assert lib.fetch(found).tolist() == oracle.index_of(elements.tolist(), keys.tolist())


def test_positions_count_in_flattened_keys(lib):
    keys = lib.array([[5, 6], [7, 5]])
    lib.check_indices(aset.index_of(lib.array([[7], [5], [8]]), keys), [[2], [0], [-1]])
    lib.check_indices(aset.index_of(6, keys), 1)
    lib.check_indices(aset.index_of(keys, [0.5, 2**70, 5]), [[2, -1], [-1, 2]])


@pytest.mark.needs("dynamic")
def test_missing_raise(lib):
    x = lib.array(range(1, 9))
    lib.check_indices(aset.index_of(x, range(9), missing="raise"), list(range(1, 9)))
    with pytest.raises(KeyError, match=r"7 of 8 values .*: 1, 3, 4, 5, 6, \.\.\."):
        aset.index_of(x, [2], missing="raise")
    with pytest.raises(KeyError, match=r"1 of 1 values .*: \[1, 2\]"):
        aset.Lookup(lib.array([[2, 1]]), axis=0).index_of([[1, 2]], missing="raise")
