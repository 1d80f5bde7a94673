"""Drop the repeats from a stream of IDs, with a checkpoint half way."""

import pickle

import numpy as np

import arrayset as aset


def load() -> tuple[np.ndarray, ...]:
    """Generated IDs, in 100 batches of 10,000."""
    return (np.random.default_rng(0).integers(0, 10**6, (100, 10_000)) * 999_983,)


def with_arrayset(batches: np.ndarray) -> np.ndarray:
    seen = aset.GrowingLookup()
    for number, batch in enumerate(batches):
        seen.add(batch)  # gives True at each first occurrence, to filter the batch with
        if number == 49:
            checkpoint = pickle.dumps(seen)
            seen = pickle.loads(checkpoint)  # as a later process would
    return seen.keys


def by_hand(batches: np.ndarray) -> np.ndarray:
    seen: dict[int, None] = {}
    for number, batch in enumerate(batches):
        seen.update(dict.fromkeys(batch.tolist()))
        if number == 49:
            seen = pickle.loads(pickle.dumps(seen))
    return np.array(list(seen))
