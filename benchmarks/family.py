"""index_of, unique, the set operations, rows, batches and Lookup."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import torch

import arrayset as aset

from . import peers
from .data import MILLION, half_members, sparse
from .harness import Row

N = 4 * MILLION


def index_of() -> Iterator[Row]:
    for count in (1_000, 100_000, 2 * MILLION):
        x, keys = half_members(sparse(2 * count), N)
        theirs = {
            "pandas": lambda x=x, keys=keys: pd.Index(keys).get_indexer(x),
            **peers.polars_positions(x, keys),
            "PyArrow": partial(pc.index_in, pa.array(x), value_set=pa.array(keys)),
        }
        yield Row(f"{count:,} keys", partial(aset.index_of, x, keys), theirs)


def unique() -> Iterator[Row]:
    for count in (1_000, 100_000, N):
        x = half_members(sparse(count), N)[0]
        name, tensor = f"{aset.nunique(x):,} distinct", torch.from_numpy(x)
        theirs = {
            "NumPy": partial(np.unique, x),
            "NumPy, with counts": partial(np.unique_counts, x),  # which sorts, and is the faster
            "pandas": lambda x=x: np.sort(pd.unique(x)),
            **peers.polars_column(x, lambda c: c.unique().sort()),
            "torch": partial(torch.unique, tensor),
        }
        yield Row(f"unique, {name}", partial(aset.unique, x), theirs)
        theirs = {
            "NumPy": partial(np.unique, x, return_inverse=True),
            "pandas": partial(pd.factorize, x, sort=True),
            **peers.polars_column(x, lambda c: c.rank("dense")),
            "torch": partial(torch.unique, tensor, return_inverse=True),
        }
        ours = partial(aset.unique, x, return_inverse=True)
        yield Row(f"unique with inverse, {name}", ours, theirs)


def family() -> Iterator[Row]:
    def versus_numpy(name: str, function: str, *arrays: Any, **options: Any) -> Row:
        ours, theirs = (partial(getattr(xp, function), *arrays, **options) for xp in (aset, np))
        return Row(name, ours, {"NumPy": theirs})

    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2**32, (8, 8, 8), dtype="uint32")
    volume = np.kron(labels, np.ones((32, 32, 32), "uint32"))
    yield versus_numpy(
        "unique with counts, a volume of 256^3 labels", "unique", volume, return_counts=True
    )
    pool = sparse(3 * MILLION // 2)
    sides = pool[:MILLION], rng.permutation(pool[-MILLION:])
    for function in ("intersect1d", "setdiff1d", "union1d", "setxor1d"):
        yield versus_numpy(f"{function}, 1,000,000 with 1,000,000", function, *sides)
    for name, limit in (("small", 50), ("any", 2**31)):
        rows = rng.integers(-limit, limit, (MILLION, 3), dtype="int32")
        title = f"unique with inverse, 1,000,000 rows of 3 int32, {name} values"
        yield versus_numpy(title, "unique", rows, axis=0, return_inverse=True)
    x, y = (rng.choice(pool[:200], (100_000, width)) for width in (20, 50))
    loop = {"NumPy": lambda: np.array([np.isin(a, b) for a, b in zip(x, y, strict=True)])}
    yield Row(
        "isin, 100,000 batches of 20 against 50", partial(aset.isin, x, y, batch_dims=1), loop
    )
    few, keys = half_members(sparse(2 * MILLION), 1_000)
    fresh = {"NumPy": partial(np.isin, few, keys)}
    yield Row(
        "Lookup.contains, 1,000 against 1,000,000",
        partial(aset.Lookup(keys).contains, few),
        fresh,
    )
