"""Values at which dtypes differ, and strategies that draw from them."""

import math
from functools import cache
from itertools import cycle, islice

import numpy as np
from hypothesis import strategies as st

NAN, INF = math.nan, math.inf
_EDGES = [
    2**bits + step for bits in (7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64) for step in (-1, 0, 1)
]
_INTEGERS = [0, 1, 2, 44, 300, *_EDGES, *(-edge for edge in _EDGES), -1]
_FLOATS = [-0.0, 0.5, -1.5, 0.3, 65504.0, 1e300, INF, -INF, NAN, -NAN]
_SUBNORMALS = [2.0**-24, 2.0**-133, -(2.0**-133), 2.0**-149, 3 * 2.0**-149, 2.0**-150, 5e-324]
_COMPLEX = [1j, 1 + 1j, 1 - 1j, complex(1, 2.0**-149), complex(INF, 1), complex(2**53, 0.3)]


def _holds(dtype, value):
    if dtype == "bool" or "int" in dtype:
        low, high = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        return isinstance(value, int) and low <= value <= high
    if isinstance(value, complex) and "complex" not in dtype:
        return False
    with np.errstate(all="ignore"):
        held = np.array(value * 1.0).astype(dtype.replace("bfloat16", "float32"))
    if dtype == "bfloat16" and held.view(np.uint32) & 0xFFFF:
        return False
    return held.item() == value or value != value


@cache
def pool(dtype):
    """Every notable value that `dtype` holds exactly."""
    values = [v for v in _INTEGERS + _FLOATS + _SUBNORMALS + _COMPLEX if _holds(dtype, v)]
    return (
        values
        if "int" in dtype or dtype == "bool"
        else [v * 1.0 if isinstance(v, int) else v for v in values]
    )


def lists(dtype, max_size=12, min_size=0):
    """Lists with many repeats and much overlap."""
    common = [value for value in pool(dtype) if value in (0, 1, 2) or value != value]
    elements = st.sampled_from(common) | st.sampled_from(pool(dtype))
    return st.lists(elements, min_size=min_size, max_size=max_size)


def rows(dtype, width, max_size=8):
    few = pool(dtype)[:2] + [v for v in pool(dtype) if v != v] + [min(pool(dtype), key=_real)]
    few.append(max(pool(dtype), key=_real))
    return st.lists(st.tuples(*[st.sampled_from(few)] * width), max_size=max_size)


def _real(value):
    return value.real if value == value else 0


def overlapping(dtype, elements, members, seed=0):
    """Random NumPy arrays over the dtype's whole range; about half the elements are members."""
    rng = np.random.default_rng(seed)
    if "int" in dtype:
        limits = np.iinfo(dtype)
        values = rng.integers(limits.min, limits.max, 2 * members, dtype=dtype, endpoint=True)
    else:
        values = rng.standard_normal(2 * members).astype(dtype)
        values[[0, -1]], values[[1, -2]] = NAN, (0.0, -0.0)
    return rng.choice(values, elements), rng.choice(values[:members], members)


def sizes(lib):
    fixed = st.integers(0, 14)
    return st.none() | fixed if lib.dynamic else fixed


def _shapes_of_data(rng, count):
    wide = rng.integers(-(2**31), 2**31, count)
    return {
        "narrow": rng.integers(-500, 500, count),
        "few": rng.choice(wide[:300], count),
        "few and rare": np.where(rng.random(count) < 0.01, wide, rng.choice(wide[:30], count)),
        "many": rng.choice(wide, count),
        "all": np.cumsum(rng.integers(1, 9000, count))[rng.permutation(count)],
        "runs": np.repeat(rng.choice(wide[:99], count // 50), 50),
        "constant": np.full(count, 7),
        "narrow with an outlier": np.append(rng.integers(0, 99, count), 2**31 - 1),
    }


SHAPES_OF_DATA = _shapes_of_data(np.random.default_rng(0), 150_000)


def matrix(rows, width):
    return np.array(rows, dtype=object).reshape(len(rows), width)


def spread(*axes):
    """Cases that hold each value of each axis, where the whole product would cost too much."""
    count = max(map(len, axes))
    return list(islice(zip(*map(cycle, axes), strict=False), count))
