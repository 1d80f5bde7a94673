"""Dask, on two one-thread workers of a local cluster."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import dask
import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

import arrayset as aset

from .data import MILLION
from .harness import Row, once

_SPREAD = 0x2545F4914F6CDD1D  # odd, so that multiplying keeps distinct values distinct


@contextmanager
def _client(memory_limit: str) -> Iterator[Client]:
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": memory_limit}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as c,
    ):
        yield c


def _stored(size: int, distinct: int, chunks: int, seed: int = 0) -> da.Array:
    draws = da.random.default_rng(seed).integers(0, distinct, size, chunks=size // chunks)
    stored = (draws * _SPREAD).persist()
    wait(stored)
    return stored


def _isin(name: str, x: da.Array, y: da.Array | np.ndarray) -> Row:
    theirs = {"dask.array": lambda: da.isin(x, y).sum().compute()}
    return Row(name, lambda: aset.isin(x, y).sum().compute(), theirs)


def rows() -> Iterator[Row]:
    with _client("8GiB"):
        members = np.arange(100_000) * _SPREAD
        yield _isin(
            "isin, 100 million in 50 chunks against 100,000",
            _stored(100 * MILLION, 200_000, 50),
            members,
        )
        sides = [_stored(10 * MILLION, 15 * MILLION, 10, seed) for seed in (0, 1)]
        yield _isin("isin, 10 million against 10 million, 10 chunks each", *sides)
        x = _stored(50 * MILLION, 1_000, 20)
        yield Row(
            "unique with counts, 50 million with 1,000 distinct",
            lambda: dask.compute(*aset.unique(x, return_counts=True)),
            {"dask.array": lambda: dask.compute(*da.unique(x, return_counts=True))},
        )
    aset.set_engine("auto")
    larger_than_a_worker()


def larger_than_a_worker() -> None:
    with _client("1GB") as client:
        members = da.arange(0, 300 * MILLION, 2, chunks=2 * MILLION) * _SPREAD
        x = da.arange(0, 300 * MILLION, 15, chunks=MILLION) * _SPREAD
        workers = set(client.scheduler_info()["workers"])
        found, spent = once(aset.isin(x, members).sum().compute)
        assert found == x.size // 2
        assert set(client.scheduler_info()["workers"]) == workers, "a worker was restarted"
    print(f"a set of {members.nbytes / 1e9:.1f} GB on 1 GB workers: {spent:.0f} s", file=sys.stderr)
