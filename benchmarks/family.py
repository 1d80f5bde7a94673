"""index_of, unique, the set operations, rows, batches and Lookup."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import torch

import arrayset as aset

from .data import MILLION, half_members, sparse, with_distinct
from .harness import Row

N = 4 * MILLION


def index_of() -> Iterator[Row]:
    for count in (1_000, 100_000, 2 * MILLION):
        x, keys = half_members(sparse(2 * count), N)
        peers = {
            "pandas": lambda x=x, keys=keys: pd.Index(keys).get_indexer(x),
            "PyArrow": partial(pc.index_in, pa.array(x), value_set=pa.array(keys)),
        }
        yield Row(f"{count:,} keys", partial(aset.index_of, x, keys), peers, 2, x.max)


def unique() -> Iterator[Row]:
    def polars(column: pl.Series, inverse: bool) -> Any:
        return column.unique().sort(), column.rank("dense") if inverse else None

    def pandas(x: np.ndarray, inverse: bool) -> Any:
        return pd.factorize(x, sort=True) if inverse else np.sort(pd.unique(x))

    for inverse in (False, True):
        for distinct in (1_000, 100_000, N):
            x = with_distinct(N, distinct)
            peers = {
                "NumPy": partial(np.unique, x, return_inverse=inverse),
                "pandas": partial(pandas, x, inverse),
                "Polars": partial(polars, pl.Series(x), inverse),
                "torch": partial(torch.unique, torch.from_numpy(x), return_inverse=inverse),
            }
            name = f"{distinct:,} distinct" + ", with inverse" * inverse
            yield Row(name, partial(aset.unique, x, return_inverse=inverse), peers, floor=x.max)


def family() -> Iterator[Row]:
    def versus_numpy(name: str, function: str, target: float, *arrays: Any, **options: Any) -> Row:
        ours, theirs = (partial(getattr(xp, function), *arrays, **options) for xp in (aset, np))
        return Row(name, ours, {"NumPy": theirs}, target)

    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2**32, (8, 8, 8), dtype="uint32")
    volume = np.kron(labels, np.ones((32, 32, 32), "uint32"))
    yield versus_numpy("unique with counts, 256^3 labels", "unique", 5, volume, return_counts=True)
    pool = sparse(3 * MILLION // 2)
    sides = pool[:MILLION], rng.permutation(pool[-MILLION:])
    for function, target in (
        ("intersect1d", 10),
        ("setdiff1d", 10),
        ("union1d", 5),
        ("setxor1d", 5),
    ):
        yield versus_numpy(f"{function}, 1,000,000 a side", function, target, *sides)
    for name, limit in (("narrow", 50), ("wide", 2**31)):
        rows = rng.integers(-limit, limit, (MILLION, 3), dtype="int32")
        title = f"unique rows with inverse, 1,000,000 x 3, {name}"
        yield versus_numpy(title, "unique", 10, rows, axis=0, return_inverse=True)
    x, y = (rng.choice(pool[:200], (100_000, width)) for width in (20, 50))
    loop = {"NumPy": lambda: np.array([np.isin(a, b) for a, b in zip(x, y, strict=True)])}
    yield Row(
        "isin, 100,000 batches of 20 against 50", partial(aset.isin, x, y, batch_dims=1), loop, 10
    )
    few, keys = half_members(sparse(2 * MILLION), 1_000)
    fresh = {"NumPy": partial(np.isin, few, keys)}
    yield Row(
        "Lookup.contains, 1,000 against 1,000,000",
        partial(aset.Lookup(keys).contains, few),
        fresh,
        100,
    )
