"""take, from arrays."""

import datetime as dt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arrayset as aset
from tests.support import values
from tests.support.checks import objects, same
from tests.support.values import NAN


def taken(items, positions, fill):
    return [fill if position == -1 else items[position] for position in positions]


@pytest.mark.needs("fast")
@settings(max_examples=30)
@given(data=st.data())
def test_values_and_rows(lib, data):
    dtype = data.draw(st.sampled_from(lib.dtypes))
    items = data.draw(values.lists(dtype))
    positions = data.draw(st.lists(st.integers(-1, len(items) - 1), max_size=6))
    places = lib.array(positions, data.draw(st.sampled_from(["int8", "int32"])))
    fill = data.draw(st.sampled_from(values.pool(dtype)))
    found = aset.take(lib.array(items, dtype), places, fill=lib.array(fill, dtype))
    lib.check(found, taken(items, positions, fill), dtype)

    rows = [(item, fill) for item in items]
    table = lib.array(values.matrix(rows, 2), dtype)
    if "int" in dtype or dtype == "bool":
        found, null = aset.take(table, places, fill=[True, False]), (1, 0)
    else:
        found, null = aset.take(table, places), (NAN, NAN)
    lib.check(found, values.matrix(taken(rows, positions, null), 2), dtype)


def test_positions_of_any_shape_and_plain_data_on_either_side(lib):
    lib.check_indices(aset.take([5, 6], lib.array([[1], [-1]]), fill=0), [[6], [0]])
    lib.check_indices(aset.take(lib.array([5, 6]), [[1, 0]]), [[6, 5]])
    lib.check_indices(aset.take(lib.array([5, 6]), 1), 6)
    lib.check_indices(aset.take(lib.array([5, 6]), []), [])


def test_no_match_never_gives_the_last(lib):
    with pytest.raises(ValueError, match=r"1 of 2 positions are -1.*pass fill="):
        aset.take(lib.array([5, 6]), lib.array([0, -1]))


@pytest.mark.parametrize("position", [-2, 2])
def test_a_position_out_of_range(lib, position):
    with pytest.raises(IndexError, match=f"holds {position}, which is out of range for 2 values"):
        aset.take(lib.array([5, 6]), lib.array([0, position]), fill=0)


@pytest.mark.parametrize("positions", [np.array([2**64 - 1], "uint64"), [2**32], [-(2**32)]])
def test_a_huge_position_does_not_wrap(positions):
    with pytest.raises(IndexError, match=str(positions[0])):
        aset.take([5.0, 6.0], positions)


@pytest.mark.parametrize(
    "items",
    [
        np.array([3], "m8[ns]"),
        np.array(["2020"], "M8[D]"),
        objects((1, 2)),
        np.array(["a"], np.dtypes.StringDType(na_object=None)),
        np.ma.array([4]),
    ],
)
def test_the_null_of_each_dtype(items):
    found = aset.take(items, [0, -1])
    assert found.dtype == items.dtype
    assert found.tolist() == [*items.tolist(), None]


@pytest.mark.parametrize(
    ("items", "fill", "dtype"),
    [
        (np.array([7], "uint8"), 255, "uint8"),
        (np.array([7], "uint8"), -1, "int16"),
        (np.array([7], ">i4"), 0, "int32"),
        (np.array([7]), 0.5, "float64"),
        (np.array([7]), None, object),
        (np.array([7], "float32"), 0.5, "float32"),
        (np.array(["a"]), "unknown", "U7"),
        (np.array(["2020"], "M8[D]"), dt.date(1999, 1, 2), "M8[D]"),
        (objects("a"), (1, 2), object),
        (np.array([(1, "a")], "i4,U1"), (0, "z"), "i4,U1"),
    ],
)
def test_fill_is_never_rounded_or_cut(items, fill, dtype):
    found = aset.take(items, [0, -1], fill=fill)
    assert found.dtype == dtype
    assert found.tolist() == [*items.tolist(), fill]
    assert aset.take(items, [0], fill=fill).dtype == dtype


