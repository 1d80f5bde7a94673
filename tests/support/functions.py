"""Every public function as a call on two operands, for tests that hold two routes equal.

To add a function, add a row to `FUNCTIONS`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import arrayset as aset


class Options(NamedTuple):
    equal_nan: bool = False
    size: int | None = None  # a tracer needs one

    @property
    def nan(self):
        return {"equal_nan": self.equal_nan}

    @property
    def both(self):
        return self._asdict()


class Function(NamedTuple):
    call: Callable  # of `x`, `y` and `Options`
    needs_numbers: bool = False
    takes_columns: bool = True
    can_be_lazy: bool = True


def _unary(call, **facts):
    return Function(lambda x, _, o: call(x, o), **facts)


def _predicate(function):
    return _unary(lambda x, _: function(x), needs_numbers=True)


def _remap(x, y, o):
    return aset.remap(x, y, 7, default=-1, **o.nan)


def _as_of(x, y, _):
    groups = aset.isin(x, [0, 1]), aset.isin(y, [0, 1])
    return aset.nearest(x, y, direction="backward", by=groups)


def _take(x, y, o):
    return aset.take(y, aset.index_of(x, y, **o.nan), fill=7)


def _runs(x, o):
    return aset.unique_consecutive(x, return_inverse=True, return_counts=True, **o.both)


FUNCTIONS = {
    "isin": Function(lambda x, y, o: aset.isin(x, y, **o.nan)),
    "index_of": Function(lambda x, y, o: aset.index_of(x, y, **o.nan)),
    "Lookup": Function(lambda x, y, o: aset.Lookup(y, **o.nan).contains(x, invert=True)),
    "issubset": Function(lambda x, y, o: aset.issubset(x, y, **o.nan)),
    "isdisjoint": Function(lambda x, y, o: aset.isdisjoint(x, y, **o.nan)),
    "remap": Function(_remap),
    "join": Function(lambda x, y, o: aset.join(x, y, how="outer", **o.both)),
    "nearest": Function(
        lambda x, y, _: aset.nearest(x, y, atol=1), needs_numbers=True, takes_columns=False
    ),
    "nearest by groups": Function(_as_of, needs_numbers=True, takes_columns=False),
    "take": Function(_take, needs_numbers=True, takes_columns=False),
    "factorize": _unary(lambda x, o: aset.factorize(x, sorted=True, **o.both)),
    "occurrence": _unary(lambda x, o: aset.occurrence(x, **o.nan), can_be_lazy=False),
    "intersect1d": Function(lambda x, y, o: aset.intersect1d(x, y, return_indices=True, **o.both)),
    "setdiff1d": Function(lambda x, y, o: aset.setdiff1d(x, y, **o.both)),
    "setxor1d": Function(lambda x, y, o: aset.setxor1d(x, y, **o.both)),
    "union1d": Function(lambda x, y, o: aset.union1d(x, y, size=o.size)),
    "intersect_many": Function(lambda x, y, o: aset.intersect_many([x, y, x], **o.both)),
    "union_many": Function(lambda x, y, o: aset.union_many([y, x, y], size=o.size)),
    "unique": _unary(lambda x, o: aset.unique(x, True, True, True, **o.both)),
    "unique_all": _unary(lambda x, o: aset.unique_all(x, size=o.size)),
    "unique_counts": _unary(lambda x, o: aset.unique_counts(x, size=o.size)),
    "unique_inverse": _unary(lambda x, o: aset.unique_inverse(x, size=o.size)),
    "unique_values": _unary(lambda x, o: aset.unique_values(x, size=o.size)),
    "unique_consecutive": _unary(_runs),
    "duplicated": _unary(lambda x, o: aset.duplicated(x, keep="last", **o.nan)),
    "nunique": _unary(lambda x, o: aset.nunique(x, **o.nan)),
    "isnan": _predicate(aset.isnan),
    "isinf": _predicate(aset.isinf),
    "isposinf": _predicate(aset.isposinf),
    "isneginf": _predicate(aset.isneginf),
    "isfinite": _predicate(aset.isfinite),
    "any_nan": _predicate(aset.any_nan),
    "all_finite": _predicate(aset.all_finite),
}


def arrays_of(result):
    """The arrays of a result, however they are nested in tuples."""
    if isinstance(result, (tuple, list)):
        return [array for field in result for array in arrays_of(field)]
    return [result]


def described(array):
    """All that counts in a NumPy result. NaN equals NaN here, and differs from None."""
    values = np.ravel(array).tolist()
    return array.shape, ["NaN" if isinstance(v, float) and v != v else v for v in values]
