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
    kind = type(array)
    methods = (f"its .{name}()" for name in ("compute", "todense") if hasattr(kind, name))
    return TypeError(
        f"this call cannot run on a {library} {kind.__name__}: {library} lacks {', '.join(lacks)}; "
        f"pass {next(methods, 'its values as a rectangular NumPy array')} instead"
    )


class _Guarded:
    """A namespace that fails in one way."""

    def __init__(self, xp: Any, refuse: Callable[[], TypeError]) -> None:
        self._xp, self._refuse = xp, refuse

    def __getattr__(self, name: str) -> Any:
        if name in Number.__members__:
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
    def __init__(self, xp: Any, device: Any, example: Array, lacks: tuple[str, ...]) -> None:
        self._refuse = partial(refusal, example, xp.__name__, lacks)
        super().__init__(_Guarded(xp, self._refuse), device, xp.__name__)

    def check_concrete(self, what: str, remedy: str) -> None:
        raise self._refuse()

    def _binade(self, magnitude: Array, dtype: Number) -> tuple[Array, Array]:
        """By bisection, which needs no table."""
        bias = dtype.inf_bits >> (dtype.mantissa + 1)
        exponent = self.xp.zeros_like(magnitude)
        for step in (1 << bit for bit in range(bias.bit_length(), -1, -1)):
            above = magnitude >= math.ldexp(1, 1 - bias + step)
            magnitude = self.xp.where(above, magnitude * 2.0**-step, magnitude)
            exponent = exponent + self.cast(above, dtype) * float(step)
        return exponent, magnitude * 2.0 ** (bias - 1)
