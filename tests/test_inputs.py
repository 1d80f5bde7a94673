"""Inputs as users hold them: every layout, container and NumPy-only dtype."""

import array
import collections
import datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.dtypes import StringDType

import arrayset as aset

from . import oracle, values
from .values import NAN

T, F = True, False


def objects(*items):
    return np.fromiter(items, dtype=object)


def same(found, expected):
    return oracle.comparable(np.ravel(found).tolist()) == oracle.comparable(expected)


def check_every_function(x, y, first, second):
    """`first` and `second` are the values of `x` and `y`, flattened."""
    for equal_nan in (F, T):
        assert same(
            aset.index_of(x, y, equal_nan=equal_nan), oracle.index_of(first, second, equal_nan)
        )
        found = aset.Lookup(y, equal_nan=equal_nan).contains(x)
        assert same(found, oracle.isin(first, second, equal_nan))
    assert same(aset.isin(x, y), oracle.isin(first, second))
    for found, expected in zip(aset.unique(x, T, T, T), oracle.unique(first), strict=True):
        assert same(found, expected)
    assert same(aset.unique(x), oracle.unique(first)[0])
    assert same(aset.duplicated(x, keep="last"), oracle.duplicated(first, "last"))
    for name in ("intersect1d", "setdiff1d", "setxor1d", "union1d"):
        assert same(getattr(aset, name)(x, y), getattr(oracle, name)(first, second))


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
@pytest.mark.parametrize("of", ["int64", "uint16", "float32", "complex128", "U3"])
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
    for column in (pd.Series(ids, dtype="Int64"), pl.Series(ids), pa.array(ids)):
        assert aset.isin(column, [2**60]).tolist() == [F, F, T]
        assert aset.index_of(np.array([2**60]), column).tolist() == [2]
        assert aset.isnan(column).tolist() == [F, T, F]


TEXT = st.lists(st.text("ab\0é😀", max_size=10).map(lambda text: text.rstrip("\0")), max_size=8)


@given(TEXT, TEXT, st.sampled_from("UTO"), st.sampled_from("UTO"))
def test_text(first, second, kind_of_first, kind_of_second):
    x, y = np.array(first, kind_of_first), np.array(second + first[:1], kind_of_second)
    check_every_function(x, y, first, second + first[:1])
    encoded = [[text.encode() for text in side] for side in (first, second + first[:1])]
    check_every_function(*(np.array(side, "S") for side in encoded), *encoded)


@pytest.mark.parametrize("of", ["U", "S", "T", "O"])
def test_many_strings(of):
    elements, members = (
        side.astype("U" if of == "O" else of).astype(of)
        for side in values.overlapping("int64", 40_000, 3_000)
    )
    check_every_function(elements, members, elements.tolist(), members.tolist())


def test_text_never_equals_numbers_or_bytes():
    assert not aset.isin(["7"], [7, b"7"]).any()
    assert not aset.isin(np.array([b"7"]), np.array(["7"])).any()
    assert aset.isin([7, "7", "a\0"], ["7", "a"]).tolist() == [F, T, F]
    assert aset.intersect1d([7], ["7"]).size == 0
    with pytest.raises(ValueError, match="cannot hold exactly"):
        aset.union1d([7], ["7"])
    assert aset.unique([7, "7", 7.0, None]).tolist() == [7, "7", None]


@pytest.mark.parametrize("missing", [NAN, None])
def test_the_missing_string(missing):
    x = np.array(["b", missing, "a", missing, "nan", "None"], StringDType(na_object=missing))
    assert aset.isin(x, x).tolist() == [T, F, T, F, T, T]
    assert aset.index_of(x, x[1:], equal_nan=True).tolist() == [-1, 0, 1, 0, 3, 4]
    assert aset.isin(x, ["nan", "None"], equal_nan=True).tolist() == [F, F, F, F, T, T]
    assert aset.unique(x, return_index=True)[1].tolist() == [5, 2, 0, 4, 1]
    assert aset.union1d(x, ["z"]).dtype == x.dtype
    assert aset.unique_values(x).tolist() == ["None", "a", "b", "nan", missing, missing]
    assert aset.unique_all(x).indices.tolist() == [5, 2, 0, 4, 1, 3]


def test_dates_do_not_overflow_across_units():
    day, tick = np.array(["2500-01-01"], "M8[D]"), np.array(["1915-06-14T00:25:26.290448384"], "M8")
    for x, y in ((day, tick), (tick, day), (day, tick.repeat(3)), (tick, day.repeat(3))):
        assert not aset.isin(x, y).any()
    assert aset.isin([day[0], tick[0]], tick).tolist() == [F, T]
    assert aset.intersect1d(day, tick).size == 0
    with pytest.raises(ValueError, match="cannot hold exactly"):
        aset.union1d(day, tick)


UNITS = ["Y", "3M", "M", "W", "D", "12h", "s", "ns"]


@pytest.mark.parametrize("first", UNITS)
@pytest.mark.parametrize("second", UNITS)
def test_dates_across_units(first, second):
    moments = np.array(["1970-01-01", "1968-04-01", "2015-01-01", "2015-01-02T12", "NaT"], "M8[ns]")
    x, y = moments.astype(f"M8[{first}]"), moments.astype(f"M8[{second}]")
    ticks = [[NAN if t is None else t for t in side.astype("M8[ns]").tolist()] for side in (x, y)]
    for equal_nan in (F, T):
        assert same(aset.index_of(x, y, equal_nan=equal_nan), oracle.index_of(*ticks, equal_nan))
    assert np.isnat(aset.unique(x)[-1])


