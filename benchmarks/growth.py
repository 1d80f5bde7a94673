"""How time and peak memory grow when the input is ten times as large, on the compiled engine."""

from __future__ import annotations

import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

import arrayset as aset

from .data import MILLION, half_members, sparse
from .harness import Call, Result, figure, seconds


def _drawn(count: int, pool: int) -> np.ndarray:
    return half_members(sparse(pool), count)[0]


def _text(count: int, pool: int) -> pl.Series:
    return pl.Series(_drawn(count, pool)).cast(pl.String)


def _vocabulary(times: int) -> Call:
    words = _text(times * MILLION, times * 200_000)
    batches = [words[start : start + 10_000] for start in range(0, len(words), 10_000)]
    return lambda: list(map(aset.GrowingLookup().add, batches))


def _runs(times: int) -> Call:
    labels = sparse(times * 4_096)
    return partial(aset.remap, labels.repeat(4_096), labels, np.arange(len(labels), dtype="int32"))


# Each takes how many times the usual size its input is to be. The distinct values grow alike.
JOBS: dict[str, Callable[[int], Call]] = {
    "factorize, 4,000,000 integers": lambda n: partial(
        aset.factorize, _drawn(n * 4 * MILLION, n * MILLION)
    ),
    "duplicated, 4,000,000 integers": lambda n: partial(
        aset.duplicated, _drawn(n * 4 * MILLION, n * 4 * MILLION)
    ),
    "isin, 1,000,000 strings": lambda n: partial(
        aset.isin, _text(n * MILLION, n * 200_000), _text(n * 100_000, n * 200_000)
    ),
    "factorize, 1,000,000 rows of 3": lambda n: partial(
        aset.factorize, half_members(sparse(n * 900_000).reshape(-1, 3), n * MILLION)[0], axis=0
    ),
    "join, 2,000,000 with 1,000,000": lambda n: partial(
        aset.join, _drawn(n * 2 * MILLION, n * 500_000), np.tile(sparse(n * 500_000), 2)
    ),
    "nearest, 2,000,000 in 100,000": lambda n: partial(
        aset.nearest, sparse(n * 2 * MILLION), sparse(n * 100_000)
    ),
    "remap, 16,777,216 labels in runs": _runs,
    "GrowingLookup, 1,000,000 strings": _vocabulary,
}


def _measure(call: Call) -> tuple[float, int]:
    """The best time, and the peak of memory with the result."""
    call()  # loads the loops
    took = seconds(call, budget=0.5)
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return took, peak


def run() -> list[Result]:
    aset.set_engine("compiled")
    return [
        {"name": name, "usual": _measure(job(1)), "tenfold": _measure(job(10))}
        for name, job in JOBS.items()
    ]


def summary(results: list[Result]) -> str:
    lines = ["| Case | ms | peak MB | time at 10x | memory at 10x |", "|---|--:|--:|--:|--:|"]
    for result in results:
        (took, peak), (took_later, peak_later) = result["usual"], result["tenfold"]
        cells = [figure(took * 1e3), figure(peak / 1e6)]
        cells += [f"{figure(took_later / took)}x", f"{figure(peak_later / peak)}x"]
        lines.append(f"| {result['name']} | {' | '.join(cells)} |")
    return "\n".join(lines)
