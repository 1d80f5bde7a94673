"""Columns and frames, conversion included, against each library on its own containers."""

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

from .data import MILLION, half_members, sparse, strings
from .harness import Call, Row
from .peers import polars_isin, polars_positions


def rows() -> Iterator[Row]:
    for suite in (_text, _categoricals, _zoned_times, _nullable_ids, _two_columns):
        yield from suite()


def _isin_peers(x: pa.Array, members: pa.Array) -> dict[str, Call]:
    return {
        "pandas": partial(x.to_pandas().isin, members.to_pandas()),
        "PyArrow": partial(pc.is_in, x, value_set=members),
        **polars_isin(x, members),
    }


def _text() -> Iterator[Row]:
    x, members = (pa.array(side) for side in half_members(strings(200_000), MILLION))
    positions = {
        "pandas": partial(_indexer, x.to_pandas(), members.to_pandas()),
        "PyArrow": partial(pc.index_in, x, value_set=members),
        **polars_positions(x, members),
    }
    for library, held in (("Arrow", pa.array), ("Polars", pl.Series)):
        pair, name = (held(x), held(members)), f"1,000,000 {library} strings"
        yield Row(f"isin, {name}", partial(aset.isin, *pair), _isin_peers(x, members))
        yield Row(f"index_of, {name}", partial(aset.index_of, *pair), positions)


def _indexer(x: Any, keys: Any) -> np.ndarray:
    return pd.Index(keys).get_indexer(x)  # a new index, since one keeps its hash table


def _categoricals() -> Iterator[Row]:
    categories = np.sort(strings(1_000))
    codes = np.random.default_rng(0).integers(0, 1_000, 4 * MILLION)
    x, members = pd.Series(pd.Categorical.from_codes(codes, categories)), list(categories[::2])
    name = "categorical of 4,000,000"
    peers: dict[str, Call] = {"pandas": partial(x.isin, members)}
    yield Row(f"isin, {name}", partial(aset.isin, x, members), peers)
    peers = {"pandas": lambda: x.unique().sort_values()}
    yield Row(f"unique, {name}", partial(aset.unique, x), peers)


def _zoned_times() -> Iterator[Row]:
    ticks = half_members(sparse(200_000) >> 4, MILLION)
    x, members = (pd.Series(pd.to_datetime(t, utc=True).tz_convert("Europe/Berlin")) for t in ticks)
    peers: dict[str, Call] = {"pandas": partial(x.isin, members)}
    yield Row("isin, 1,000,000 zoned times", partial(aset.isin, x, members), peers)


def _nullable_ids() -> Iterator[Row]:
    values, members = half_members(sparse(200_000) | 2**60, 4 * MILLION)
    # Only absent values become nulls, so that both calls give one answer.
    nulls = (np.arange(len(values)) % 5 == 0) & aset.isin(values, members, invert=True)
    for library, held in (
        ("Arrow", lambda mask: pa.array(values, mask=mask)),
        ("pandas", lambda mask: pd.Series(pd.arrays.IntegerArray(values, mask))),
    ):
        without_nulls = partial(aset.isin, held(nulls & False), members)
        peers: dict[str, Call] = {"itself without nulls": without_nulls}
        name = f"isin, 4,000,000 nullable {library} int64 beyond 2^53"
        yield Row(name, partial(aset.isin, held(nulls), members), peers)


def _two_columns() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    ids, text = rng.choice(sparse(100_000), 200_000), rng.choice(strings(100_000), 200_000)
    pool = pd.DataFrame({"id": ids, "text": pd.array(text, "str")})
    x, members = (
        pool.take(picks).reset_index(drop=True)
        for picks in half_members(np.arange(200_000), MILLION)
    )
    keys = [aset.columns(frame["id"], frame["text"]) for frame in (x, members)]
    peers: dict[str, Call] = {
        "pandas": lambda: pd.MultiIndex.from_frame(x).isin(pd.MultiIndex.from_frame(members))
    }
    yield Row("isin, 1,000,000 keys of int64 and text", partial(aset.isin, *keys), peers)
    name = "duplicated, 1,000,000 keys of int64 and text"
    yield Row(name, partial(aset.duplicated, keys[0]), {"pandas": x.duplicated})
