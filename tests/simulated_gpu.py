"""A namespace over array-api-strict that behaves as a GPU library may.

It counts operations and read-backs, forbids copies to the host, and lets an arbitrary writer win
a scatter. It has the hazards of CuPy: float32 subnormals are flushed, indices wrap, creation
functions ignore `device=`, and floats must not be sorted, since a negative NaN would come first.
"""

import contextlib
import operator
from collections import Counter
from unittest import mock

import array_api_strict as strict
import numpy as np

from arrayset import _backends
from arrayset._backends import ScatterBackend

counts = Counter()
_DATA_DEVICE = strict.Device("device1")
_current = [strict.Device("CPU_DEVICE")]  # not where the data is, unless a scope says so
_rng = np.random.default_rng(0)
_CREATION = {"arange", "empty", "full", "zeros", "ones"}
_MOVES_BITS = {"asarray", "broadcast_to", "concat", "imag", "moveaxis", "permute_dims", "real"}
_MOVES_BITS |= {"reshape", "stack", "take", "where", "expand_dims"}
_FREE = {"reshape", "permute_dims", "moveaxis", "real", "imag", "broadcast_to"}


def download(array):
    return array.inner._array


def upload(host, device=_DATA_DEVICE):
    return Array(strict.asarray(host, device=device))


def _flushed(x):
    if not hasattr(x, "_array") or x.dtype not in (strict.float32, strict.complex64):
        return x
    parts = np.array(x._array, ndmin=1, order="C").view(np.float32)
    parts[np.abs(parts) < np.finfo(np.float32).tiny] *= 0
    return strict.asarray(parts.view(x._array.dtype).reshape(x.shape), device=x.device)


def _unwrap(value):
    if isinstance(value, (list, tuple)):
        return type(value)(map(_unwrap, value))
    return value.inner if isinstance(value, Array) else value


def _wrap(value):
    if isinstance(value, tuple):
        return tuple(map(_wrap, value))
    return Array(value) if hasattr(value, "_array") else value


def _launch(name, function, *args, **kwargs):
    args = _unwrap(args)
    if name == "astype" and args[0].dtype == args[1]:
        return _wrap(function(*args, **kwargs))
    counts["operations"] += name not in _FREE
    counts["read-backs"] += name == "nonzero"
    if name in _CREATION:
        kwargs["device"] = _current[0]
    if name in ("sort", "argsort", "searchsorted"):
        assert strict.isdtype(args[0].dtype, "signed integer")
    if name == "take" and args[1].size:
        args = (args[0], args[1] % args[0].shape[kwargs.get("axis", 0)])
    if name in _MOVES_BITS:
        return _wrap(function(*args, **kwargs))
    return _wrap(_flushed(function(*map(_flushed, args), **kwargs)))


class Namespace:
    __name__ = "simulated"

    def __getattr__(self, name):
        found = getattr(strict, name)
        if not callable(found) or name.startswith("__"):
            return found
        return lambda *args, **kwargs: _launch(name, found, *args, **kwargs)


xp = Namespace()


class Array:
    def __init__(self, inner):
        self.inner = inner

    def __array_namespace__(self, api_version=None):
        return xp

    def __getattr__(self, name):
        if name not in ("shape", "ndim", "dtype", "device", "T"):
            raise AttributeError(name)
        return _wrap(getattr(self.inner, name))

    def __array__(self, *args, **kwargs):
        raise AssertionError("an array was copied to the host")

    def __reduce__(self):
        return upload, (download(self),)

    def view(self, dtype):
        host = download(self).view(strict.empty(0, dtype=dtype)._array.dtype)
        return upload(host, self.device)

    def __getitem__(self, key):
        assert not isinstance(key, Array), "use take, or nonzero, which is counted"
        return Array(self.inner[key])

    def __setitem__(self, key, values):
        counts["operations"] += 1
        if not isinstance(key, Array):
            self.inner[key] = _unwrap(values)
            return
        assert not isinstance(values, Array) or values.dtype == self.dtype
        order = _rng.permutation(key.shape[0])
        values = download(values)[order] if isinstance(values, Array) else values
        download(self)[download(key)[order] % self.shape[0]] = values


def _add_operator(name):
    def method(*args):
        return _launch(name, getattr(operator, f"__{name}__"), *args)

    setattr(Array, f"__{name}__", method)


def _add_read_back(convert):
    def method(self):
        counts["read-backs"] += 1
        return convert(self.inner)

    setattr(Array, f"__{convert.__name__}__", method)


for _name in ("add", "sub", "mul", "floordiv", "mod", "and", "or", "xor", "lshift", "rshift"):
    _add_operator(_name)
    _add_operator(f"i{_name}")
for _name in ("truediv", "neg", "invert", "eq", "ne", "lt", "le", "gt", "ge"):
    _add_operator(_name)
for _convert in (bool, int, float, complex):
    _add_read_back(_convert)
Array.__rsub__ = lambda self, other: -self + other


class SimulatedBackend(ScatterBackend):
    """What the CuPy adapter declares, for this namespace."""

    flushes_subnormals = True

    @contextlib.contextmanager
    def scope(self):
        before, _current[0] = _current[0], self.device
        try:
            yield
        finally:
            _current[0] = before

    def scatter_min(self, target, indices, values):
        counts["operations"] += 1
        np.minimum.at(download(target), download(indices), download(values))


def device_of(array):
    return array.device


def backend_for(arrays, device):
    return SimulatedBackend(xp, device, xp.__name__)


def installed():
    return mock.patch.dict(_backends.ADAPTERS, {xp.__name__: __name__})
