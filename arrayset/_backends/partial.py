"""Lazy or sparse libraries with part of the standard: they do what is elementwise, or refuse."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from .._dtypes import Array, Number
from .base import Backend

# Where these exist, they compute or densify their arguments.
_NOT_ELEMENTWISE = ("take", "searchsorted", "concat", "nonzero")


def refusal(array: Array, library: str, lacks: tuple[str, ...]) -> TypeError:
    """Return the error that says what the library lacks, and what to pass instead."""
    kind = type(array)
    if hasattr(kind, "compute"):
        remedy = "its .compute()"
    elif hasattr(kind, "todense"):
        remedy = "its .todense()"
    else:
        remedy = "its values as a rectangular NumPy array"
    return TypeError(
        f"this call cannot run on a {library} {kind.__name__}: {library} lacks {', '.join(lacks)}; "
        f"pass {remedy} instead"
    )


class _GuardedNamespace:
    """A namespace that turns each of the library's ways to fail into the one refusal."""

    def __init__(self, xp: Any, refuse: Callable[[], TypeError]) -> None:
        self._xp = xp
        self._refuse = refuse

    def __getattr__(self, name: str) -> Any:
        if name in Number.__members__:  # a dtype, not a function
            return getattr(self._xp, name)
        if name in _NOT_ELEMENTWISE:
            raise self._refuse()

        def call(*arguments: Any, **options: Any) -> Any:
            try:
                return getattr(self._xp, name)(*arguments, **options)
            except (AttributeError, LookupError, NotImplementedError, ValueError) as error:
                raise self._refuse() from error

        return call


class PartialBackend(Backend):
    """Computes what is elementwise in the library itself, and refuses all else."""

    def __init__(self, xp: Any, device: Any, example: Array, lacks: tuple[str, ...]) -> None:
        self._refuse = partial(refusal, example, xp.__name__, lacks)
        super().__init__(_GuardedNamespace(xp, self._refuse), device, xp.__name__)

    def check_concrete(self, what: str, remedy: str) -> None:
        raise self._refuse()

    def _binade(self, magnitude: Array, dtype: Number) -> tuple[Array, Array]:
        """Find the power of two by bisection, since a table of powers could not be searched."""
        bias = dtype.inf_bits >> (dtype.mantissa + 1)
        exponent = self.xp.zeros_like(magnitude)
        for bit in reversed(range(bias.bit_length() + 1)):
            step = 1 << bit
            above = magnitude >= math.ldexp(1, 1 - bias + step)
            magnitude = self.xp.where(above, magnitude * 2.0**-step, magnitude)
            exponent = exponent + self.cast(above, dtype) * float(step)
        return exponent, magnitude * 2.0 ** (bias - 1)
