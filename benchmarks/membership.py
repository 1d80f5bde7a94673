"""isin and the predicates. Each peer gets its own container; conversion is not timed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

import arrayset as aset
from arrayset._core.probes.hash import MULTIPLIERS

from . import peers
from .data import MILLION, dense, half_members, sparse, with_hits
from .harness import Row

N = 4 * MILLION


def isin_row(name: str, x: np.ndarray, y: np.ndarray) -> Row:
    return Row(name, partial(aset.isin, x, y), peers.isin(x, y))


def _set_and_hits(count: int, hits: float) -> str:
    return f"{count:,} test values, {hits:.0%} found"


def isin() -> Iterator[Row]:
    for count in (4, 10, 100, 1_000, 100_000, 2 * MILLION):
        for hits in (0.01, 0.5, 0.99):
            yield isin_row(_set_and_hits(count, hits), *with_hits(N, count, hits))


def other_sizes() -> Iterator[Row]:
    """Set sizes between those of the grid, beside the one peer that is ever fastest there."""
    for count in (7, 30, 300, 5_000, 25_000, 500_000):
        for hits in (0.01, 0.5, 0.99):
            x, y = with_hits(N, count, hits)
            yield Row(_set_and_hits(count, hits), partial(aset.isin, x, y), peers.polars_isin(x, y))


def kinds_of_key() -> Iterator[Row]:
    for count in (1_000, MILLION):
        yield isin_row(f"{count:,} int64 in a narrow range", *half_members(dense(2 * count), N))
    for dtype in ("float64", "int32"):
        yield isin_row(f"100,000 {dtype}", *half_members(sparse(200_000, dtype), N))
    stamps = (dense(200_000) * 10**9 + 1_700_000_000 * 10**9).view("M8[ns]")
    yield isin_row("100,000 datetime64 in ns", *half_members(stamps, N))
    yield isin_row("4,000,000 int64, for only 1,000 elements", *half_members(sparse(2 * N), 1_000))


def tensors() -> Iterator[Row]:
    for count in (1_000, 100_000, 2 * MILLION):
        x, y = map(torch.from_numpy, half_members(sparse(2 * count), N))
        theirs = {"torch": partial(torch.isin, x, y)}
        yield Row(f"{count:,} test values", partial(aset.isin, x, y), theirs)


def edges() -> Iterator[Row]:
    def versus_numpy(name: str, function: str, *arrays: np.ndarray) -> Row:
        theirs = {"NumPy": partial(getattr(np, function), *arrays)}
        return Row(name, partial(getattr(aset, function), *arrays), theirs)

    x, y = half_members(sparse(2_000), 10 * N)
    name = "isin, 40,000,000 in Fortran order against 1,000"
    yield versus_numpy(name, "isin", x.reshape(5_000, -1).T, y)
    inverses = [pow(multiplier, -1, 2**64) for multiplier in MULTIPLIERS]
    pool = np.outer(np.arange(25_000, dtype="u8"), np.array(inverses, "u8")).view("i8").ravel()
    name = "isin, 4,000,000 against 100,000 chosen to collide"
    yield versus_numpy(name, "isin", *half_members(pool, N))
    x = sparse(10 * N, "float32")
    for function in ("isnan", "isinf", "isposinf", "isfinite"):
        yield versus_numpy(f"{function}, 40,000,000 float32", function, x)
    yield Row(
        "any_nan, 40,000,000 float32",
        partial(aset.any_nan, x),
        {"NumPy": lambda: np.isnan(x).any()},
    )
