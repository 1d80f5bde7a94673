"""Checking, timing and tabulating rows."""

from __future__ import annotations

import json
import math
import os
import platform
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import arrayset as aset

Call = Callable[[], Any]
Result = dict[str, Any]
SHORT, LONG = 1e-3, 2.0  # seconds
ROUNDS = 3
ENGINES = ("compiled", "numpy")


@dataclass
class Row:
    name: str
    ours: Call
    # The first one's answer is checked against ours. Of "Polars" and "Polars, lazy", which are
    # forms of one peer, the faster counts.
    peers: dict[str, Call]
    target: float | None = None  # the ratio that a first run on a GPU is judged by
    floor: Call | None = None  # one pass over the input
    to_host: Callable[[Any], Any] = field(default=np.asarray)


def seconds(call: Call, budget: float = 0.4, spent: float | None = None) -> float:
    """The best of as many runs as fit the budget; `spent` is a run already made."""
    times = [] if spent is None else [spent]
    while sum(times) < budget or (len(times) < 3 and sum(times) < 5 * budget):
        times.append(once(call)[1])
    return min(times)


def in_turns(calls: Sequence[Call], spent: float, budget: float) -> list[float]:
    """For short calls, which take about `spent`: in turns, since a shared machine's pace drifts."""
    number = int(5e-4 / spent) or 1  # so that the clock's own cost does not show
    turns = [
        [min(timeit.repeat(call, number=number, repeat=2)) / number for call in calls]
        for _ in range(int(budget / 2 / number / spent) + 2)
    ]
    return list(map(min, zip(*turns, strict=True)))


def once(call: Call) -> tuple[Any, float]:
    start = time.perf_counter()
    answer = call()
    return answer, time.perf_counter() - start


def measure(row: Row, budget: float = 0.3, engines: Sequence[str] = ENGINES) -> Result:
    """Check our answer on each engine, and time every engine and peer."""
    peer_times = _check_and_run_once(row, engines)
    ours: dict[str, float] = {}
    longest = max(*peer_times.values(), _warm(row, engines[0]))
    if longest < SHORT:
        for engine in engines:
            _warm(row, engine)
            ours[engine], *times = in_turns([row.ours, *row.peers.values()], longest, budget)
        peer_times = dict(zip(row.peers, times, strict=True))
    else:
        ours = _in_rounds(row, engines, peer_times, budget)
    peers: dict[str, float] = {}
    for name, took in peer_times.items():
        peer = name.split(",")[0]
        peers[peer] = min(took, peers.get(peer, took))
    took = ours[engines[0]]
    return {
        "name": row.name,
        "engines": ours,
        "peers": peers,
        "ratio": min(peers.values()) / took,
        "target": row.target,
        "passes": took / seconds(row.floor, budget / 4) if row.floor else None,
    }


def _in_rounds(
    row: Row, engines: Sequence[str], peer_times: dict[str, float], budget: float
) -> dict[str, float]:
    """Time long calls in a few rounds, so that all meet a shared machine's better moments.

    It lowers `peer_times`, and returns ours. A peer that is far behind the others sits out.
    """
    ours = dict.fromkeys(engines, math.inf)
    for turn in range(ROUNDS):
        for name, call in row.peers.items():
            is_close = peer_times[name] < 3 * min(peer_times.values())
            if peer_times[name] < LONG and (is_close or turn == 0):
                peer_times[name] = min(peer_times[name], _best(call, budget / ROUNDS))
        time.sleep(0.02)  # lets the peers' spinning threads fall asleep
        for engine in engines:
            if turn == 0 or ours[engine] < LONG:
                aset.set_engine(engine)
                ours[engine] = min(ours[engine], _best(row.ours, budget / ROUNDS))
    return ours


def _best(call: Call, budget: float) -> float:
    """The best of as many runs as fit the budget. A lookup may spend the first on its tables."""
    times = [once(call)[1]]
    while sum(times) < budget:
        times.append(once(call)[1])
    return min(times)


