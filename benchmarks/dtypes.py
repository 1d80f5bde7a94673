"""Every function that NumPy has, against NumPy, over dtypes, sizes, rows and batches."""

from __future__ import annotations

import sys
import tracemalloc
from collections.abc import Iterator
from functools import partial
from itertools import groupby, product
from typing import Any

import numpy as np

import arrayset as aset

from .data import half_members, sparse
from .harness import Call, Result, figure, geometric_mean, in_turns, once, seconds

DTYPES = ("int8", "int32", "int64", "float32", "float64", "complex128", "M8[ns]", "U16", "T", "O")
SIZES = (10_000, 100_000, 1_000_000)


def _pool(count: int, dtype: str) -> np.ndarray:
    digits = np.abs(sparse(count)) % 10**16
    if dtype == "complex128":
        return digits + 1j * digits[::-1]
    return (digits.astype("U16") if dtype in "TO" else digits).astype(dtype)


def _calls(size: int, dtype: str) -> Iterator[tuple[str, Call, Call]]:
    def both(name: str, function: str, *arrays: Any, **options: Any) -> tuple[str, Call, Call]:
        return name, *(partial(getattr(xp, function), *arrays, **options) for xp in (aset, np))

    x, y = half_members(_pool(size // 5, dtype), size)
    pairwise = dtype in "TO"  # NumPy compares these with every test value
    yield both("isin", "isin", x, y[:20] if pairwise else y)
    yield both("isin against 2", "isin", x, y[:2])
    yield both("unique", "unique", x)
    for function in ("intersect1d", "union1d", "setxor1d", *["setdiff1d"] * (not pairwise)):
        yield both("set operations", function, x, y)
    if not pairwise:
        yield both("unique rows", "unique", x.reshape(-1, 4), axis=0)
        batches, sets = x.reshape(10, -1), y.reshape(10, -1)
        ours = partial(aset.isin, batches, sets, batch_dims=1)
        yield "isin in batches", ours, lambda: np.array(list(map(np.isin, batches, sets)))
    if x.dtype.kind in "fcM":
        yield both("isnan", "isnan", x)


def _peak(call: Call) -> int:
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def run() -> list[Result]:
    aset.set_engine("numpy")
    results = []
    for size, dtype in product(SIZES, DTYPES):
        is_largest = size == SIZES[-1]
        if is_largest and dtype in ("U16", "T", "O"):  # NumPy takes seconds a call
            continue
        print(f"dtypes: {size:,} {dtype}", file=sys.stderr)
        for name, ours, theirs in _calls(size, dtype):
            (found, _), (expected, spent) = once(ours), once(theirs)
            np.testing.assert_array_equal(found, expected, f"{name}, {dtype}")
            if spent > 0.05:
                took = seconds(ours, 0.05)
            else:
                took, spent = in_turns([ours, theirs], max(spent, once(ours)[1]), 0.05)
            result = {"name": name, "input": f"{size:,} {_title(dtype)}", "ratio": spent / took}
            results.append(result | {"memory": _peak(ours) / size if is_largest else None})
    return results


def _title(dtype: str) -> str:
    return {"T": "StringDType", "O": "object strings", "M8[ns]": "datetime64"}.get(dtype, dtype)


def summary(results: list[Result]) -> str:
    lines = [
        "| Call | mean ratio | slower on | lowest ratio | on this input | most bytes per element |",
        "|---|--:|--:|--:|---|--:|",
    ]
    order = list(dict.fromkeys(result["name"] for result in results))
    for name, group in groupby(
        sorted(results, key=lambda r: order.index(r["name"])), lambda r: r["name"]
    ):
        rows = list(group)
        worst, mean = min(rows, key=lambda r: r["ratio"]), geometric_mean(r["ratio"] for r in rows)
        behind, memory = sum(r["ratio"] < 0.9 for r in rows), max(r["memory"] or 0 for r in rows)
        cells = [
            name,
            f"**{figure(mean)}x**",
            f"{behind} of {len(rows)}",
            f"{figure(worst['ratio'])}x",
        ]
        lines.append(f"| {' | '.join([*cells, worst['input'], figure(memory)])} |")
    return "\n".join(lines)
