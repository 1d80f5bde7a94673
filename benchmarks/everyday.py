"""Small calls, as a loop makes them, and inputs that a general method handles badly."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch

import arrayset as aset

from .data import MILLION, half_members, sparse
from .harness import Row


def _versus_numpy(name: str, function: str, *arrays: Any, **options: Any) -> Row:
    ours, theirs = (partial(getattr(xp, function), *arrays, **options) for xp in (aset, np))
    return Row(f"{function}, {name}", ours, {"NumPy": theirs})


def small() -> Iterator[Row]:
    x, y = half_members(sparse(20), 20)
    yield _versus_numpy("20 elements against 10", "isin", x, y)
    yield _versus_numpy("20 elements against a list of 10", "isin", x, y.tolist())
    yield _versus_numpy("20 elements", "unique", x)
    yield _versus_numpy("20 elements with 10", "intersect1d", x, y)
    yield _versus_numpy("20 elements", "isnan", x / 2)
    tokens, stop = torch.arange(8), torch.tensor([2, 50, 900])
    theirs = {"torch": partial(torch.isin, tokens, stop)}
    yield Row("isin, a tensor of 8 against 3", partial(aset.isin, tokens, stop), theirs)
    ours = partial(aset.Lookup(stop).contains, tokens)
    yield Row("Lookup.contains, a tensor of 8 against 3", ours, theirs)


@dataclass(order=True)
class Version:
    major: int
    minor: int


def awkward() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for shape, dtype in (((20, 100_000), "int64"), ((2, 10 * MILLION), "int8")):
        x, y = (rng.integers(0, 120, (shape[0], width), dtype) for width in (shape[1], 100))
        loop = {"NumPy": lambda x=x, y=y: np.array(list(map(np.isin, x, y)))}
        name = f"isin, {shape[0]} batches of {shape[1]:,} {dtype}"
        yield Row(name, partial(aset.isin, x, y, batch_dims=1), loop)
    x = np.sort(half_members(sparse(10 * MILLION), 10 * MILLION)[0])
    mask = {"NumPy": lambda: x[np.concatenate([[True], x[1:] != x[:-1]])]}
    yield Row("unique, 10,000,000 that are sorted already", partial(aset.unique, x), mask)
    yield _versus_numpy("5,000 rows of 768", "unique", rng.random((5_000, 768)), axis=0)
    gaps = np.where(rng.random(MILLION) < 0.9, np.nan, rng.random(MILLION))
    theirs = {"NumPy": lambda: np.unique_counts(gaps).values}
    yield Row("unique_values, 1,000,000 with 90% NaN", partial(aset.unique_values, gaps), theirs)
    masked = np.ma.masked_less(rng.integers(0, 100_000, MILLION), 1_000)
    row = _versus_numpy("1,000,000 with a mask", "unique", masked)
    yield replace(row, to_host=np.ma.compressed)
    arrays = list(rng.random((2_000, 100)))
    theirs = {"NumPy": lambda: np.isnan(arrays).any()}
    yield Row("any_nan, a list of 2,000 arrays", partial(aset.any_nan, arrays), theirs)
    yield from _objects(rng)


def _objects(rng: np.random.Generator) -> Iterator[Row]:
    versions = np.fromiter(
        (Version(*pair) for pair in rng.integers(0, 99, (3_000, 2)).tolist()), "O"
    )
    yield _versus_numpy("3,000 dataclasses", "unique", versions)
    names = half_members(np.abs(sparse(100_000)).astype("U20").astype(object), MILLION)[0]
    column = pd.Series(names, dtype=object)
    for title, ours, theirs in (
        ("duplicated", aset.duplicated, column.duplicated),
        ("nunique", aset.nunique, column.nunique),
        ("unique, sorted=False", partial(aset.unique, sorted=False), column.unique),
    ):
        yield Row(f"{title}, 1,000,000 object strings", partial(ours, names), {"pandas": theirs})
    x, keys = half_members(sparse(2_000), MILLION)
    boxed, lookup = pd.Series(x.astype(object)), aset.Lookup(keys)
    theirs = {"pandas": partial(boxed.isin, keys)}
    name = "Lookup.contains, 1,000,000 object ints"
    yield Row(name, partial(lookup.contains, boxed.to_numpy()), theirs)
    floats = np.where(x % 9 == 0, np.nan, x).astype(object)
    theirs = {"pandas": partial(pd.isna, floats)}
    yield Row("isnan, 1,000,000 object floats", partial(aset.isnan, floats), theirs)
