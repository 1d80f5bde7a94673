"""The speed that arrayset aims at on a GPU, and how a run compares with it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from . import harness


class Target(NamedTuple):
    title: str
    ratio: float  # the least that the peer's time over ours should be


SMALL_SETS = Target("`isin` to `cupy.isin`, smaller sets", 0.9)
LARGE_SETS = Target("`isin` to `cupy.isin`, sets from a thousandth of the elements", 2)
TORCH_ISIN = Target("`isin` to `torch.isin`", 3)
UNIQUE = Target("`unique` to `cupy.unique`", 1)
ROWS = Target("rows to `cupy.unique`, whose time is scaled up from few", 100)
FEW_ROWS = Target("rows to `cupy.unique`, both on few", 100)
ALL = (SMALL_SETS, LARGE_SETS, TORCH_ISIN, UNIQUE, ROWS, FEW_ROWS)


def target_of(library: str, function: str, *, has_large_set: bool) -> Target | None:
    targets = {
        ("cupy", "isin"): LARGE_SETS if has_large_set else SMALL_SETS,
        ("torch", "isin"): TORCH_ISIN,
        ("cupy", "unique"): UNIQUE,
    }
    return targets.get((library, function))


def table(targets: Mapping[str, Target | None], results: list[harness.Result]) -> str:
    """Markdown: each target with the ratios of its rows. `targets` has those of all row names."""
    ratios = {result["name"]: result["ratio"] for result in results}
    lines = ["| | target | worst | best | rows measured | |", "|---|--:|--:|--:|--:|---|"]
    for target in ALL:
        names = [name for name, its_target in targets.items() if its_target == target]
        found = sorted(ratios[name] for name in names if name in ratios)
        if found and found[0] < target.ratio:
            verdict = "**missed**"
        else:
            verdict = "met" if found and len(found) == len(names) else "not known"
        extremes = [f"{harness.figure(found[end])}x" if found else "" for end in (0, -1)]
        counts = f"{len(found)} of {len(names)}"
        cells = [target.title, f"{target.ratio}x", *extremes, counts, verdict]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
