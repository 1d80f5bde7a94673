"""intersect1d, setdiff1d, setxor1d and union1d."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from tests.support import oracle, values
from tests.support.checks import F, T, size_for
from tests.support.values import NAN

B = 2**60
NAMES = ["intersect1d", "setdiff1d", "setxor1d", "union1d"]


@pytest.mark.needs("fast")
@pytest.mark.parametrize("name", NAMES)
@given(data=st.data(), equal_nan=st.booleans())
def test_agrees_with_the_oracle(lib, name, data, equal_nan):
    dtype = data.draw(st.sampled_from(lib.dtypes))
    first, second = data.draw(values.lists(dtype)), data.draw(values.lists(dtype))
    size, fill = data.draw(values.sizes(lib)), data.draw(st.sampled_from([None, 1]))
    options = {} if name == "union1d" else {"equal_nan": equal_nan}
    expected = getattr(oracle, name)(first, second, **options)
    if size is not None:
        expected = oracle.fit(expected, size, fill or (expected or [0])[0])
    arrays = lib.array(first, dtype), lib.array(second, dtype)
    lib.check(getattr(aset, name)(*arrays, size=size, fill_value=fill, **options), expected, dtype)


@pytest.mark.needs("fast")
@given(data=st.data())
def test_indices_and_own_order(lib, data):
    dtype = data.draw(st.sampled_from(lib.dtypes))
    first, second = data.draw(values.lists(dtype)), data.draw(values.lists(dtype))
    arrays, size = (lib.array(first, dtype), lib.array(second, dtype)), data.draw(values.sizes(lib))

    def fit(found, fill):
        return found if size is None else oracle.fit(found, size, fill)

    _, *indices = aset.intersect1d(*arrays, return_indices=True, equal_nan=True, size=size)
    shared = oracle.intersect1d(first, second, equal_nan=True)
    for found, side in zip(indices, (first, second), strict=True):
        lib.check_indices(found, fit(oracle.index_of(shared, side, True), len(side)))
    left = [v for v, hit in zip(first, oracle.isin(first, second), strict=True) if not hit]
    expected = fit(left, min(left, key=oracle.rank, default=0))
    lib.check(aset.setdiff1d(*arrays, assume_unique=True, size=size), expected, dtype)


def promoted(lib, first, second):
    pair = {first, second}
    if len(pair) == 1 or ("uint64" in pair and any(d.startswith("int") for d in pair)):
        return first
    if pair == {"float16", "bfloat16"}:
        return "float32"
    result = np.result_type(*(dtype.replace("bfloat", "float") for dtype in pair)).name
    result = "bfloat16" if result == "float16" and "bfloat16" in pair else result
    halved = {"int64": "int32", "float64": "float32", "complex128": "complex64"}
    return result if result in lib.dtypes else halved[result]


@pytest.mark.needs("fast", "dynamic")
def test_every_pair_of_dtypes(lib, dtype):
    first = values.pool(dtype)
    for other in lib.dtypes:
        second, result = values.pool(other), promoted(lib, dtype, other)
        arrays = lib.array(first, dtype), lib.array(second, other)
        lib.check(aset.setdiff1d(*arrays), oracle.setdiff1d(first, second), dtype)
        lib.check(aset.intersect1d(*arrays), oracle.intersect1d(first, second), result)
        for name in ("union1d", "setxor1d"):
            expected = getattr(oracle, name)(first, second)
            if all(oracle.isin(expected, values.pool(result), equal_nan=True)):
                lib.check(getattr(aset, name)(*arrays), expected, result)
            else:
                with pytest.raises(ValueError, match="cannot hold exactly"):
                    getattr(aset, name)(*arrays)


@pytest.mark.needs("uint64")
def test_inputs_that_other_libraries_get_wrong(lib):
    unsigned, signed = lib.array([7, B + 1], "uint64"), lib.array([7, B + 2], "int64")
    lib.check(aset.intersect1d(unsigned, signed, size=2, fill_value=0), [7, 0], "uint64")
    lib.check(aset.intersect1d(signed, [], size=1), [0], "int64")
    lib.check(aset.union1d([], signed, size=2), [7, B + 2], "int64")
    lib.check_indices(aset.intersect1d(lib.array([3, 8]), [8, 3], True, size=2), [3, 8])
    lib.check_indices(aset.setdiff1d(lib.array([4, 6]), [6], size=0), [])


def test_plain_data_takes_on_the_other_library(lib):
    x = lib.array([5, 1, 3])
    lib.check_indices(aset.union1d(x, {2}, size=4), [1, 2, 3, 5])
    lib.check_indices(aset.setdiff1d([9, 3], x, size=2, fill_value=-1), [9, -1])
    lib.check_indices(aset.setxor1d(np.array([3, 4]), x, size=3), [1, 4, 5])
    lib.check_indices(aset.intersect1d([2**40 + 5, 3], x, size=2, fill_value=-1), [3, -1])


@pytest.mark.backends("jax32")
def test_plain_data_is_not_truncated_to_32_bits(lib):
    with pytest.raises(ValueError, match="cannot hold exactly"):
        aset.union1d(lib.array([1]), [2**40 + 5])


def test_default_handling_of_nan():
    x = np.array([NAN, 1, NAN])
    assert oracle.comparable(aset.intersect1d(x, x)) == [1]
    assert oracle.comparable(aset.setdiff1d(x, x)) == ["NaN"]
    assert oracle.comparable(aset.setxor1d(x, x)) == ["NaN", "NaN"]
    assert oracle.comparable(aset.union1d(x, x)) == [1, "NaN"]


@pytest.mark.needs("large", "dynamic", "uint32")
@pytest.mark.parametrize("name", NAMES)
def test_large_inputs(lib, name):
    first, second = values.overlapping("uint32", 70_000, 50_000)
    found = getattr(aset, name)(lib.array(first, "uint32"), lib.array(second, "uint32"))
    operation = {"intersect1d": "and", "setdiff1d": "sub", "setxor1d": "xor", "union1d": "or"}[name]
    expected = getattr(set(first.tolist()), f"__{operation}__")(set(second.tolist()))
    lib.check(found, sorted(expected), "uint32")


@pytest.mark.parametrize(
    ("of", "special", "size"),
    [
        *product(["uint8", "int64", "uint64"], [[], [0]], [300]),
        *product(["float32", "float64"], [[], [0], [-0.0], [0.0, -0.0], [NAN]], [300]),
        *product(["uint8", "int64", "uint64"], [[0]], [40_000]),
        ("float32", [0.0, -0.0], 140_000),
        ("float64", [NAN], 140_000),
    ],
    ids=str,
)
def test_plain_arrays_of_one_dtype(of, special, size):
    rng = np.random.default_rng(0)
    x, y = (np.append(rng.integers(1, size, n), special).astype(of) for n in (size, size // 8))
    for name in ("intersect1d", "setdiff1d", "setxor1d", "union1d"):
        found = getattr(aset, name)(x[::-1], y[:, None])
        assert found.dtype == of
        expected = getattr(oracle, name)(x.tolist(), y.tolist())
        assert oracle.comparable(found.tolist()) == oracle.comparable(expected)


@pytest.mark.parametrize("of", ["U4", "S4", "T", "complex64"])
@pytest.mark.parametrize("count", [0, 30, 40_000])
def test_symmetric_difference_of_values_of_several_words(of, count):
    numbers = np.random.default_rng(0).integers(0, count + 9, count + 20) % 9_999
    x = (numbers + 1j * (numbers % 3) if "c" in of else numbers.astype("U4")).astype(of)
    first, second = x[:count], x[count:]
    for pair in ((first, second), (second, first)):
        found = aset.setxor1d(*pair)
        assert found.dtype == x.dtype
        assert found.tolist() == sorted({*first.tolist()} ^ {*second.tolist()}, key=oracle.rank)


@pytest.mark.needs("fast")
@pytest.mark.parametrize("name", NAMES)
@given(data=st.data(), equal_nan=st.booleans(), promise=st.booleans(), in_order=st.booleans())
def test_two_sets_sorted_or_by_appearance(lib, name, data, equal_nan, promise, in_order):
    dtype = data.draw(st.sampled_from([d for d in lib.dtypes if "complex" not in d]))
    first, second = (data.draw(values.lists(dtype, 20)) for _ in range(2))
    first, second = map(oracle.ascending, (first, second)) if promise else (first, second)
    options = {} if name == "union1d" else {"equal_nan": equal_nan}
    expected = getattr(oracle, name)(first, second, **options)
    if not in_order and name == "setxor1d":
        sides = ((first, second), (second, first))
        expected = [
            v for a, c in sides for v in oracle.by_appearance(oracle.setdiff1d(a, c, equal_nan), a)
        ]
    elif not in_order:
        expected = oracle.by_appearance(expected, first + second)
    x, y = lib.array(first, dtype), lib.array(second, dtype)
    options |= {"assume_sorted": promise, "sorted": in_order}
    lib.check(getattr(aset, name)(x, y, size=size_for(lib, expected), **options), expected, dtype)
    padded = oracle.fit(expected, 45, min(expected, key=oracle.rank, default=0))
    lib.check(getattr(aset, name)(x, y, size=45, **options), padded, dtype)
    if name == "intersect1d":
        _, *places = aset.intersect1d(x, y, False, True, size=len(expected), **options)
        for found, side in zip(places, (first, second), strict=True):
            lib.check_indices(found, oracle.index_of(expected, side, True))


def test_assume_unique_keeps_its_effect_whatever_sorted_is():
    for in_order in (T, F):
        assert aset.setdiff1d([3, 1, 3], [], True, sorted=in_order).tolist() == [3, 1, 3]
    with pytest.raises(TypeError, match="no order"):
        aset.union1d({1}, [2], sorted=False)
