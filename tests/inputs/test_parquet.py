"""Random columns of every type, written to Parquet and read back by each library.

Each contains its own items, and agrees with plain Python on the values that it was made from.
"""

import datetime as dt
import io
import pickle
import random
import uuid
from decimal import Decimal

import numpy as np
import pytest

import arrayset as aset
from tests.support.columns import KINDS, pa, pd, pl

pq = pytest.importorskip("pyarrow.parquet")

ROWS = 9
LEAVES = [
    *(kind for name, kind in KINDS.items() if not pa.types.is_nested(kind[0])),
    (pa.null(), [None]),
    (pa.float16(), [np.float16(0), np.float16(1.5)]),
    (pa.float64(), [1.0, 2.0, float("nan")]),
    (pa.time32("ms"), [dt.time(0), dt.time(23, 59, 59, 999_000)]),
    (pa.decimal128(5, 2), [Decimal("-1.5"), Decimal(0), Decimal("0.01")]),
    (pa.decimal256(60, 0), [Decimal(-1), Decimal(10**50)]),
    (pa.dictionary(pa.int8(), pa.string()), ["b", "a"]),
]
KEYS = [(pa.string(), ["a", "b", "c"]), (pa.int64(), [1, 2, 2**60])]


def draw_type(rng, depth):
    """An Arrow type, and a function that draws a value of it."""
    shape = rng.choice(["leaf", "list", "large list", "struct", "map"]) if depth else "leaf"
    if shape == "leaf":
        of, pool = rng.choice(LEAVES)
        return of, lambda: rng.choice([*pool[:3], pool[-1], None])
    inner, draw = draw_type(rng, depth - 1)
    if shape == "struct":
        other, draw_other = draw_type(rng, depth - 1)
        of = pa.struct([("b", inner), ("a", other)])
        return of, or_null(rng, lambda: {"b": draw(), "a": draw_other()})
    if shape == "map":
        key, keys = rng.choice(KEYS)
        entries = lambda: [(k, draw()) for k in rng.sample(keys, rng.randrange(3))]  # noqa: E731
        return pa.map_(key, inner), or_null(rng, entries)
    of = pa.list_(inner) if shape == "list" else pa.large_list(inner)
    return of, or_null(rng, lambda: [draw() for _ in range(rng.randrange(3))])


def or_null(rng, draw):
    return lambda: None if rng.random() < 0.15 else draw()


def key_of(value):
    """A hashable that is equal where the values are, and None for a null or NaN."""
    if isinstance(value, dict):
        return tuple(map(key_of, value.values()))
    if isinstance(value, list):
        is_map = any(isinstance(item, tuple) for item in value)
        return (frozenset if is_map else tuple)(map(key_of, value))
    if isinstance(value, tuple):
        return tuple(map(key_of, value))
    if isinstance(value, dt.datetime) and value.tzinfo:
        return value.astimezone(dt.UTC)
    return value if value == value else None


def pandas_loses_values(of):
    """Inside nested values it rounds integers beside a null, drops zones and has no maps."""
    lost = ("int64", "tz=", "map<", "halffloat", "timestamp[ns", "fixed_size_binary")
    return pa.types.is_nested(of) and any(word in str(of) for word in lost)


def read_back(array):
    """The column in each library. Polars has no decimals of 256 bits."""
    file = io.BytesIO()
    pq.write_table(pa.table({"c": array}), file, row_group_size=4)  # which gives chunks
    columns = {
        "arrow": pq.read_table(file)["c"],
        "pandas on arrow": pd.read_parquet(file, dtype_backend="pyarrow")["c"],
    }
    if not pandas_loses_values(array.type):
        columns["pandas"] = pq.read_table(file).to_pandas(integer_object_nulls=True)["c"]
    if "decimal256" not in str(array.type):
        columns["polars"] = pl.read_parquet(file.getvalue())["c"]
    return columns


