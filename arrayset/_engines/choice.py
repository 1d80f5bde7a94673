"""Which engine runs a call."""

from __future__ import annotations

from .._backends import NUMPY, Backend
from .._core import Engine
from .numpy import NumpyEngine

_NUMPY = NumpyEngine()


def engine_for(b: Backend) -> Engine:
    if b is NUMPY:
        return host_engine()
    if b.name == "cupy":
        from .cuda import CudaEngine  # imports CuPy

        return CudaEngine(b)
    return Engine(b)


def host_engine() -> Engine:
    """The engine for arrays in host memory."""
    return _NUMPY
