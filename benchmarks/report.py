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


def plot(results: list[harness.Result]) -> None:
    rows = [result for result in results if "50%" in result["name"]]
    sizes = [int(row["name"].split()[0].replace(",", "")) for row in rows]
    figure, axes = plt.subplots(figsize=(8.5, 4), layout="constrained")
    for engine, style in zip(rows[0]["engines"], ("o-k", "o--k"), strict=True):
        times = [row["engines"][engine] * 1e3 for row in rows]
        axes.loglog(sizes, times, style, lw=2.2, label=f'arrayset, "{engine}"')
    for peer in rows[0]["peers"]:
        axes.loglog(sizes, [row["peers"][peer] * 1e3 for row in rows], ".-", label=peer)
    axes.set(xlabel="test values", ylabel="milliseconds (lower is better)")
    axes.set_title("isin of 4 million int64 elements, half of them members, on 2 cores")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(DOCS / "isin.png", dpi=110)


def main() -> None:
    for path in sys.argv[1:]:
        for suite, results in json.loads(Path(path).read_text())["suites"].items():
            if suite == "isin":
                plot(results)
            text = render(suite, results)
            start, end = f"<!-- {suite} -->", "<!-- end -->"
            for page in DOCS.glob("*.md"):
                marked = re.compile(f"{start}.*?{end}", re.DOTALL)
                page.write_text(marked.sub(f"{start}\n\n{text}\n\n{end}", page.read_text()))


if __name__ == "__main__":
    main()
