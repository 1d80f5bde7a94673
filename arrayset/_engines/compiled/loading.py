"""Compiling a loop, or loading it from Numba's cache, when it is first needed."""

from __future__ import annotations

from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import types

from ..._threads import ForkSafeLock

if numba.config.DISABLE_JIT:
    raise ImportError("NUMBA_DISABLE_JIT has switched it off")

Loop = Callable[..., Any]
# Gives the types of a loop's arguments, from Numba's types of its words and of its positions.
# The second is None where only flags are wanted.
Signature = Callable[[Any, Any], tuple[Any, ...]]

_compiling = ForkSafeLock()  # a child must not inherit Numba's own lock while that is held


class CompilingError(RuntimeError):
    """Numba is installed, but cannot compile a loop."""


class Kernel:
    """A loop, and its machine code for each type that has been asked for."""

    def __init__(self, loop: Loop, signature: Signature) -> None:
        self._loop = loop
        self._signature = signature
        self._compiled: dict[tuple[Any, Any], Loop] = {}

    def load(self, words: np.dtype[Any], positions: np.dtype[Any] | None = None) -> Loop:
        """The machine code for words of a dtype, and for flags or for positions of a dtype."""
        if (words, positions) not in self._compiled:
            with _compiling:
                if (words, positions) not in self._compiled:
                    self._compiled[words, positions] = self._compile(words, positions)
        return self._compiled[words, positions]

    def _compile(self, words: np.dtype[Any], positions: np.dtype[Any] | None) -> Loop:
        # Each form gets a name, and so cache files, of its own. Processes that add different
        # forms to one file at the same time can leave it with one form's code under another's key.
        loop = FunctionType(self._loop.__code__, self._loop.__globals__)
        loop.__qualname__ = f"{loop.__name__}_{words}_{'flags' if positions is None else positions}"
        position_type = None if positions is None else numba.from_dtype(positions)
        signatures = [self._signature(numba.from_dtype(words), position_type)]
        try:
            return numba.njit(signatures, nogil=True, cache=True)(loop)
        except Exception:  # the cache has no place, a full disk or a damaged file
            pass
        try:
            return numba.njit(signatures, nogil=True)(loop)
        except Exception as error:
            raise CompilingError(
                f"Numba cannot compile arrayset's loops ({type(error).__name__}); "
                "reinstall it, or choose the engine 'numpy'"
            ) from error


def kernel(signature: Signature) -> Callable[[Loop], Kernel]:
    """Decorate a loop, so that it is compiled for exactly the types that `signature` gives."""
    return lambda loop: Kernel(loop, signature)


def reads(item: Any) -> Any:
    """The type of a contiguous flat array that may be read-only. None stays None."""
    return types.none if item is None else types.Array(item, 1, "C", readonly=True)


def writes(item: Any) -> Any:
    """The type of a contiguous flat array that is written to. None stays None."""
    return types.none if item is None else types.Array(item, 1, "C")


def answers(position: Any) -> Any:
    """The type of a loop's result: flags, or else positions in the index dtype."""
    return writes(types.boolean if position is None else types.int64)
