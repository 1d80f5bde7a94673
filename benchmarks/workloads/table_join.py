"""Pair each order with every offer for its shop and product: a many-to-many join on two columns."""

import numpy as np

import arrayset as aset


def load() -> tuple[np.ndarray, ...]:
    """Generated shops and products, of 500,000 orders and of 200,000 offers."""
    rng = np.random.default_rng(0)
    shops, products = rng.integers(0, 100, 700_000, "int16"), rng.integers(0, 2_000, 700_000) << 40
    return shops[:500_000], products[:500_000], shops[500_000:], products[500_000:]


def with_arrayset(*tables: np.ndarray) -> tuple:
    """The row numbers of each pair, with which any other column can be gathered."""
    return aset.join(aset.columns(*tables[:2]), aset.columns(*tables[2:]))


def by_hand(*tables: np.ndarray) -> tuple:
    orders, offers = tables[1] + tables[0], tables[3] + tables[2]  # only since the bits are free
    by_key = np.argsort(offers, stable=True)
    begins, ends = (np.searchsorted(offers[by_key], orders, side) for side in ("left", "right"))
    left = np.repeat(np.arange(len(orders)), ends - begins)
    return left, by_key[np.arange(len(left)) + (ends - np.cumsum(ends - begins))[left]]
