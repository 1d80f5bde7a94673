"""remap, join, a growing set, sorted operands, subset tests and runs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from typing import Any

import fastremap
import numpy as np
import pandas as pd
import polars as pl
import torch

import arrayset as aset

from .data import MILLION, half_members, label_volume, sparse
from .harness import Row
from .peers import polars


def rows() -> Iterator[Row]:
    for suite in (_remap, _join, _growing, _sorted, _subsets, _runs):
        yield from suite()


def _remap() -> Iterator[Row]:
    volume, labels = label_volume()
    scattered = np.random.default_rng(0).choice(labels, 4 * MILLION)
    mapping = dict(zip(labels.tolist(), range(4_096), strict=True))
    for name, x in (("256^3 labels in runs", volume), ("4,000,000 random labels", scattered)):
        peers = {"fastremap": partial(fastremap.remap, x, mapping)}
        yield Row(f"remap, {name}", partial(aset.remap, x, mapping), peers)


def _join() -> Iterator[Row]:
    rng, pool = np.random.default_rng(0), sparse(MILLION // 2)
    left, right = rng.choice(pool, 2 * MILLION), rng.permutation(np.tile(pool, 2))
    frames = [pd.DataFrame({"key": side, "row": np.arange(len(side))}) for side in (left, right)]
    first, second = (pl.from_pandas(frame).lazy() for frame in frames)
    query = first.join(second, on="key", maintain_order="left_right").select("row", "row_right")

    def pandas() -> tuple[Any, ...]:
        merged = frames[0].merge(frames[1], on="key")
        return merged["row_x"], merged["row_y"]

    peers = {
        **polars(query),
        "pandas": pandas,
    }
    yield Row("join, 2,000,000 with 1,000,000", partial(aset.join, left, right), peers)


def _growing() -> Iterator[Row]:
    batches = np.random.default_rng(0).choice(sparse(4 * MILLION), (400, 10_000))

    def with_a_set() -> np.ndarray:
        seen: set[int] = set()
        flags = ([not (v in seen or seen.add(v)) for v in batch.tolist()] for batch in batches)
        return np.concatenate(list(flags))

    def with_arrayset() -> np.ndarray:
        return np.concatenate(list(map(aset.GrowingLookup().add, batches)))

    name = "GrowingLookup, 400 batches of 10,000 integers"
    yield Row(name, with_arrayset, {"Python set": with_a_set})


def _sorted() -> Iterator[Row]:
    def by_searching(few: np.ndarray, many: np.ndarray) -> np.ndarray:
        return few[many.take(many.searchsorted(few), mode="clip") == few]

    rng, pool = np.random.default_rng(0), sparse(20 * MILLION)
    lists = [
        np.sort(np.append(pool[:100], rng.choice(pool[100:], count - 100, replace=False)))
        for count in (10 * MILLION, MILLION, 100_000, 10_000, 1_000, 10 * MILLION)
    ]
    for other in lists[-2:]:
        ours = partial(aset.intersect1d, lists[0], other, assume_sorted=True)
        peers = {"NumPy": partial(by_searching, other, lists[0])}
        yield Row(f"sorted intersect1d, 10,000,000 with {len(other):,}", ours, peers)
    shuffled = [rng.permutation(ids) for ids in lists[:-1]]
    peers = {"intersect1d in a loop": partial(reduce, aset.intersect1d, shuffled)}
    name = "intersect_many, five lists of 1,000 to 10,000,000"
    yield Row(name, partial(aset.intersect_many, shuffled), peers)


def _subsets() -> Iterator[Row]:
    members = half_members(sparse(2_000), 1)[1]
    for function, pool, odd in (
        (aset.issubset, members, 1),
        (aset.isdisjoint, members + 1, members[0]),
    ):
        x = np.random.default_rng(0).choice(pool, 40 * MILLION)
        x[len(x) // 101] = odd
        invert = function is aset.isdisjoint
        peers = {"isin and all": partial(_all_of_isin, x, members, invert=invert)}
        name = f"{function.__name__}, 40,000,000, the first 1% decides"
        yield Row(name, partial(function, x, members), peers)


def _all_of_isin(x: np.ndarray, members: np.ndarray, *, invert: bool) -> Any:
    return aset.isin(x, members, invert=invert).all()


def _runs() -> Iterator[Row]:
    def by_mask(x: np.ndarray) -> np.ndarray:
        starts = np.ones(len(x), bool)
        np.not_equal(x[1:], x[:-1], out=starts[1:])
        return x[starts]

    for length in (1, 3, 1_000):
        x = np.cumsum(np.random.default_rng(0).random(10 * MILLION) < 1 / length)
        peers = {
            "NumPy": partial(by_mask, x),
            "torch": partial(torch.unique_consecutive, torch.from_numpy(x)),
        }
        name = f"unique_consecutive, 10,000,000 in runs of {length:,}"
        yield Row(name, partial(aset.unique_consecutive, x), peers)
