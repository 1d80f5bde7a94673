"""python -m benchmarks [suite ...]: check answers, time them, and print Markdown tables."""

from __future__ import annotations

import argparse
from importlib import import_module
from pathlib import Path

from . import harness

# Suite -> the module and the function that yields its rows. Modules load only when asked for.
SUITES = {
    "isin": ("membership", "isin"),
    "sizes": ("membership", "other_sizes"),
    "first_call": ("first_call", "run"),
    "keys": ("membership", "kinds_of_key"),
    "tensors": ("membership", "tensors"),
    "edges": ("membership", "edges"),
    "small": ("everyday", "small"),
    "awkward": ("everyday", "awkward"),
    "index_of": ("family", "index_of"),
    "unique": ("family", "unique"),
    "family": ("family", "family"),
    "numbering": ("numbering", "rows"),
    "after_match": ("after_match", "rows"),
    "containers": ("containers", "rows"),
    "column_types": ("column_types", "rows"),
    "jobs": ("jobs", "rows"),
    "nearest": ("nearest", "rows"),
    "jax": ("traced", "rows"),
    "models": ("models", "rows"),
    "compilations": ("compilations", "run"),
    "workloads": ("workloads", "rows"),
    "growth": ("growth", "run"),
    "dtypes": ("dtypes", "run"),
    "dask": ("cluster", "rows"),
    "sweep": ("sweep", "run"),
}
SLOW = ("growth", "dtypes", "dask", "sweep")


def render(suite: str, results: list[harness.Result]) -> str:
    if suite in ("compilations", "dtypes", "first_call", "growth", "sweep"):
        return import_module(f"benchmarks.{suite}").summary(results)
    return (
        harness.grid(results)
        if suite in ("isin", "sizes", "column_types")
        else harness.table(results)
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", help=f"of {', '.join(SUITES)}; default: all but {', '.join(SLOW)}"
    )
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"unknown suites: {', '.join(sorted(unknown))}")
    results = {}
    for suite in arguments.suites or [name for name in SUITES if name not in SLOW]:
        module = import_module(f"benchmarks.{SUITES[suite][0]}")
        produced = getattr(module, SUITES[suite][1])()
        if hasattr(module, "summary"):  # it has measured by itself
            results[suite] = produced
        else:
            results[suite] = harness.run(
                suite, produced, getattr(module, "ENGINES", harness.ENGINES)
            )
        print(f"\n## {suite}\n\n{render(suite, results[suite])}\n", flush=True)
        if arguments.json:
            harness.save(arguments.json, results)


if __name__ == "__main__":
    main()