def test_masks_of_values_and_of_positions():
    items = np.ma.array([[1, 2], [3, 4]], mask=[[0, 1], [0, 0]])
    assert aset.take(items, [0, -1], fill=9).tolist() == [[1, None], [9, 9]]
    assert aset.take(items[:0], [-1]).tolist() == [[None, None]]
    positions = np.ma.array([1, 99, -1], mask=[0, 1, 1])
    assert aset.take([5, 6], positions).tolist() == [6, None, None]
    assert aset.take(items, positions, fill=0).tolist() == [[3, 4], [None, None], [None, None]]
    records = np.ma.array([(1, 2)], "i4,i4", mask=[(0, 1)])
    assert aset.take(records, [0, -1]).tolist() == [(1, None), (None, None)]


def test_several_columns():
    key = aset.columns([1, 2], [0.5, 1.5])
    ids, weights = aset.take(key, [1, -1], fill=0)
    assert (ids.tolist(), weights.tolist()) == ([2, 0], [1.5, 0])
    assert same(aset.take(((1, 2), (3, 4)), [1]), [3, 4])  # plain tuples are rows
    with pytest.raises(ValueError, match="each of the 2 columns"):
        aset.take(key, [1], fill=(0, 0, 0))


def test_a_quantity_keeps_its_unit():
    units = pytest.importorskip("astropy.units")
    found = aset.take([2, 1] * units.m, [1, -1], fill=0 * units.m)
    assert (found == [1, 0] * units.m).all()
    with pytest.raises(TypeError, match="unit"):
        aset.take([2, 1] * units.m, [1, -1], fill=1 * units.km)


def test_the_class_of_the_values_drops_no_mask():
    positions = np.ma.array([0, 0], mask=[0, 1])
    assert aset.take(np.rec.array([(1, 2)]), positions).tolist() == [(1, 2), (None, None)]
    units = pytest.importorskip("astropy.units")
    with pytest.raises(TypeError, match=r"positions.filled\(-1\)"):
        aset.take([2] * units.m, positions, fill=0 * units.m)


def test_values_on_disk(tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "values.h5", "w") as file:
        rows = file.create_dataset("rows", data=np.arange(20.0).reshape(10, 2), chunks=(3, 2))
        assert same(aset.take(rows, [7, -1, 0, 7]), [14, 15, NAN, NAN, 0, 1, 14, 15])


@pytest.mark.backends("torch", "jax32")
def test_text_beside_positions_on_the_cpu(lib):
    assert aset.take(["a", "b"], lib.array([1, -1]), fill="none").tolist() == ["b", "none"]


@pytest.mark.backends("torch", "torch-device", "paddle")
@pytest.mark.parametrize("options", [{}, {"fill": 0}])
def test_gradients_reach_the_values(lib, options):
    weights = lib.array([1, 2, 3], "float32")
    weights.requires_grad = True
    found = aset.take(weights, lib.array([[1, -1], [1, 0]]), **options)
    lib.check(found.detach(), [[2, options.get("fill", NAN)], [2, 1]], "float32")
    found.sum().backward()
    lib.check(weights.grad, [1, 2, 0], "float32")


@pytest.mark.parametrize(
    ("items", "positions", "options", "error", "message"),
    [
        ([1], [True], {}, TypeError, r"values\[mask\]"),
        ([1], [0.0], {}, TypeError, "must be integers"),
        ([1], {0}, {}, TypeError, "no order"),
        (1, [0], {}, ValueError, "no axis"),
        (["a"], [-1], {}, ValueError, "no null"),
        ([], [0], {}, IndexError, "for 0 values"),
        ([1], [0, 0], {"fill": [1, 2]}, ValueError, "must be a scalar"),
        ([2**53 + 1], [0], {"fill": NAN}, ValueError, "is sure to hold"),
    ],
)
def test_refusals(items, positions, options, error, message):
    with pytest.raises(error, match=message):
        aset.take(items, positions, **options)