def part(c, start, stop=None):
    return c.iloc[start:stop] if isinstance(c, pd.Series) else c[start:stop]


def check(c, keys, other):
    """`other` holds the same values as `c`."""
    present = [key is not None for key in keys]
    assert aset.isnan(c).tolist() == [not flag for flag in present]
    assert aset.isin(c, c).tolist() == present
    assert aset.isin(c, aset.unique(c))[present].all()
    assert aset.nunique(c) == len(set(keys))
    assert aset.duplicated(c).tolist() == [key in keys[:i] for i, key in enumerate(keys)]
    for cut in (2, 6):  # so that each side is the larger once
        expected = [keys[cut:].index(key) if key in keys[cut:] else -1 for key in keys[:cut]]
        found = aset.index_of(part(c, 0, cut), part(other, cut), equal_nan=True)
        assert found.tolist() == expected
    stored = pickle.dumps(aset.Lookup(part(other, cut), equal_nan=True))
    assert b"arrayset._" not in stored
    assert pickle.loads(stored).index_of(part(c, 0, cut)).tolist() == expected


@pytest.mark.parametrize("seed", range(12))
def test_random_columns(seed):
    rng = random.Random(seed)
    for depth in (0, 0, 0, 1, 1, 1, 2, 2):
        of, draw = draw_type(rng, depth)
        pool = [draw() for _ in range(5)]
        values = rng.choices(pool, k=ROWS + 1)
        array = pa.array(values, of)[1:]
        keys = list(map(key_of, values[1:]))
        columns = read_back(array)
        for name, c in columns.items():
            check(c, keys, rng.choice([array, *columns.values()]))
            if name != "polars" or "[ns" not in str(of):  # its own items drop nanoseconds
                assert aset.isin(c, list(c))[[key is not None for key in keys]].all()


OWN_TYPES = {
    "periods": lambda: pd.Series(pd.period_range("2020", periods=3, freq="M")),
    "intervals": lambda: pd.Series(pd.interval_range(0, 3)),
    "ordered": lambda: pd.Series(pd.Categorical(["c", "a", "b"], ["c", "b", "a"], ordered=True)),
    "Float32": lambda: pd.Series([0.1, 0.2, 0.3], dtype="Float32"),
    "Int128": lambda: pl.Series([-(2**100), 0, 2**100], dtype=pl.Int128),
    "Enum": lambda: pl.Series(["c", "a", "b"], dtype=pl.Enum(["c", "b", "a"])),
    "UUIDs": lambda: pa.array([uuid.UUID(int=n << 70).bytes for n in range(3)], pa.uuid()),
    "string views": lambda: pa.array(["a", "b" * 20, "b" * 21], pa.string_view()),
    "list views": lambda: pa.array([[1], [], [1, None]], pa.list_view(pa.int8())),
    "fixed lists": lambda: pa.array([[1, 2], [2, 1], [1, None]], pa.list_(pa.int8(), 2)),
}


@pytest.mark.parametrize("name", OWN_TYPES)
def test_types_of_one_library(name):
    distinct = OWN_TYPES[name]()
    keys = random.Random(name).choices([0, 1, 2, None], k=ROWS)
    file = io.BytesIO()
    if isinstance(distinct, pd.Series):
        distinct.reindex([3 if key is None else key for key in keys]).to_frame("c").to_parquet(file)
        c = pd.read_parquet(file)["c"]
    elif isinstance(distinct, pl.Series):
        distinct.gather(keys).to_frame("c").write_parquet(file)
        c = pl.read_parquet(file.getvalue())["c"]
    else:
        values = [None if key is None else distinct[key].as_py() for key in keys]
        pq.write_table(pa.table({"c": pa.array(values, distinct.type)}), file)
        c = pq.read_table(file)["c"]
    check(c, keys, c)
    assert aset.index_of(c, list(distinct)).tolist() == [-1 if key is None else key for key in keys]
