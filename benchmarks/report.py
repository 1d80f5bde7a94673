"""python -m benchmarks.report FILE...: put JSON results into the manual's tables and plots."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

from . import harness
from .__main__ import render

DOCS = Path(__file__).parents[1] / "docs"
# The rows of the first table: their suite, their name there, and what that table calls them.
OVERVIEW = [
    ("isin", "4 test values, 50% found", "`isin`: 4 million integers, a set of 4"),
    ("isin", "1,000 test values, 50% found", "`isin`: 4 million integers, a set of 1,000"),
    ("isin", "2,000,000 test values, 50% found", "`isin`: 4 million integers, a set of 2 million"),
    ("containers", "isin, 1,000,000 Polars strings", "`isin`: 1 million strings, a set of 100,000"),
    ("index_of", "100,000 keys", "`index_of`: 4 million integers, 100,000 keys"),
    ("unique", "unique, 100,000 distinct", "`unique`: 4 million integers, 100,000 distinct"),
    (
        "numbering",
        "duplicated, 4,000,000 integers, 100,000 distinct",
        "`duplicated`: 4 million integers, 100,000 distinct",
    ),
    (
        "after_match",
        "factorize, integers drawn from 100,000",
        "`factorize`: 2 million integers, 100,000 distinct",
    ),
    ("jobs", "join, 2,000,000 with 1,000,000", "`join`: 2 million integers with 1 million"),
    (
        "nearest",
        "as-of, 2,000,000 unsorted times against 100,000, by 1,000 groups",
        "`nearest`: an as-of match of 2 million times, in 1,000 groups",
    ),
    ("jobs", "remap, 256^3 labels in runs", "`remap`: a volume of 17 million labels"),
    ("small", "unique, 20 elements", "`unique`: 20 integers"),
]


def plot(results: list[harness.Result]) -> None:
    rows = [result for result in results if "50%" in result["name"]]
    sizes = [int(row["name"].split()[0].replace(",", "")) for row in rows]
    figure, axes = plt.subplots(figsize=(8.5, 4), layout="constrained")
    for engine, shade in zip(rows[0]["engines"], ("black", "grey"), strict=True):
        times = [row["engines"][engine] * 1e3 for row in rows]
        axes.loglog(sizes, times, "o-", color=shade, lw=2.2, label=f'arrayset, "{engine}"')
    for peer in rows[0]["peers"]:
        axes.loglog(sizes, [row["peers"][peer] * 1e3 for row in rows], ".-", label=peer)
    axes.set(xlabel="size of the set", ylabel="milliseconds (lower is better)")
    axes.set_title("isin of 4 million int64 elements, half of them found, on 2 cores")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(DOCS / "isin.png", dpi=110)


def overview(suites: dict[str, list[harness.Result]]) -> str:
    rows = []
    for suite, name, title in OVERVIEW:
        (result,) = (result for result in suites[suite] if result["name"] == name)
        rows.append(result | {"name": title})
    return harness.table(rows)


def put(marker: str, text: str) -> None:
    """Replace what stands between a marker and the next `end`, on any page."""
    start, end = f"<!-- {marker} -->", "<!-- end -->"
    marked = re.compile(f"{start}.*?{end}", re.DOTALL)
    for page in DOCS.rglob("*.md"):
        page.write_text(marked.sub(f"{start}\n\n{text}\n\n{end}", page.read_text()))


def main() -> None:
    suites: dict[str, list[harness.Result]] = {}
    for path in sys.argv[1:]:
        suites |= json.loads(Path(path).read_text())["suites"]
    for suite, results in suites.items():
        put(suite, render(suite, results))
    if "isin" in suites:
        plot(suites["isin"])
    if all(suite in suites for suite, _, _ in OVERVIEW):
        put("overview", overview(suites))


if __name__ == "__main__":
    main()
