"""Types that NumPy lacks, reading included, against the library that owns each."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

import arrayset as aset

from .data import MILLION, half_members, sparse
from .harness import Call, Row

ENGINES = ("numpy",)
DISTINCT = 200_000


def rows() -> Iterator[Row]:
    picks = half_members(np.arange(DISTINCT), MILLION)
    for name, pool in _pools():
        x, members = (
            pool.gather(at) if isinstance(pool, pl.Series) else pool.take(at) for at in picks
        )
        peers = _PEERS[type(pool).__module__.partition(".")[0]](x, members)
        yield Row(f"isin, {name}", partial(aset.isin, x, members), peers["isin"])
        yield Row(f"duplicated, {name}", partial(aset.duplicated, x), peers["duplicated"])
        yield Row(f"nunique, {name}", partial(aset.nunique, x), peers["nunique"])


def _pools() -> Iterator[tuple[str, Any]]:
    """Distinct values of each type."""
    rng = np.random.default_rng(0)
    integers = rng.choice(10**13, DISTINCT, replace=False)
    yield "Polars decimals", pl.Series(integers).cast(pl.Decimal(20, 2))
    yield "pandas periods", pd.PeriodIndex.from_ordinals(integers, freq="ms")
    yield "Polars times of day", pl.Series(integers).cast(pl.Time)
    storage = pa.FixedSizeBinaryArray.from_buffers(
        pa.binary(16), DISTINCT, [None, pa.py_buffer(rng.bytes(16 * DISTINCT))]
    )
    yield "Arrow UUIDs", pa.ExtensionArray.from_storage(pa.uuid(), storage)
    wide = [integer * (2**40 + 1) for integer in sparse(DISTINCT).tolist()]
    yield "Polars 128-bit integers", pl.Series(wide, dtype=pl.Int128)
    ids, days = np.divmod(rng.choice(10**7, DISTINCT, replace=False), 100)
    yield "Polars structs", pl.DataFrame({"id": ids, "day": days}).to_struct()
    yield "MultiIndex", pd.MultiIndex.from_arrays([ids, days])


def _polars(x: pl.Series, members: pl.Series) -> dict[str, dict[str, Call]]:
    frame, column = x.to_frame("x").lazy(), pl.col("x")
    queries = {
        "isin": column.is_in(members.implode()),
        "duplicated": ~column.is_first_distinct(),
        "nunique": column.n_unique(),
    }

    def collect(name: str, engine: Any) -> Any:
        result = frame.select(queries[name]).collect(engine=engine).to_series()
        return result[0] if name == "nunique" else result

    engines = ("in-memory", "streaming")
    return {name: {f"Polars, {e}": partial(collect, name, e) for e in engines} for name in queries}


def _pandas(x: pd.Index, members: pd.Index) -> dict[str, dict[str, Call]]:
    """Each call gets a new view, since an index keeps what it has found out."""
    return {
        "isin": {"pandas": lambda: x[:].isin(members[:])},
        "duplicated": {"pandas": lambda: x[:].duplicated()},
        "nunique": {"pandas": lambda: len(x[:].unique())},
    }


def _pyarrow(x: pa.ExtensionArray, members: pa.ExtensionArray) -> dict[str, dict[str, Call]]:
    """It computes on a UUID's bytes, and numbers them by first appearance."""

    def duplicated() -> np.ndarray:
        codes = x.storage.dictionary_encode().indices.to_numpy()
        return np.append(False, codes[1:] <= np.maximum.accumulate(codes)[:-1])

    return {
        "isin": {"PyArrow": partial(pc.is_in, x.storage, value_set=members.storage)},
        "duplicated": {"PyArrow": duplicated},
        "nunique": {"PyArrow": lambda: pc.count_distinct(x.storage).as_py()},
    }


_PEERS: dict[str, Any] = {"polars": _polars, "pandas": _pandas, "pyarrow": _pyarrow}
