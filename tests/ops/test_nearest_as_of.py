"""nearest with a direction, without equals, and by groups."""

import itertools
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arrayset as aset
from arrayset._engines import host_engine
from tests.support import values
from tests.support.nearest import DIRECTIONS, as_of
from tests.support.values import NAN

RULES = [
    {"direction": direction, "allow_equal": allow_equal}
    for direction in DIRECTIONS
    for allow_equal in (True, False)
]


@pytest.mark.needs("fast")
@given(data=st.data())
def test_agrees_with_plain_python(lib, data):
    real = st.sampled_from([dtype for dtype in lib.dtypes if "complex" not in dtype])
    first, second = data.draw(real), data.draw(real)
    x, keys = data.draw(values.lists(first)), data.draw(values.lists(second))
    rules = data.draw(st.sampled_from(RULES))
    by = None
    if data.draw(st.booleans()):
        by = [position % 3 for position in range(len(x))], [key % 2 for key in range(len(keys))]
    groups = by and tuple(map(lib.array, by))
    found = aset.nearest(lib.array(x, first), lib.array(keys, second), by=groups, **rules)
    lib.check_indices(found, as_of(x, keys, by=by, **rules))


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_equal_keys_and_groups(lib, rules):
    most = np.iinfo(lib.index).max
    x, keys = [5, 4, 9, 1, most, 5, 7], [7, 5, 3, 5, most, 3, 7, 5, most]
    by = [1, 1, 2, 2, 1, 3, 2], [1, 1, 2, 2, 1, 2, 1, 1, 2]
    found = aset.nearest(lib.array(x), lib.array(keys), **rules)
    lib.check_indices(found, as_of(x, keys, **rules))
    found = aset.nearest(lib.array(x), keys, by=(lib.array(by[0]), by[1]), atol=4, **rules)
    lib.check_indices(found, as_of(x, keys, by=by, atol=4, **rules))
    masked = np.ma.array(keys, mask=np.arange(9) % 4 == 0)
    found = aset.nearest(lib.array(x), masked, **rules)
    lib.check_indices(found, as_of(x, masked.tolist(), **rules))


def test_every_pair_of_dtypes():
    dtypes = ["bool", "int8", "int64", "uint64", "float16", "float64"]
    for first, second in itertools.product(dtypes, dtypes):
        x, keys = values.pool(first), values.pool(second)[::-3] * 2
        for rules in RULES:
            found = aset.nearest(np.array(x, first), np.array(keys, second), **rules)
            assert found.tolist() == as_of(x, keys, **rules), (first, second, rules)


@pytest.mark.backends("numpy")
@pytest.mark.parametrize("of", ["int64", "float64", "longdouble"])
def test_in_blocks_on_threads(lib, shrunk, of):
    rng = np.random.default_rng(0)
    x, keys, atol = rng.integers(0, 99, 110), rng.integers(0, 99, 60), rng.integers(0, 9, 110)
    by = rng.integers(0, 4, 110), rng.integers(0, 3, 60)
    for rules in RULES:
        found = aset.nearest(x.astype(of), keys.astype(of), by=by, atol=atol, **rules)
        assert found.tolist() == as_of(x.tolist(), keys.tolist(), by=by, atol=atol, **rules)


