"""isin and the predicates. Each peer gets its own container; conversion is not timed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import torch

import arrayset as aset
from arrayset._algorithms.hash import MULTIPLIERS

from .data import MILLION, dense, half_members, sparse
from .harness import Row

N = 4 * MILLION


def isin_row(name: str, x: np.ndarray, y: np.ndarray, target: float | None = None) -> Row:
    peers = {
        "NumPy": partial(np.isin, x, y),
        "pandas": partial(pd.Series(x).isin, y),
        "Polars": partial(pl.Series(x).is_in, pl.Series(y).implode()),
        "PyArrow": partial(pc.is_in, pa.array(x), value_set=pa.array(y)),
        "torch": partial(torch.isin, torch.from_numpy(x), torch.from_numpy(y)),
    }
    return Row(name, partial(aset.isin, x, y), peers, target, max(x, y, key=len).max)


def isin() -> Iterator[Row]:
    for count, target in ((8, 0.5), (1_000, 4), (100_000, 2.5), (2 * MILLION, 1.5)):
        yield isin_row(f"{count:,} sparse int64", *half_members(sparse(2 * count), N), target)
    for count in (1_000, MILLION):
        yield isin_row(f"{count:,} dense int64", *half_members(dense(2 * count), N), 1.1)
    for dtype in ("float64", "float32", "int32"):
        yield isin_row(f"100,000 {dtype}", *half_members(sparse(200_000, dtype), N), 2.5)
    yield isin_row("100,000 multiples of 2^32", *half_members(dense(200_000) << 32, N), 2)
    stamps = dense(200_000) * 10**9 + 1_700_000_000 * 10**9
    yield isin_row("100,000 timestamps in ns", *half_members(stamps, N), 2)
    yield isin_row("4,000,000 values, 1,000 elements", *half_members(sparse(2 * N), 1_000), 8)


def curves() -> Iterator[Row]:
    """For the plots of time against set size."""
    for name, pool in (("sparse", sparse), ("dense", dense)):
        for count in (4**power for power in range(12)):
            yield isin_row(f"{name} {count}", *half_members(pool(2 * count), N))


def tensors() -> Iterator[Row]:
    for count in (1_000, 100_000, 2 * MILLION):
        x, y = map(torch.from_numpy, half_members(sparse(2 * count), N))
        peers = {"torch": partial(torch.isin, x, y)}
        yield Row(f"{count:,} sparse int64", partial(aset.isin, x, y), peers, 3)


def edges() -> Iterator[Row]:
    def versus_numpy(name: str, function: str, target: float, *arrays: np.ndarray) -> Row:
        peers = {"NumPy": partial(getattr(np, function), *arrays)}
        return Row(name, partial(getattr(aset, function), *arrays), peers, target)

    for name, pool in (("sparse", sparse(20)), ("dense", dense(20))):
        yield versus_numpy(f"100 against 10, {name}", "isin", 0.67, *half_members(pool, 100))
    yield versus_numpy("4,000,000 against 8", "isin", 2.5, *half_members(sparse(16), N))
    x, y = half_members(sparse(2_000), 10 * N)
    yield versus_numpy(
        "40,000,000 against 1,000, Fortran order", "isin", 1, x.reshape(5_000, -1).T, y
    )
    inverses = [pow(multiplier, -1, 2**64) for multiplier in MULTIPLIERS]
    pool = np.outer(np.arange(25_000, dtype="u8"), np.array(inverses, "u8")).view("i8").ravel()
    yield versus_numpy("100,000 keys chosen to collide", "isin", 1, *half_members(pool, N))
    for dtype in ("float64", "float32"):
        x = sparse(10 * N, dtype)
        for function in ("isnan", "isinf", "isposinf", "isfinite"):
            yield versus_numpy(f"{function}, 40,000,000 {dtype}", function, 1, x)
    yield Row(
        "any_nan, 40,000,000 float32",
        partial(aset.any_nan, x),
        {"NumPy": lambda: np.isnan(x).any()},
        1,
    )


def dtypes() -> Iterator[Row]:
    def numbered(count: int, dtype: str) -> np.ndarray:
        digits = np.abs(sparse(count)) % 10**16
        if dtype == "record":
            return np.rec.fromarrays([digits % 1000, digits / 7], "i4,f8").view(np.ndarray)
        if dtype == "complex128":
            return digits + 1j * digits[::-1]
        return (digits.astype("U16") if dtype in "TO" else digits).astype(dtype)

    for name, dtype, elements, count, target in (
        ("U16", "U16", MILLION, 10_000, 3),
        ("S16", "S16", MILLION, 10_000, 1),
        ("datetime64", "M8[ns]", MILLION, 10_000, 10),
        ("complex128", "complex128", MILLION, 10_000, 1),
        ("longdouble", "longdouble", MILLION, 10_000, 1),
        ("records", "record", 100_000, 2_000, 1),
        ("StringDType", "T", 100_000, 2_000, 5),
        ("object strings", "O", 100_000, 2_000, 20),
    ):
        pool = numbered(2 * count, dtype)
        for size, members, goal in ((elements, count, target), (20_000, 2, 1)):
            x, y = half_members(pool[: 2 * members], size)
            title = f"isin, {name}, {size:,} against {members:,}"
            yield Row(title, partial(aset.isin, x, y), {"NumPy": partial(np.isin, x, y)}, goal)
        x, _ = half_members(pool, 100_000)
        yield Row(
            f"unique, {name}, 100,000", partial(aset.unique, x), {"NumPy": partial(np.unique, x)}, 1
        )
