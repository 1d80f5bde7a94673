"""Match one detector's events with another's, where they are at most 50 microseconds apart."""

import numpy as np

import arrayset as aset


def load() -> tuple[np.ndarray, ...]:
    """Generated times over a minute, in nanoseconds since 1970: too many digits for a float."""
    ticks = (
        np.random.default_rng(0).choice(60 * 10**9, 600_000, replace=False) + 1_900_000_000 * 10**9
    )
    return ticks[:500_000], ticks[500_000:]


def with_arrayset(events: np.ndarray, others: np.ndarray) -> np.ndarray:
    # For datetime64 or a column of times, pass atol=np.timedelta64(50, "us").
    return aset.nearest(events, others, atol=50_000)


def by_hand(events: np.ndarray, others: np.ndarray) -> np.ndarray:
    order = np.argsort(others)
    above = np.clip(np.searchsorted(others[order], events), 1, len(others) - 1)
    rows = np.sort([order[above - 1], order[above]], axis=0)
    gaps = np.abs(others[rows] - events)
    return np.where(gaps.min(0) <= 50_000, np.where(gaps[1] < gaps[0], rows[1], rows[0]), -1)
