"""The "cuda" engine: steps that CuPy runs as one kernel each. They take real dtypes only."""

from .engine import CudaEngine

__all__ = ["CudaEngine"]
