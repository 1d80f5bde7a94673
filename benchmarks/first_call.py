"""What the first call on the compiled engine costs in a new process, importing Numba included."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile

from .harness import Result, figure

_SCRIPT = """
import time
import numpy as np
import arrayset as aset
x = np.arange(100_000) << 20
start = time.perf_counter()
aset.set_engine("compiled")
aset.{call}
print(time.perf_counter() - start)
"""
_CALLS = {
    "isin, 4 test values": "isin(x, x[:4])",
    "isin, 100 test values": "isin(x, x[:100])",
    "isin, 100,000 test values": "isin(x, x)",
    "index_of, 100,000 keys": "index_of(x, x)",
    "factorize, 100,000 integers": "factorize(x)",
    "join, 100,000 with 100,000": "join(x, x)",
}


def _seconds(call: str, cache: str) -> float:
    command = [sys.executable, "-c", _SCRIPT.format(call=call)]
    return float(subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}))


def run() -> list[Result]:
    results = []
    for name, call in _CALLS.items():
        with tempfile.TemporaryDirectory() as cache:
            compiling = _seconds(call, cache)
            loading = min(_seconds(call, cache) for _ in range(3))
        results.append({"name": name, "compiling": compiling, "loading": loading})
    return results


def summary(results: list[Result]) -> str:
    lines = [
        "| First call | seconds, loading from the cache | seconds, compiling |",
        "|---|--:|--:|",
    ]
    lines += [
        f"| {r['name']} | {figure(r['loading'])} | {figure(r['compiling'])} |" for r in results
    ]
    return "\n".join(lines)
