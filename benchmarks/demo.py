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
    engines = ("numpy", "compiled") if find_spec("numba") else ("numpy",)
    print("Times for 2 million IDs and a set of 100,000, and how many times as fast arrayset is.")
    if "compiled" in engines:
        print("The engine 'compiled' first compiles its loops, once. That wait is not timed.")
    titles = "".join(f"{f'arrayset, {engine!r}':>23}" for engine in engines)
    print(f"\n{'NumPy':>24}{titles}")
    calls = {"isin": (x, members), "setdiff1d": (x, members), "unique": (x,), "unique_counts": (x,)}
    for name, arrays in calls.items():
        ours, theirs = partial(getattr(aset, name), *arrays), partial(getattr(np, name), *arrays)
        expected, numpy_took = theirs(), _milliseconds(theirs)
        line = f"{name:13}{numpy_took:8.1f} ms"
        for engine in engines:
            aset.set_engine(engine)
            np.testing.assert_array_equal(ours(), expected)
            took = _milliseconds(ours)
            line += f"{took:13.1f} ms{numpy_took / took:6.1f}x"
        print(line, flush=True)


def _milliseconds(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=1, repeat=3)) * 1e3


if __name__ == "__main__":
    main()