def test_sorted_within_groups_or_around_nan():
    x, keys, by = [4, 4, 9], [5, NAN, 1, 6, 4], ([0, 1, 1], [0, 0, 1, 0, 1])
    for rules in RULES:
        found = aset.nearest(x, keys, by=by, assume_sorted=True, **rules)
        assert found.tolist() == as_of(x, keys, by=by, **rules)
        found = aset.nearest(x, [NAN, 4, 4, 8], assume_sorted=True, **rules)
        assert found.tolist() == as_of(x, [NAN, 4, 4, 8], **rules)


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_agrees_with_pandas_and_polars(rules):
    pd, pl = map(pytest.importorskip, ["pandas", "polars"])
    rng = np.random.default_rng(0)
    direction, allow_equal = rules.values()
    # They break a tie between two sides in their own ways, so "nearest" meets none.
    ticks = rng.integers(0, 10**9 if direction == "nearest" else 300, 500)
    times, sites = ticks.astype("M8[ms]"), rng.choice(["a", "b", "c"], 500)
    x = {"t": np.append(times[:200], times[-20:]), "site": np.append(sites[:200], sites[-20:])}
    keys = {"t": times[200:], "site": sites[200:]}
    within = np.timedelta64(int(ticks.max()) // 100, "ms").item()
    found = aset.nearest(x["t"], keys["t"], by=(x["site"], keys["site"]), atol=within, **rules)
    x, keys = x | {"row": np.arange(220)}, keys | {"key": np.arange(300)}
    options = {"on": "t", "by": "site", "tolerance": within, "allow_exact_matches": allow_equal}

    frames = (pd.DataFrame(side).sort_values("t", kind="stable") for side in (x, keys))
    merged = pd.merge_asof(*frames, direction=direction, **options).sort_values("row")
    assert found.tolist() == merged["key"].fillna(-1).tolist()
    if allow_equal or direction != "nearest":
        left, right = (pl.DataFrame(side).sort("t", maintain_order=True) for side in (x, keys))
        joined = left.join_asof(right, strategy=direction, check_sortedness=False, **options)
        assert found.tolist() == joined.sort("row")["key"].fill_null(-1).to_list()


def forms_of_groups():
    """The groups a, b, null, c of the elements, and b, null, a, b of the keys."""
    pd, pl = map(pytest.importorskip, ["pandas", "polars"])
    text = ["a", "b", None, "c"], ["b", None, "a", "b"]
    numbers = [1, 2, NAN, 3], [2, NAN, 1, 2]
    frames = [pd.DataFrame({"name": side, "day": 7}) for side in text]
    return [
        text,
        numbers,
        ([0.1, 0.2, NAN, 0.3], np.array([0.2, NAN, 0.1, 0.2], "f4")),
        tuple(np.ma.masked_invalid(side) for side in numbers),
        (pd.Series(text[0], dtype="category"), pl.Series(text[1])),
        (pl.Series(text[0]), text[1]),
        tuple(aset.columns(side, [7] * 4) for side in text),
        tuple(np.column_stack([side, [7] * 4]) for side in numbers),
        ([(name, 7) for name in text[0]], aset.columns(text[1], [7] * 4)),
        tuple(frames),
        (text[0], aset.Lookup(text[1], equal_nan=True)),
    ]


def test_groups_are_what_join_takes():
    for by in forms_of_groups():
        assert aset.nearest([5, 5, 5, 5], [1, 5, 9, 4], by=by).tolist() == [2, 3, -1, -1], by
    by = [[0, 1], [1, 1]], [[1, 0], [0, 1]]
    assert aset.nearest([[1, 2], [3, 9]], [[1, 2], [3, 4]], by=by).tolist() == [[1, 0], [3, 3]]
    assert aset.nearest([], [1], by=([], ["a"])).tolist() == []
    assert aset.nearest([1], [], by=(["a"], [])).tolist() == [-1]


def test_a_lookup_serves_any_groups():
    keys = aset.Lookup([1, 2])
    for by, expected in [(None, 0), (([7], [8, 7]), 1), (([7], [7, 8]), 0), (None, 0)]:
        assert aset.nearest([0], keys, by=by).tolist() == [expected]


def test_a_lookup_sorts_once_where_no_dtype_holds_both():
    keys, x, engine = aset.Lookup([3, 2**60 + 1, 2]), np.array([2.25, 2.0**60]), host_engine()
    with mock.patch.object(engine, "stable_order", wraps=engine.stable_order) as sort:
        for _ in range(2):
            assert aset.nearest(x, keys).tolist() == [2, 1]
    assert sort.call_count == 1


def test_lazy_groups_of_every_form():
    da = pytest.importorskip("dask.array")
    x = da.full(4, 5, chunks=3)
    for by in forms_of_groups():
        found = aset.nearest(x, [1, 5, 9, 4], by=by)
        assert found.compute(scheduler="sync").tolist() == [2, 3, -1, -1], by


@pytest.mark.parametrize("lazy", [{0}, {1}, {2}, {3}, {4}, {0, 1, 2, 3, 4}], ids=str)
def test_any_part_may_be_lazy(lazy):
    da = pytest.importorskip("dask.array")
    rng = np.random.default_rng(0)
    shapes = [(4, 6), (3, 5), (4, 6), (4, 6), (3, 5)]
    host = [
        rng.integers(0, most, shape) for most, shape in zip([30, 30, 9, 3, 3], shapes, strict=True)
    ]
    mixed = [da.from_array(a, 2 + n % 3) if n in lazy else a for n, a in enumerate(host)]

    def ask(x, keys, atol, *groups):
        by = [aset.columns(side, side * 2) for side in groups]
        return aset.nearest(x, keys, direction="backward", atol=atol, by=by)

    found = ask(*mixed)
    assert isinstance(found, da.Array)
    assert found.compute(scheduler="sync").tolist() == ask(*host).tolist()


@pytest.mark.filterwarnings("ignore:Dask currently has limited support")
def test_a_lazy_frame():
    pd, dd = map(pytest.importorskip, ["pandas", "dask.dataframe"])
    table = pd.DataFrame({"t": [5, 1, 7, 3, 9], "site": ["a", "b", "a", None, "b"], "day": 1})
    lazy = dd.from_pandas(table, npartitions=2)
    for by in ("site", ["site", "day"]):
        options = {"direction": "backward", "allow_equal": False, "by": (lazy[by], lazy[by])}
        found = aset.nearest(lazy["t"], lazy["t"], **options)
        assert found.compute(scheduler="sync").tolist() == [-1, -1, 0, -1, 1]


@pytest.mark.backends("jax32", "jax64", "torch")
def test_under_tracers(lib):
    def ask(x, keys, x_groups, key_groups):
        by = x_groups, key_groups
        return [
            aset.nearest(x, keys, by=by, allow_equal=False, atol=x_groups * 2),
            aset.nearest(x, keys, by=by, direction="backward", atol=1),
            aset.nearest(x, key_groups, direction="forward", allow_equal=False),
        ]

    x = lib.array([3, NAN, 1e-40, 2.5, 1, 7], "float32")
    keys = lib.array([3, 0, NAN, 3, 2, 6.5, 1], "float32")
    arguments = x, keys, lib.array([1, 1, 0, 1, 2, 0]), lib.array([1, 0, 1, 1, 1, 0, 0])
    if lib.name == "torch":
        traced = lib.torch.compile(ask, fullgraph=True, backend="eager")
    else:
        traced = pytest.importorskip("jax").jit(ask)
    for found, expected in zip(traced(*arguments), ask(*arguments), strict=True):
        assert found.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("error", "message", "options"),
    [
        (ValueError, "direction must be", {"direction": "up"}),
        (TypeError, "by must be a pair", {"by": np.array([1, 2])}),
        (TypeError, "by must be a pair", {"by": aset.columns([1, 2], [1, 2])}),
        (ValueError, r"by\[0\] has shape \(1,\)", {"by": ([1], [1, 2, 3])}),
        (ValueError, r"by\[1\] has shape \(2,\)", {"by": ([1, 2], [1, 2])}),
        (TypeError, "can never be equal", {"by": ([1, 2], ["1", "2", "3"])}),
        (TypeError, "no order", {"by": ({1, 2}, [1, 2, 3])}),
        (KeyError, "1 of 2 values", {"direction": "backward", "missing": "raise"}),
    ],
)
def test_refusals(error, message, options):
    with pytest.raises(error, match=message):
        aset.nearest([0, 2], [1, 2, 3], **options)
