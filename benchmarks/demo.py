"""python -m benchmarks.demo: a few answers, and their times beside NumPy's on this machine."""

import timeit
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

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
        ours, theirs = partial(getattr(aset, name), *arrays), partial(getattr(np, name), *arrays)
        numpy_took = _milliseconds(theirs)
        print(f"  {name:9} NumPy {numpy_took:6.1f} ms", end="")
        for engine in ("numpy", "compiled") if find_spec("numba") else ("numpy",):
            aset.set_engine(engine)
            np.testing.assert_array_equal(ours(), theirs())
            took = _milliseconds(ours)
            print(f" | engine {engine!r} {took:5.1f} ms, {numpy_took / took:3.0f}x", end="")
        print()


def _milliseconds(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=1, repeat=3)) * 1e3


if __name__ == "__main__":
    main()
