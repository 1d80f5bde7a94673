"""Every method of every host engine gives the answers of plain Python, as the definitions do.

Thresholds are shrunk, and the inputs are drawn in the shapes that make one method or another win.
"""

from itertools import product

import numpy as np
import pytest

import arrayset as aset
from tests.support import oracle
from tests.support.checks import same

LOWEST, HIGHEST = -(2**63), 2**63 - 1


@pytest.fixture(params=["portable", "numpy", "compiled"], autouse=True)
def _each_engine(request, use_engine, shrunk):
    use_engine(request.param)


def wide(rng, count):
    return rng.integers(LOWEST, HIGHEST, count, endpoint=True)


def in_runs(rng, count):
    return np.repeat(rng.choice(wide(rng, 9), count), rng.integers(20, 120, count).tolist())[:count]


def nearly_sorted(rng, count):
    x = np.sort(rng.choice(wide(rng, count), count))
    x[count // 2 :][:3] = x[count // 2 :][:3][::-1]
    return x


SHAPES = {
    "narrow": lambda rng, count: rng.integers(-20, 20, count),
    "narrow with an outlier": lambda rng, count: np.append(rng.integers(0, 9, count - 1), HIGHEST),
    "few": lambda rng, count: rng.choice(wide(rng, 3), count),
    "few and rare": lambda rng, count: np.where(
        rng.random(count) < 0.05, wide(rng, count), rng.choice(wide(rng, 3), count)
    ),
    "many": lambda rng, count: rng.choice(wide(rng, count), count),
    "late variety": lambda rng, count: np.append(np.zeros(count // 3, "i8"), wide(rng, count)),
    "clusters at the ends": lambda rng, count: (
        rng.choice([LOWEST, -50, HIGHEST - 99], count) + rng.integers(0, 100, count)
    ),
    "runs": in_runs,
    "sorted": lambda rng, count: np.sort(rng.choice(wide(rng, count), count)),
    "nearly sorted": nearly_sorted,
}
shapes = pytest.mark.parametrize("shape", SHAPES)


def draw(shape, dtype, count, seed=0):
    """An array of about `count` values. Floats get a few NaNs, and zeros of both signs."""
    rng = np.random.default_rng([seed, count])
    x = SHAPES[shape](rng, count).astype(dtype)
    if x.dtype.kind in "fc" and "sorted" not in shape and count > 9:
        x[rng.choice(count, 4, replace=False)] = np.nan, np.nan, -0.0, 0.0
    return x


def pair(shape, dtype, elements, members):
    """Elements, and members of which about half are among them."""
    x, others = draw(shape, dtype, elements), draw(shape, dtype, members, seed=1)
    rng = np.random.default_rng(members)
    return x, np.where(rng.random(len(others)) < 0.5, rng.choice(x, len(others)), others)


def rows_of(matrix):
    return list(map(tuple, matrix.tolist()))


@shapes
@pytest.mark.parametrize("of", ["int64", "uint32", "int8", "float64"])
def test_matching(shape, of):
    for sizes in [(3, 3), (7, 12), (300, 2), (300, 12), (300, 400), (6, 300), (40, 600), (40, 9)]:
        x, y = pair(shape, of, *sizes)
        for equal_nan in (False, True) if of == "float64" else (False,):
            expected = oracle.index_of(x.tolist(), y.tolist(), equal_nan)
            found = [position >= 0 for position in expected]
            assert aset.index_of(x, y, equal_nan=equal_nan).tolist() == expected
            assert aset.isin(x, y, equal_nan=equal_nan).tolist() == found
            assert aset.isin(x, y.tolist(), invert=True, equal_nan=equal_nan).tolist() == [
                not hit for hit in found
            ]
            assert aset.Lookup(y, equal_nan=equal_nan).index_of(x).tolist() == expected
            assert aset.issubset(x, y, equal_nan=equal_nan) == all(found)
            assert aset.isdisjoint(x, y, equal_nan=equal_nan) == (not any(found))


@pytest.mark.parametrize("of", ["U20", "complex128", "O", "T"])
def test_matching_values_of_several_words(of):
    for shape, sizes in product(["narrow", "many"], [(20, 2), (300, 2), (300, 90), (6, 300)]):
        x, y = (side.astype(of) for side in pair(shape, "U20" if of == "T" else of, *sizes))
        expected = oracle.index_of(x.tolist(), y.tolist())
        assert aset.index_of(x, y).tolist() == expected
        assert aset.isin(x, y).tolist() == [position >= 0 for position in expected]


@shapes
@pytest.mark.parametrize("of", ["int64", "uint32", "float32"])
def test_grouping(shape, of):
    largest = 2_500 if shape == "runs" else 700  # it takes a larger sample to see runs
    for count, equal_nan in product(
        [6, 25, largest], (True, False) if of == "float32" else (True,)
    ):
        x = draw(shape, of, count)
        items = x.tolist()
        values, *fields = oracle.unique(items, equal_nan)
        assert same(aset.unique(x, equal_nan=equal_nan), values)
        for wanted in [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)]:
            _, *found = aset.unique(x, *map(bool, wanted), equal_nan=equal_nan)
            expected = [field for field, is_wanted in zip(fields, wanted, strict=True) if is_wanted]
            assert [field.tolist() for field in found] == expected
        in_order = oracle.unique(items, equal_nan, in_order=False)[0]
        assert same(aset.unique(x, sorted=False, equal_nan=equal_nan), in_order)
        assert aset.nunique(x, equal_nan=equal_nan) == len(values)
        for keep in ("first", "last", False):
            found = aset.duplicated(x, keep=keep, equal_nan=equal_nan)
            assert found.tolist() == oracle.duplicated(items, keep, equal_nan)


@pytest.mark.parametrize("of", ["int64", "float64"])
def test_grouping_with_a_mask(of):
    x = draw("many", of, 200)
    masked = np.ma.array(x, mask=np.arange(200) % 7 == 0)
    for equal_nan in (True, False):
        expected = oracle.unique(masked.compressed().tolist(), equal_nan)[0]
        found = aset.unique(masked, equal_nan=equal_nan).tolist()
        assert oracle.comparable(found) == [*oracle.comparable(expected), None]


def test_grouping_many_objects():
    x = draw("many", "U20", 400).astype(object)
    assert aset.duplicated(x).tolist() == oracle.duplicated(x.tolist(), "first")


@pytest.mark.parametrize("shape", ["narrow", "few", "few and rare", "many"])
@pytest.mark.parametrize("width", [2, 3, 9])
def test_rows(shape, width):
    x = draw(shape, "int64", 150 * width).reshape(-1, width)
    x[::5] = x[1::5]
    x[2::50, 0] = x[3::50, 0]
    y = x[np.random.default_rng(0).integers(0, 75, 60)]
    values, *fields = aset.unique(x, True, True, True, axis=0)
    assert (rows_of(values), *(field.tolist() for field in fields)) == oracle.unique(rows_of(x))
    assert aset.duplicated(x, axis=0).tolist() == oracle.duplicated(rows_of(x), "first")
    assert aset.index_of(x, y, axis=0).tolist() == oracle.index_of(rows_of(x), rows_of(y))
    assert aset.isin(y[:9], x, axis=0).tolist() == oracle.isin(rows_of(y[:9]), rows_of(x))


@pytest.mark.parametrize("sizes", [(40, 3, 2), (12, 9, 8), (3, 90, 20)])
def test_batches(sizes):
    batches, elements, members = sizes
    x, y = (draw("narrow", "int64", batches * n).reshape(batches, n) for n in (elements, members))
    expected = [oracle.index_of(*rows) for rows in zip(x.tolist(), y.tolist(), strict=True)]
    assert aset.index_of(x, y, batch_dims=1).tolist() == expected
    assert aset.nunique(x, batch_dims=1).tolist() == [len(set(row)) for row in x.tolist()]


@pytest.mark.parametrize("shape", ["narrow", "many", "clusters at the ends"])
@pytest.mark.parametrize("of", ["int64", "float64", "U20"])
def test_set_operations(shape, of):
    for sizes, name in product(
        [(7, 5), (200, 300), (5, 300)], ["intersect1d", "setdiff1d", "setxor1d", "union1d"]
    ):
        x, y = pair(shape, of, *sizes)
        expected = getattr(oracle, name)(x.tolist(), y.tolist())
        assert same(getattr(aset, name)(x, y), expected)
        assert same(getattr(aset, name)(np.sort(x), np.sort(y), assume_sorted=True), expected)


@pytest.mark.parametrize("gap", [2**62, 2**63, 2**63 + 2**62])
def test_sorted_operands_that_span_nearly_all_words(gap):
    """A merge needs one spare bit. Without it, words 2**63 apart would be taken for equal."""
    low = [LOWEST + step for step in range(0, 80, 2)]
    x = np.array([*low[:8], *(word + gap + 1 for word in low[:8])])
    y = np.array([*(word + 1 for word in low), *(word + gap for word in low), x[-1]])
    y.sort()
    found = aset.setdiff1d(x, y, assume_sorted=True)
    assert found.tolist() == oracle.setdiff1d(x.tolist(), y.tolist())


@pytest.mark.parametrize("shape", ["runs", "narrow", "many"])
def test_remap(shape):
    x, keys = pair(shape, "int64", 400, 12)
    values = np.arange(len(keys)) * 10
    positions = oracle.index_of(x.tolist(), keys.tolist())
    expected = [10 * p if p >= 0 else v for p, v in zip(positions, x.tolist(), strict=True)]
    assert aset.remap(x, keys, values, default=x).tolist() == expected
    grid = x.reshape(20, 20).T
    assert aset.remap(grid, keys, values, default=grid).T.ravel().tolist() == expected
    assert aset.remap(x, x, np.arange(400)).tolist() == oracle.index_of(x.tolist(), x.tolist())
    with pytest.raises(KeyError):
        aset.remap(x, keys[:1], values[:1])


@pytest.mark.parametrize("shape", ["narrow", "many", "sorted"])
def test_join(shape):
    x, y = pair(shape, "int64", 120, 90)
    for right in (y, np.sort(y)):
        pairs = product(enumerate(x.tolist()), enumerate(right.tolist()))
        expected = [(i, j) for (i, first), (j, second) in pairs if first == second]
        assert list(zip(*(side.tolist() for side in aset.join(x, right)), strict=True)) == expected


@pytest.mark.parametrize("of", ["int64", "float32"])
def test_runs(of):
    x = draw("runs", of, 500)
    items = oracle.comparable(x.tolist())
    heads = [i for i in range(500) if i == 0 or items[i] != items[i - 1]]
    assert same(aset.unique_consecutive(x), x[heads].tolist())
    _, counts = aset.unique_consecutive(x, return_counts=True)
    assert counts.tolist() == np.diff([*heads, 500]).tolist()


def test_predicates():
    grid = draw("many", "float64", 2_000).reshape(40, 50)
    for x in (grid, grid.T, grid[:, ::2], grid[:1], np.zeros((40, 50))):
        expected = [[value != value for value in row] for row in x.tolist()]
        assert aset.isnan(x).tolist() == expected
        assert aset.isnan(x, np.empty(x.shape, bool)).tolist() == expected
        assert aset.any_nan(x) == any(map(any, expected))
        assert aset.all_finite(x) == (not any(map(any, expected)))
