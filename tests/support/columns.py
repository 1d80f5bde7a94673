"""Columns of every dtype in every library, for tests of what containers mean."""

import datetime as dt
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pytest

pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])

B = 2**60
BERLIN = ZoneInfo("Europe/Berlin")
# 02:30 comes twice on this day.
AUTUMN = [dt.datetime(2021, 10, 31, 2, 30, tzinfo=BERLIN, fold=fold) for fold in (0, 1)]
DAYS = [dt.date(1960, 2, 29), dt.date(2031, 5, 6), dt.date(2031, 5, 7)]
MOMENTS = [dt.datetime(1969, 1, 1), dt.datetime(2031, 5, 6), dt.datetime(2031, 5, 6, 0, 0, 1)]
WORDS = ["", "a", "a\0", "a\0b", "ab" * 6, "ab" * 6 + "c", "b" * 300, "b" * 301, "é", "😀" * 4]
LONG_AGO = dt.datetime(1950, 1, 1, tzinfo=BERLIN)
NANOS = [pd.Timestamp(10**18 + step, tz="Asia/Tokyo") for step in range(3)]

# Name -> the Arrow type, and distinct values in ascending order.
KINDS = {
    "bool": (pa.bool_(), [False, True]),
    **{
        name: (pa.from_numpy_dtype(name), [int(np.iinfo(name).min), 1, 7, int(np.iinfo(name).max)])
        for name in ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
    },
    "small int64": (pa.int64(), [-1, 0, 5]),
    "large ids": (pa.int64(), [B, B + 1, B + 2]),
    "float32": (pa.float32(), [-np.inf, 0.0, 0.5]),
    "float64": (pa.float64(), [0.0, 0.1, 1e300]),
    "string": (pa.string(), WORDS),
    "large string": (pa.large_string(), WORDS),
    "plain words": (pa.string(), ["a", "bb", "c" * 13, "é"]),
    "binary": (pa.binary(), [word.encode() for word in WORDS] + [b"\xff"]),
    "fixed binary": (pa.binary(2), [b"a\0", b"ab"]),
    "decimal": (pa.decimal128(30, 2), [Decimal("-0.01"), Decimal("1.50"), Decimal(B) + 1]),
    "date32": (pa.date32(), DAYS),
    "date64": (pa.date64(), DAYS),
    **{f"naive {unit}": (pa.timestamp(unit), MOMENTS) for unit in ("s", "ms", "us", "ns")},
    **{
        f"zoned {unit}": (pa.timestamp(unit, "Europe/Berlin"), [LONG_AGO, *AUTUMN])
        for unit in ("ms", "us", "ns")
    },
    "nanoseconds": (pa.timestamp("ns", "Asia/Tokyo"), NANOS),
    "duration": (pa.duration("us"), [dt.timedelta(-1), dt.timedelta(0), dt.timedelta(0, 0, 1)]),
    "time": (pa.time64("us"), [dt.time(0), dt.time(12, 0, 0, 1)]),
    "list": (pa.list_(pa.int64()), [[], [B], [B, 1], [B + 1], [None]]),
    "list of text": (pa.large_list(pa.string()), [["a"], ["a", "b"], ["a", None], ["ab"]]),
    "list of lists": (pa.list_(pa.list_(pa.int8())), [[[]], [[1], [2]], [[1, 2]]]),
    "list of times": (pa.list_(pa.timestamp("us", "Europe/Berlin")), [[t] for t in AUTUMN]),
    "struct": (
        pa.struct([("id", pa.int64()), ("tag", pa.string())]),
        [{"id": B, "tag": "x"}, {"id": B + 1, "tag": "x"}, {"id": None, "tag": "x"}],
    ),
}


def _sliced(array):
    return pa.concat_arrays([array[-1:]] * 3 + [array, array[:1]])[3 * bool(array) :][: len(array)]


def _chunked(array):
    return pa.chunked_array([array[:2], array[:0], array[2:]], array.type)


def _encoded_by_chunk(array):
    return pa.chunked_array([part.dictionary_encode() for part in _chunked(array).chunks])


def _masked(array):
    nullable = {
        pa.from_numpy_dtype(dtype.numpy_dtype): dtype
        for name in ("Int", "UInt", "Float")
        for bits in ((32, 64) if name == "Float" else (8, 16, 32, 64))
        for dtype in [pd.api.types.pandas_dtype(f"{name}{bits}")]
    }
    nullable |= {pa.bool_(): pd.BooleanDtype(), pa.string(): pd.StringDtype("python")}
    return array.to_pandas(types_mapper=nullable.get)


def _polars_categorical(array):
    return pl.Series(array).cast(pl.Categorical)


HOLDERS = {
    "arrow": lambda array: array,
    "arrow slice": _sliced,
    "arrow chunks": _chunked,
    "arrow dictionary": lambda array: _sliced(array).dictionary_encode("encode"),
    "arrow dictionaries": _encoded_by_chunk,
    "arrow views": lambda array: _sliced(array.cast(pa.string_view())),
    "polars": pl.Series,
    "polars slice": lambda array: pl.concat([pl.Series(array)] * 3, rechunk=True).slice(
        len(array), len(array)
    ),
    "polars chunks": lambda array: pl.concat([pl.Series(array[:1]), pl.Series(array[1:])]),
    "polars categorical": _polars_categorical,
    "pandas": _masked,
    "pandas index": lambda array: pd.Index(_masked(array)),
    "pandas array": lambda array: _masked(array).array,
    "pandas categorical": lambda array: _masked(array).astype("category"),
    "pandas arrow": lambda array: pd.Series(pd.arrays.ArrowExtensionArray(_chunked(array))),
}


def holders_of(kind):
    """The names of the holders that have a typed column of this kind."""
    of = KINDS[kind][0]
    names = set(HOLDERS)
    if not (pa.types.is_string(of) or pa.types.is_large_string(of)):
        names -= {"arrow views", "polars categorical"}
    if pa.types.is_nested(of):
        names -= {"arrow dictionary", "arrow dictionaries"}
    as_objects = ("binary", "decimal", "date", "time64", "fixed", "list", "large_list", "struct")
    if str(of).startswith(as_objects):
        names -= {"pandas", "pandas index", "pandas array", "pandas categorical"}
    if kind == "string":  # pandas' own hash table stops at a NUL
        names -= {"pandas categorical"}
    return sorted(names)


def column(kind, holder, codes):
    """The values at `codes`, where None is a null."""
    of, pool = KINDS[kind]
    return HOLDERS[holder](pa.array([None if i is None else pool[i] for i in codes], of))