def test_durations_and_python_times():
    seconds = np.array([0, 86_400, 1], "m8[s]")
    assert aset.isin(seconds, np.array([1], "m8[D]")).tolist() == [F, T, F]
    assert aset.isin(np.array([1, 0], "m8[as]"), np.array([0, 1], "m8[W]")).tolist() == [F, T]
    assert aset.isin(seconds, [datetime.timedelta(days=1), 1]).tolist() == [F, T, F]
    assert not aset.isin(seconds, seconds.view("M8[s]")).any()
    dates = np.array(["2020-01-01", "2020-01-01T00:00:00.000000001"], "M8[ns]")
    assert aset.isin(dates, [datetime.date(2020, 1, 1)] * 5).tolist() == [T, F]
    stamp = pytest.importorskip("pandas").Timestamp(dates[1])
    assert aset.isin(dates, [stamp]).tolist() == [F, T]
    assert aset.isin(dates, [stamp.tz_localize("UTC")]).tolist() == [F, F]


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="longdouble is float64 here")
@pytest.mark.parametrize("of", [np.longdouble, np.clongdouble])
def test_longdouble(of):
    one, limits = np.longdouble(1), np.finfo(np.longdouble)
    ordered = [
        -np.inf,
        -one - limits.eps,
        -one,
        0,
        limits.smallest_subnormal,
        one,
        one + limits.eps,
    ]
    ordered = np.array([*ordered, np.longdouble(2**63) + 1, limits.max, np.inf, NAN], of)
    assert aset.unique(np.append(ordered[::-1], -0.0), T)[1].tolist() == list(range(10, -1, -1))
    assert aset.index_of([1.0, 2**63 + 1, 2**63], ordered).tolist() == [5, 7, -1]
    assert aset.isin(ordered, np.array([2**63 + 1], "u8")).nonzero()[0].tolist() == [7]
    assert aset.isin(np.array([1.0] * 20), ordered[6:]).sum() == 0


def test_records():
    first = [(2, "b", 0.0), (1, "b", NAN), (2, "b", -0.0), (1, "a", 0.5), (1, "b", NAN)]
    second = [(1, "a", 0.5), (300, "long", 1.0), (1, "b", NAN)]
    x = np.array(first, np.dtype([("id", "u1"), ("tag", "U1"), ("w", ">f4")], align=True))
    y = np.array(second, [("id", "i8"), ("tag", "U4"), ("w", "f8")])
    check_every_function(x, y, first, second)
    assert aset.isin(x, y[["w", "id", "tag"]]).tolist() == [F, F, F, T, F]
    assert aset.isin(x, {(1, "a", 0.5)}).tolist() == [F, F, F, T, F]
    with pytest.raises(TypeError, match="fields"):
        aset.isin(x, y[["id"]])
    nested = np.array([([1, 2], (None,)), ([1, 3], ("a",))], [("v", "i2", 2), ("r", [("o", "O")])])
    assert aset.index_of(nested, nested[::-1]).tolist() == [1, 0]
    assert aset.unique(np.array([b"ab", b"a\0", b"ab"], "V2")).tolist() == [b"a\0", b"ab"]


def test_objects_compare_as_set_members():
    x = objects(1, "a", None, (1, 2), NAN, [1], {"k": 1}, Fraction(1, 2), 2**70, {3})
    y = objects(1.0, None, (1.0, 2), NAN, [True], {"k": 2}, Decimal("0.5"), 2.0**70, frozenset({3}))
    assert aset.index_of(x, y).tolist() == [0, -1, 1, 2, -1, 4, -1, 6, 7, 8]
    assert aset.index_of(y, x).tolist() == [0, 2, 3, -1, 5, -1, 7, 8, 9]
    assert aset.isin(x, [float("nan")], equal_nan=True).nonzero()[0].tolist() == [4]
    assert aset.isin(np.tile([0.5, 0.1], 9), objects(Fraction(1, 2), Decimal("0.1")))[
        :2
    ].tolist() == [T, F]
    assert same(aset.unique(objects(2, NAN, 1, 2, 1)), [1, 2, NAN])
    assert aset.nunique(np.concatenate([x, x])) == len(x)
    assert aset.unique(x[::-1]).tolist()[:-1] == aset.unique(x).tolist()[:-1]


def test_objects_are_not_compared_pair_by_pair():
    comparisons = collections.Counter()

    class Counted(str):
        __hash__ = str.__hash__

        def __eq__(self, other):
            comparisons["=="] += 1
            return str.__eq__(self, other)

    first, second = (objects(*map(Counted, range(start, start + 2000))) for start in (0, 1000))
    assert len(aset.setdiff1d(first, second)) == 1000
    assert comparisons["=="] < 20_000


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
    assert aset.unique(rows, axis=0).tolist() == [[1, 2], [None, None]]
    assert aset.isin(rows, rows[::-1], batch_dims=1).tolist() == [[T, None], [T, F]]


def test_a_masked_set_with_another_library(lib):
    masked = np.ma.array([8, 3], mask=[T, F])
    lib.check_flags(aset.isin(lib.array([8, 3]), masked), [F, T])
    if lib.name != "numpy":
        with pytest.raises(TypeError, match="masked entries"):
            aset.isin(masked, lib.array([8]))
