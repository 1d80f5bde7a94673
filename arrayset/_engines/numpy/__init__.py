"""The "numpy" engine: the host's faster methods, made of NumPy calls."""

from .engine import NumpyEngine

__all__ = ["NumpyEngine"]
