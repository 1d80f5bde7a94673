"""The planner against every forced kind, and arrayset against NumPy and torch, over a grid."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import torch

import arrayset as aset

from .data import MILLION, dense, sparse
from .harness import ENGINES, Call, Result, figure, once

ELEMENTS = (10, 1_000, 20_000, 300_000, 4 * MILLION, 40 * MILLION)
MEMBERS = (1, 4, 12, 40, 1_000, 100_000, MILLION, 10 * MILLION)
DTYPES = ("int8", "int16", "int32", "int64", "dense int64", "float64")
# Hit rates and orders are spread over the sizes and dtypes, not crossed with them.
TRAITS = list(product((0.5, 0.01, 0.99), ("random", "sorted", "clustered", "skewed")))


def inputs(n: int, m: int, dtype: str, hits: float, order: str) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n + m)
    others = max(m, 1_000)
    pool = dense(m + others) if dtype.startswith("dense") else sparse(m + others, dtype)
    draws = -(-n // 64) if order == "clustered" else n
    spread = rng.random(draws) ** (8 if order == "skewed" else 1)
    picks = np.where(rng.random(draws) < hits, spread * m, m + spread * others).astype(np.intp)
    x = np.repeat(pool[picks], 64)[:n] if order == "clustered" else pool[picks]
    return np.sort(x) if order == "sorted" else x, pool[:m]


def _rivals(n: int, m: int, y: np.ndarray) -> Iterator[str]:
    """The kinds that could win: the others would take most of the sweep's time."""
    yield "hash"
    if m <= 64 or n * m <= 10 * MILLION:
        yield "compare"
    if y.dtype.kind == "i" and int(y.max()) - int(y.min()) < 2**28:
        yield "table"
    if m <= MILLION and (n <= 300_000 or m <= 4):
        yield "search"
    if n + m <= 30_000:
        yield "sort"


def _race(calls: dict[str, Call]) -> dict[str, float]:
    """Best times over interleaved rounds, so that a noisy moment hits no contender alone."""
    best = {name: once(call)[1] for name, call in calls.items()}
    fastest = min(best.values())
    for _ in range(min(max(int(0.15 / fastest), 2), 15)):
        for name, call in calls.items():
            if best[name] < max(2.5 * fastest, 1e-3) or name == "arrayset":
                best[name] = min(best[name], once(call)[1])
    return best


def run() -> list[Result]:
    results = []
    all_threads = aset.get_num_threads()
    for number, (n, m, dtype) in enumerate(product(ELEMENTS, MEMBERS, DTYPES)):
        hits, order = TRAITS[number * 5 % 13 % len(TRAITS)]
        x, y = inputs(n, m, dtype, hits, order)
        name = f"{n:,} against {m:,}, {dtype}, {hits:.0%} hits, {order}"
        print(name, file=sys.stderr)
        # The peers take seconds on the largest inputs, where they are far behind.
        has_peers = n > 10_000 and (n + m <= 5 * MILLION or m <= 12)
        runs = [("compiled", all_threads), ("numpy", all_threads)]
        if max(n, m) > 100_000 and all_threads > 1:
            runs.append(("numpy", 1))
        for engine, threads in runs:
            aset.set_engine(engine)
            aset.set_num_threads(threads)
            result = {"name": f"{name}, {threads} of {all_threads} threads", "engine": engine}
            result |= _against_forced_kinds(x, y)
            if has_peers and engine == "numpy" and threads == all_threads:
                result |= _against_peers(x, y)
            results.append(result)
        aset.set_num_threads(all_threads)
    return results


def _against_forced_kinds(x: np.ndarray, y: np.ndarray) -> Result:
    forced = {kind: partial(aset.isin, x, y, kind=kind) for kind in _rivals(len(x), len(y), y)}
    calls = {"arrayset": partial(aset.isin, x, y), **forced}
    for kind in calls:  # loads the compiled loops
        aset.explain(x, y, kind=None if kind == "arrayset" else kind)
    times = _race(calls)
    return {"kind": aset.explain(x, y).kind, "arrayset": times.pop("arrayset"), "forced": times}


def _against_peers(x: np.ndarray, y: np.ndarray) -> Result:
    assert np.array_equal(aset.isin(x, y), np.isin(x, y))
    tensors = torch.from_numpy(x), torch.from_numpy(y)
    ratios = {}
    for peer, theirs, arrays in (("NumPy", np.isin, (x, y)), ("torch", torch.isin, tensors)):
        times = _race({"arrayset": partial(aset.isin, *arrays), peer: partial(theirs, *arrays)})
        ratios[peer] = times[peer] / times["arrayset"]
    return ratios


def _regret(result: Result) -> float:
    """The planner's time over the best forced kind's. If that is its own, any gap is noise."""
    best = min(result["forced"], key=result["forced"].get)
    return 1 if best == result["kind"] else result["arrayset"] / result["forced"][best]


def summary(results: list[Result]) -> str:
    lines = []
    for engine in ENGINES:
        regrets = [_regret(r) for r in results if r["engine"] == engine and r["arrayset"] > 100e-6]
        close = sum(regret <= 1.3 for regret in regrets) / len(regrets)
        lines.append(
            f"- On `{engine}`, of {len(regrets)} calls over 100 microseconds, **{close:.1%}** are "
            f"within 1.3x of the best forced `kind`, and the furthest takes "
            f"{figure(max(regrets))}x its time."
        )
    for peer in ("NumPy", "torch"):
        ratios = sorted((result[peer], result["name"]) for result in results if peer in result)
        behind = sum(ratio < 1 for ratio, _ in ratios)
        lowest, name = ratios[0]
        lines.append(
            f"- Above 10,000 elements, `numpy` is slower than {peer} on **{behind} of "
            f"{len(ratios)}** inputs. The lowest ratio is {figure(lowest)}x, for {name}."
        )
    return "\n".join(lines)
