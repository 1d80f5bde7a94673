import numpy as np
import pytest
from numpy.exceptions import AxisError

import arrayset as aset

NON_ARRAYS = [None, object(), {1: 2}, iter([1]), len]


@pytest.mark.parametrize("bad", NON_ARRAYS, ids=lambda bad: type(bad).__name__)
def test_a_non_array_is_named(bad):
    for name, call in {
        "element": lambda: aset.isin(bad, [1]),
        "test_elements": lambda: aset.isin([1], bad),
        "keys": lambda: aset.Lookup(bad),
        "ar": lambda: aset.unique(bad),
        "ar2": lambda: aset.union1d([1], bad),
        "x": lambda: aset.isnan(bad),
    }.items():
        with pytest.raises(TypeError, match=f"^{name} must be .* got {type(bad).__name__}"):
            call()


@pytest.mark.parametrize(
    "call",
    [
        lambda s: aset.isin(s, [1]),
        lambda s: aset.index_of([1], s),
        lambda s: aset.Lookup(s, axis=1),
        lambda s: aset.Lookup([1]).contains(s),
        lambda s: aset.duplicated(s),
        lambda s: aset.unique(s, return_inverse=True),
        lambda s: aset.intersect1d(s, [1], return_indices=True),
        lambda s: aset.isnan(s),
    ],
)
def test_a_set_is_refused_where_positions_matter(call):
    with pytest.raises(TypeError, match="no order"):
        call({1, 2})


@pytest.mark.parametrize("ragged", [[[1, 2], [3]], [1, [2]], [np.zeros(2), np.zeros(3)]])
def test_a_ragged_list(ragged):
    with pytest.raises(ValueError, match="test_elements is a ragged list"):
        aset.isin([1], ragged)


def test_two_libraries(lib):
    other = pytest.importorskip("torch" if "strict" in lib.name else "array_api_strict")
    if lib.family == "numpy":
        assert bool(aset.isin(lib.array([1]), other.asarray([1]))[0])
        return
    with pytest.raises(TypeError, match=r"element is a .* and test_elements is a .* same library"):
        aset.isin(lib.array([1]), other.asarray([1]))


@pytest.mark.backends("strict", "torch", "torch-cuda")
def test_two_devices(lib):
    strict = lib.name == "strict"
    elsewhere = lib.xp.asarray([True]) if strict else lib.array([1], "bool").to("meta")
    with pytest.raises(RuntimeError, match="same device"):
        aset.isin(lib.array([1]), elsewhere)
    with pytest.raises(RuntimeError, match="same device"):
        aset.isin(lib.array([1]), [1], out=elsewhere)


@pytest.mark.needs("mutable")
def test_a_refusal_leaves_inputs_and_out_unchanged(lib):
    x, out = lib.array([1, 2]), lib.array([True, False], "bool")
    refusals = [
        (ValueError, "kind must be", {"kind": "quick"}, [2]),
        (ValueError, "kind='table'", {"kind": "table"}, [2.5]),
        (TypeError, "test_elements", {}, None),
    ]
    if lib.scatter:
        refusals.append((RuntimeError, "exceed the maximum", {"kind": "table"}, [-1, 2**31 - 1]))
    else:
        refusals.append((ValueError, "integer-array assignment", {"kind": "hash"}, [2]))
    for error, message, options, members in refusals:
        with pytest.raises(error, match=message):
            aset.isin(x, members, out=out, **options)
    lib.check_flags(out, [True, False])
    lib.check_indices(x, [1, 2])


def test_an_unsuitable_out(lib):
    x = lib.array([1, 2])
    for function in (lambda out: aset.isin(x, [1], out=out), lambda out: aset.isnan(x, out)):
        with pytest.raises(TypeError, match="out must have dtype bool"):
            function(lib.array([0, 0]))
        with pytest.raises(TypeError, match="out must be a"):
            function([False, False] if lib.family == "numpy" else np.zeros(2, bool))
        with pytest.raises(ValueError, match=r"out must have shape \(2,\), got \(1,\)"):
            function(lib.array([False], "bool"))
        if not lib.mutable:
            with pytest.raises(TypeError, match="immutable"):
                function(lib.array([False, False], "bool"))


def test_a_read_only_out():
    with pytest.raises(TypeError, match="read-only"):
        aset.isin([1], [1], out=np.broadcast_to(False, (1,)))


def test_mismatched_shapes_and_axes(lib):
    wide, narrow = lib.array(np.zeros((2, 3))), lib.array(np.zeros((4, 2)))
    with pytest.raises(ValueError, match=r"row shapes differ: \(3,\) in element and \(2,\)"):
        aset.isin(wide, narrow, axis=0)
    with pytest.raises(ValueError, match="row shapes differ"):
        aset.union1d(wide, narrow, axis=0, size=1)
    with pytest.raises(ValueError, match="batch shapes differ"):
        aset.index_of(wide, narrow, batch_dims=1)
    for batch_dims in (-1, 3):
        with pytest.raises(ValueError, match="batch_dims must be from 0 to 2"):
            aset.nunique(wide, batch_dims=batch_dims)
    with pytest.raises(ValueError, match="batch axes"):
        aset.isin(wide, wide, axis=0, batch_dims=1)
    for call in (aset.unique, aset.duplicated, aset.nunique, aset.Lookup):
        with pytest.raises(AxisError):
            call(wide, axis=2)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "size must not be negative", lambda: aset.unique([1], size=-1)),
        (TypeError, "size must be", lambda: aset.unique([1], size=1.5)),
        (ValueError, "fill_value=0.5", lambda: aset.unique([1], size=2, fill_value=0.5)),
        (ValueError, "a scalar", lambda: aset.unique([1], size=2, fill_value=[1, 2])),
        (ValueError, "keep must be", lambda: aset.duplicated([1], keep=True)),
        (ValueError, "missing must be", lambda: aset.index_of([1], [1], missing="skip")),
        (TypeError, "missing must be", lambda: aset.index_of([1], [1], missing=0.5)),
        (ValueError, "does not fit", lambda: aset.index_of([1], [1], missing=2**70)),
        (ValueError, "at least 1", lambda: aset.set_num_threads(0)),
        (TypeError, "must be an integer", lambda: aset.set_num_threads(1.5)),
    ],
)
def test_bad_options(error, message, call):
    with pytest.raises(error, match=message):
        call()


def test_an_axis_that_is_no_integer():
    with pytest.raises(TypeError, match="integer argument expected for axis"):
        aset.unique([[1]], axis=(0,))


def test_dates_that_no_unit_holds():
    with pytest.raises(TypeError, match="no dtype holds both"):
        aset.union1d(np.zeros(1, "M8[D]"), np.zeros(1, "M8[as]"))
