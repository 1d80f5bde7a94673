"""Which engine runs a call."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Literal, cast, get_args

from .._backends import NUMPY, Backend
from .._core import Engine
from .._plan.compiled import repays_loading
from .._threads import ForkSafeLock, call_out_of_reach
from .numpy import NumpyEngine

if TYPE_CHECKING:
    from .compiled import CompiledEngine

EngineName = Literal["auto", "portable", "numpy", "compiled"]

_PORTABLE = Engine(NUMPY)
_NUMPY = NumpyEngine()
_chosen_name: EngineName | None = None  # None until it is set, or read from the environment
_name_in_scope: ContextVar[EngineName | None] = ContextVar("engine", default=None)
_importing = ForkSafeLock()  # a child must not inherit half of Numba


def engine_for(b: Backend) -> Engine:
    """The engine that computes on a backend's arrays."""
    if b is NUMPY:
        return host_engine()
    if b.name == "cupy":
        from .cuda import CudaEngine  # imports CuPy

        return CudaEngine(b)
    if b.name == "jax" and b.concrete and not b.sharded:
        from .jax import JaxEngine  # imports JAX

        return JaxEngine(b)
    return Engine(b)


def host_engine() -> Engine:
    """The engine for arrays in host memory."""
    name = _name_in_scope.get() or _chosen_name or get_engine()
    if name == "auto":
        if not repays_loading(_NUMPY.words_matched):
            return _NUMPY
        compiled = _compiled_if_possible()
        return _NUMPY if compiled is None or compiled.is_broken else compiled
    if name == "compiled":
        return _compiled()
    return _NUMPY if name == "numpy" else _PORTABLE


@contextmanager
def engine_scope(name: EngineName) -> Iterator[None]:
    """Run this thread's calls on an engine that another process may have chosen.

    `"auto"` leaves the choice to this process. Its setting and its other threads are not affected.
    """
    token = _name_in_scope.set(None if name == "auto" else name)
    try:
        yield
    finally:
        _name_in_scope.reset(token)


def set_engine(name: EngineName) -> None:
    """Choose how arrays in host memory are computed, for the whole process.

    Answers never depend on it. A Dask graph takes the setting at the call to its workers, which
    under `"auto"` keep their own.

    Args:
        name: `"portable"` runs only the array API code that every library runs. `"numpy"` adds
            faster methods made of NumPy calls, and `"compiled"` loops that Numba compiles. `"auto"`
            is `"numpy"` until the process has done enough work to repay loading Numba, and then
            `"compiled"` if that can be loaded.

    Raises:
        ImportError: For `"compiled"`, if Numba cannot be used. The extra `fast` installs it.

    Examples:
        >>> before = aset.get_engine()
        >>> aset.set_engine("portable")
        >>> aset.explain([1, 2], [2]).engine
        'portable'
        >>> aset.set_engine(before)

    Memory:
        Numba takes about 120 MB once it is loaded.

    See also:
        `get_engine` for the default, `explain` for the engine that a call runs on.
    """
    global _chosen_name
    if _checked("name", name) == "compiled":
        _compiled()
    _chosen_name = name


def get_engine() -> EngineName:
    """Return the name that was given to `set_engine`.

    The default is the variable `ARRAYSET_ENGINE`, else `"auto"`.

    See also:
        `set_engine`, and `explain` for what `"auto"` has come to.
    """
    global _chosen_name
    if _chosen_name is None:
        _chosen_name = _checked("ARRAYSET_ENGINE", os.environ.get("ARRAYSET_ENGINE") or "auto")
    return _chosen_name


def _checked(what: str, name: object) -> EngineName:
    names = get_args(EngineName)
    if not isinstance(name, str) or name not in names:
        raise ValueError(f"{what} must be one of {', '.join(map(repr, names))}, got {name!r}")
    return cast(EngineName, name)


@cache
def _compiled() -> CompiledEngine:
    """The engine that was asked for by name, whose faults are to be seen."""
    return _compiled_class()(falls_back=False)


@cache
def _compiled_if_possible() -> CompiledEngine | None:
    try:
        return _compiled_class()(falls_back=True)
    except ImportError:
        return None


def _compiled_class() -> type[CompiledEngine]:
    try:
        # An import of Numba that Ctrl-C cuts short leaves it unusable for the rest of the process.
        return call_out_of_reach(_import_compiled_class)
    except Exception as error:  # a broken installation can raise anything
        raise ImportError(
            f"the engine 'compiled' needs Numba, which cannot be used ({error}); install the "
            "extra 'fast', as in pip install 'arrayset[fast]', or choose the engine 'numpy'"
        ) from error


def _import_compiled_class() -> type[CompiledEngine]:
    with _importing:
        from .compiled import CompiledEngine
    return CompiledEngine