def _check_and_run_once(row: Row, engines: Sequence[str]) -> dict[str, float]:
    """Hold our answers equal to the first peer's, and return how long a run of each peer takes."""
    times: dict[str, float] = {}
    for name, call in row.peers.items():
        expected, spent = once(call)
        for engine in () if times else engines:
            aset.set_engine(engine)
            for found, wanted in zip(_fields(row.ours()), _fields(expected), strict=True):
                np.testing.assert_array_equal(row.to_host(found), row.to_host(wanted), row.name)
        del expected
        times[name] = spent if spent > 0.01 else once(call)[1]  # a first run is not typical
    return times


def _warm(row: Row, engine: str) -> float:
    """Turn to an engine, and return how long a run takes once a lookup has its tables for it."""
    aset.set_engine(engine)
    spent = once(row.ours)[1]
    return spent if spent > 2 else once(row.ours)[1]


def _fields(answer: Any) -> tuple[Any, ...]:
    return answer if isinstance(answer, tuple) else (answer,)


def run(title: str, rows: Iterable[Row], engines: Sequence[str] = ENGINES) -> list[Result]:
    results = []
    for row in rows:
        print(f"{title}: {row.name} ...", end=" ", file=sys.stderr, flush=True)
        results.append(measure(row, engines=engines))
        print(f"{results[-1]['ratio']:.2f}x", file=sys.stderr)
    return results


def geometric_mean(values: Iterable[float]) -> float:
    logs = [math.log(value) for value in values]
    return math.exp(sum(logs) / len(logs))


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 1 else f"{value:.2g}"


def ratio(result: Result, engine: str) -> float:
    """The fastest peer's time over an engine's."""
    return min(result["peers"].values()) / result["engines"][engine]


def table(results: list[Result], extras: tuple[str, ...] = ()) -> str:
    """Markdown: milliseconds, and for each engine the ratio of the fastest peer's time to ours."""
    engines = list(results[0]["engines"])
    peers = list(dict.fromkeys(name for result in results for name in result["peers"]))
    # Where the rows have peers of their own, only the fastest of each is shown.
    shows_all = len(peers) <= 2 or all(len(result["peers"]) > 2 for result in results)
    if len(engines) == 1:
        our_titles, ratio_titles = ["arrayset"], ["ratio"]
    else:
        our_titles = [f"`{engine}`" for engine in engines]
        ratio_titles = [f"ratio, `{engine}`" for engine in engines]
    peer_titles = peers if shows_all else ["fastest peer", "its time"]
    lines = [["Case (times in ms)", *our_titles, *peer_titles, *ratio_titles, *extras]]
    lines.append(["---"] + ["--:"] * (len(lines[0]) - 1))
    for result in results:
        times = result["peers"]
        cells = [result["name"], *map(_milliseconds, result["engines"].values())]
        if shows_all:
            cells += [_milliseconds(times.get(peer)) for peer in peers]
        else:
            fastest = min(times, key=times.get)
            cells += [fastest, _milliseconds(times[fastest])]
        cells += [f"**{figure(ratio(result, engine))}x**" for engine in engines]
        lines.append(cells + [figure(result[key]) for key in extras])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _milliseconds(took: float | None) -> str:
    return figure(None if took is None else took * 1e3)


def grid(results: list[Result]) -> str:
    """A table whose rows are alike enough to be averaged."""
    means = []
    for engine in results[0]["engines"]:
        mean = geometric_mean(ratio(result, engine) for result in results)
        means.append(f"**{figure(mean)}x** on `{engine}`")
        if "NumPy" in results[0]["peers"]:
            to_numpy = (result["peers"]["NumPy"] / result["engines"][engine] for result in results)
            means[-1] += f" ({figure(geometric_mean(to_numpy))}x to NumPy)"
    return f"{table(results)}\n\nGeometric mean of the ratios: {', and '.join(means)}."


def save(path: Path, suites: dict[str, Any], **notes: Any) -> None:
    loaded = ("numpy", "numba", "torch", "jax", "cupy", "dask", "pandas", "polars", "pyarrow")
    machine = {
        "platform": platform.platform(),
        "cpus": os.cpu_count(),
        "threads": aset.get_num_threads(),
        "python": platform.python_version(),
        **{name: sys.modules[name].__version__ for name in loaded if name in sys.modules},
    }
    path.write_text(json.dumps({"machine": machine, **notes, "suites": suites}, indent=1))
