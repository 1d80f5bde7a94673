"""Numbering by first appearance: values, text, rows, labels and a vocabulary that grows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import fastremap
import hirola
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

import arrayset as aset

from .data import MILLION, half_members, label_volume, sparse, strings
from .harness import Call, Row
from .peers import polars_column


def rows() -> Iterator[Row]:
    for suite in (_integers, _text, _rows, _labels, _vocabulary, _one_integer):
        yield from suite()


def _integers() -> Iterator[Row]:
    for pool in (1_000, 100_000, MILLION, 4 * MILLION):
        x = half_members(sparse(pool), 4 * MILLION)[0]
        series, name = pd.Series(x), f"4,000,000 integers, {len(pd.unique(x)):,} distinct"
        yield Row(
            f"unique with inverse, unsorted, {name}",
            partial(aset.unique, x, sorted=False, return_inverse=True),
            {"pandas": lambda x=x: pd.factorize(x)[::-1]},
        )
        peers: dict[str, Call] = {
            "pandas": partial(pd.unique, x),
            "PyArrow": partial(pc.unique, pa.array(x)),
            **polars_column(x, lambda column: column.unique(maintain_order=True)),
        }
        yield Row(f"unique, unsorted, {name}", partial(aset.unique, x, sorted=False), peers)
        yield Row(f"duplicated, {name}", partial(aset.duplicated, x), _duplicated_peers(series, x))
        peers = {
            "pandas": series.nunique,
            "PyArrow": partial(pc.count_distinct, pa.array(x)),
            **polars_column(x, lambda column: column.n_unique()),
        }
        yield Row(f"nunique, {name}", partial(aset.nunique, x), peers)


def _duplicated_peers(series: pd.Series, x: Any) -> dict[str, Call]:
    return {
        "pandas": series.duplicated,
        **polars_column(x, lambda column: ~column.is_first_distinct()),
    }


def _text() -> Iterator[Row]:
    x = pa.array(half_members(strings(200_000), MILLION)[0])
    peers = _duplicated_peers(x.to_pandas(), x)
    for library, held in (("Arrow", x), ("Polars", pl.Series(x))):
        yield Row(f"duplicated, 1,000,000 {library} strings", partial(aset.duplicated, held), peers)


def _rows() -> Iterator[Row]:
    def by_hirola(points: np.ndarray) -> np.ndarray:
        return hirola.HashTable(len(points) * 3 // 2, (points.dtype, 3)).add(points)

    def ours(points: np.ndarray) -> np.ndarray:
        return aset.factorize(points, axis=0)[0]

    for dtype in ("int64", "float32"):
        points = half_members(sparse(900_000, dtype).reshape(-1, 3), MILLION)[0]
        name = f"factorize, 1,000,000 rows of 3 {dtype}"
        yield Row(name, partial(ours, points), {"hirola": partial(by_hirola, points)})


def _labels() -> Iterator[Row]:
    volume, _ = label_volume()
    yield Row(
        "factorize, 256^3 labels in runs, to uint16",
        lambda: aset.factorize(volume, first=[0], dtype="uint16")[0],
        {"fastremap": lambda: fastremap.renumber(volume)[0]},
    )


def _vocabulary() -> Iterator[Row]:
    def by_set(batches: list[list[str]]) -> list[list[bool]]:
        seen: set[str] = set()
        return [[not (word in seen or seen.add(word)) for word in batch] for batch in batches]

    def by_dict(batches: list[list[str]]) -> list[list[int]]:
        codes: dict[str, int] = {}
        return [[codes.setdefault(word, len(codes)) for word in batch] for batch in batches]

    def flags(batches: list[list[str]]) -> list[np.ndarray]:
        return list(map(aset.GrowingLookup().add, batches))

    def positions(batches: list[list[str]]) -> list[np.ndarray]:
        vocabulary = aset.GrowingLookup()
        return [vocabulary.add(batch, return_index=True)[1] for batch in batches]

    # Each word is an object of its own, as a tokenizer makes them.
    words = " ".join(half_members(strings(200_000), MILLION)[0]).split()
    forms: list[tuple[str, Callable[..., Any], Callable[..., Any]]] = [
        ("set", flags, by_set),
        ("dict", positions, by_dict),
    ]
    for size in (10_000, 512):
        batches = [words[start : start + size] for start in range(0, len(words) - size + 1, size)]
        for peer, ours, theirs in forms:
            name = f"GrowingLookup as a {peer}, 1,000,000 words in lists of {size:,}"
            yield Row(name, partial(ours, batches), {f"Python {peer}": partial(theirs, batches)})


def _one_integer() -> Iterator[Row]:
    keys = sparse(MILLION)
    key = int(keys[777])
    peers = {"pandas": partial(pd.Index(keys).get_loc, key)}
    yield Row(
        "one integer in a Lookup of 1,000,000", partial(aset.Lookup(keys).index_of, key), peers
    )
