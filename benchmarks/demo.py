"""python -m benchmarks.demo: a few answers, and their times beside NumPy's on this machine."""

import timeit
from functools import partial

import numpy as np

import arrayset as aset


def main() -> None:
    ids, wanted = np.array([2**53 + 1, 7]), np.array([2.0**53, 7.0])
    print(f"isin({ids.tolist()}, {wanted.tolist()})")
    print(f"  arrayset {aset.isin(ids, wanted)}, NumPy {np.isin(ids, wanted)}, which rounds")
    print("remap(['b', 'z', 'a'], {'a': 1, 'b': 2}, default=0)")
    print(f"  arrayset {aset.remap(['b', 'z', 'a'], {'a': 1, 'b': 2}, default=0)}\n")
    rng = np.random.default_rng(0)
    pool = rng.integers(0, 2**62, 200_000)
    x, members = rng.choice(pool, 2_000_000), pool[:100_000]
    print("2 million IDs, and a set of 100,000:")
    for name, arrays in (("isin", (x, members)), ("unique", (x,)), ("setdiff1d", (x, members))):
        calls = [partial(getattr(library, name), *arrays) for library in (aset, np)]
        np.testing.assert_array_equal(*(call() for call in calls))
        ours, theirs = (min(timeit.repeat(call, number=1, repeat=3)) * 1e3 for call in calls)
        print(f"  {name:9} arrayset {ours:5.1f} ms, NumPy {theirs:6.1f} ms: {theirs / ours:.0f}x")


if __name__ == "__main__":
    main()
