"""The host's two sorts, of which a processor uses only one, against Python's."""

from collections import Counter

import numpy as np
import pytest

import arrayset as aset

SPREADS = {
    "whole range": lambda rng, n, top: rng.integers(-top - 1, top, n, endpoint=True),
    "narrow": lambda rng, n, top: rng.integers(top - 60_000, top, n),
    "few values": lambda rng, n, top: rng.choice(rng.integers(-top, top, 50), n),
    "heavy tail": lambda rng, n, top: np.minimum(rng.zipf(1.1, n), top),
    "one outlier": lambda rng, n, top: np.append(rng.integers(0, 2**20, n - 1), -top - 1),
    "mostly one value": lambda rng, n, top: rng.integers(0, top, n) * (rng.random(n) < 0.2),
    "ties of half a row": lambda rng, n, top: (
        rng.integers(0, n // 128, n) * (top // n) * 128 + rng.integers(0, 999, n)
    ),
    "descending": lambda rng, n, top: np.arange(n)[::-1] * 1_000,
}


def spread(name, count, of):
    return SPREADS[name](np.random.default_rng(0), count, np.iinfo(of).max).astype(of)


@pytest.mark.parametrize("of", ["int32", "int64"])
@pytest.mark.parametrize("name", SPREADS)
def test_unique_over_several_blocks(threads, name, of):
    threads(3)
    x = spread(name, 400_001, of)
    counts = sorted(Counter(x.tolist()).items())
    found = aset.unique_counts(x)
    assert list(zip(found.values.tolist(), found.counts.tolist(), strict=True)) == counts
    values, first, inverse = aset.unique(x, True, True)
    firsts = dict(zip(x[::-1].tolist(), range(len(x) - 1, -1, -1), strict=True))
    assert first.tolist() == [firsts[value] for value, _ in counts]
    assert values[inverse].tolist() == x.tolist()
