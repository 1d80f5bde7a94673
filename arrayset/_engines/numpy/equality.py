"""Where NumPy's own `==` is exact, so that values can serve as their own keys."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._backends import NUMPY
from ..._backends.numpy import BFLOAT16
from ..._dtypes import Array, DType, Number

# The dtypes whose own `==` is exact, and as fast as that of words.
LIKE_WORDS = frozenset(map(np.dtype, "?" + np.typecodes["AllInteger"] + "fd"))


def has_costly_keys(dtype: DType, members: Array) -> bool:
    """Whether keys take real work, although `==` with these few members is exact on the host."""
    if dtype.kind == "T":
        return text_compares_exactly(dtype, members)
    if dtype.kind in "fcV" and NUMPY.flushes_subnormals:
        return False
    if isinstance(dtype, Number):
        return dtype.kind in "fc" and dtype.bits > 16
    return dtype.kind in "SU" or (dtype.kind == "V" and not dtype.hasobject)


def has_exact_equality(dtype: np.dtype[Any]) -> bool:
    """Whether NumPy's own `==` is right for a dtype.

    Stricter than `has_costly_keys`: this dtype is unchecked, and may be another package's.
    """
    if dtype.names:
        return dtype != BFLOAT16 and all(has_exact_equality(dtype[name]) for name in dtype.names)
    if dtype.kind in "fc" and NUMPY.flushes_subnormals:
        return False
    return dtype.kind in "cmMSU" or dtype in LIKE_WORDS or dtype == np.longdouble


def text_compares_exactly(dtype: DType, members: np.ndarray) -> bool:
    """StringDType's `==` takes a missing None for "", and stops at a NUL that both sides have."""
    return not hasattr(dtype, "na_object") and not any("\0" in str(m) for m in members.flat)
