"""Generated inputs, all seeded."""

from __future__ import annotations

import numpy as np

MILLION = 1_000_000


def sparse(count: int, dtype: str = "int64") -> np.ndarray:
    """Values from all over the dtype's range; distinct if it has 64 bits."""
    rng = np.random.default_rng(count)
    if np.dtype(dtype).kind == "f":
        return rng.standard_normal(count).astype(dtype)
    limits = np.iinfo(dtype)
    return rng.integers(limits.min // 2, limits.max // 2, count, dtype=dtype)


def distinct_floats(count: int) -> np.ndarray:
    """Positive, normal float32 values with random bits."""
    least, infinity = 0x0080_0000, 0x7F80_0000
    bits = least + np.random.default_rng(count).choice(infinity - least, count, replace=False)
    return bits.astype("int32").view("float32")


def dense(count: int) -> np.ndarray:
    return np.random.default_rng(count).permutation(count)


def strings(count: int) -> np.ndarray:
    """Distinct strings of 10 to 30 bytes."""
    lengths = np.random.default_rng(0).integers(10, 31, count).tolist()
    return np.array([f"{i:x}_".ljust(n, "u") for i, n in enumerate(lengths)], object)


def label_volume() -> tuple[np.ndarray, np.ndarray]:
    """256^3 voxels in cubes of 16^3, and the labels of the cubes."""
    labels = np.abs(sparse(4_096)).view("uint64")
    return np.kron(labels.reshape(16, 16, 16), np.ones((16, 16, 16), "uint64")), labels


def half_members(pool: np.ndarray, elements: int) -> tuple[np.ndarray, np.ndarray]:
    """Elements drawn from the pool, and its first half as the set."""
    picks = np.random.default_rng(0).integers(0, len(pool), elements)
    return pool[picks], pool[: len(pool) // 2].copy()


def with_hits(elements: int, members: int, hits: float) -> tuple[np.ndarray, np.ndarray]:
    """Elements, of which so great a share are in the set, and the set."""
    rng, others = np.random.default_rng(0), max(members, 1_000)
    pool = sparse(members + others)
    inside, outside = (
        rng.integers(0, members, elements),
        rng.integers(0, others, elements) + members,
    )
    return pool[np.where(rng.random(elements) < hits, inside, outside)], pool[:members].copy()
