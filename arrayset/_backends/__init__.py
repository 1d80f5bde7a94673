"""An adapter for each array library, which loads when the first of its arrays is seen."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module
from typing import Any

import array_api_compat as compat
import numpy as np

from .._dtypes import Array
from .base import Backend
from .lengths import upper_bound
from .numpy import NUMPY, NumpyBackend
from .versions import check_version

__all__ = [
    "NUMPY",
    "Backend",
    "NumpyBackend",
    "backend_of",
    "check_version",
    "device_scope",
    "library_of",
    "thread_count_of",
    "unsplit",
    "upper_bound",
]

# Library name -> module with `device_of(array)` and `backend_for(arrays, device)`.
ADAPTERS = {name: name for name in ("torch", "jax", "cupy", "paddle", "dpnp")}
ADAPTERS |= {"mlx.core": "mlx", "tensorflow": "tensorflow"}
_NO_SCOPE = nullcontext()


def library_of(obj: Any) -> str | None:
    """The name of the library that `obj` is an array of, if it is one."""
    if isinstance(obj, (np.ndarray, np.generic)):
        return "numpy"
    if compat.is_torch_array(obj):
        return "torch"
    if compat.is_jax_array(obj):
        return "jax"
    if compat.is_cupy_array(obj):
        return "cupy"
    if compat.is_dask_array(obj):
        return "dask"
    paddle = sys.modules.get("paddle")
    if paddle is not None and isinstance(obj, (paddle.Tensor, paddle.pir.Value)):
        return "paddle"
    if hasattr(type(obj), "__array_namespace__"):
        return str(obj.__array_namespace__().__name__)
    kind = type(obj)  # eager tensors are read as plain data
    if kind.__name__ == "SymbolicTensor" and kind.__module__.startswith("tensorflow."):
        return "tensorflow"
    return None


def backend_of(arrays: Mapping[str, Array]) -> Backend:
    """The backend of arrays that are not NumPy's, keyed by argument name."""
    libraries = {name: str(library_of(array)) for name, array in arrays.items()}
    library, *others = set(libraries.values())
    if others:
        got = " and ".join(f"{name} is a {found} array" for name, found in libraries.items())
        raise TypeError(f"{got}; convert one so that both are of the same library")
    adapter = _adapter(library)
    devices = {name: adapter.device_of(array) for name, array in arrays.items()}
    device, *rest = [found for found in devices.values() if found is not None] or [None]
    if any(str(other) != str(device) for other in rest):
        got = " and ".join(f"{name} is on {found}" for name, found in devices.items())
        raise RuntimeError(f"{got}; move them to the same device")
    backend: Backend = adapter.backend_for(list(arrays.values()), device)
    return backend


@cache
def _adapter(library: str) -> Any:
    check_version(library)
    return import_module(f".{ADAPTERS.get(library, 'standard')}", __name__)


def unsplit(data: Any) -> Any:
    """An array that is sharded over CPU devices in one piece, for NumPy; other data as it is."""
    return _adapter("jax").unsplit(data) if compat.is_jax_array(data) else data


def thread_count_of(arguments: Iterable[Any]) -> Callable[[], int] | None:
    """The function that returns the thread count of the arguments' library, if it has one."""
    torch = sys.modules.get("torch")
    if torch is not None:
        for argument in arguments:
            if compat.is_torch_array(argument):
                return torch.get_num_threads
    return None


def device_scope(arguments: Iterable[Any]) -> AbstractContextManager[Any]:
    """The context in which new arrays land on the arguments' device.

    CuPy needs one: it ignores `device=`, and copies to whichever device is current. JAX needs
    one for the scalars that its operations upload, which its transfer guard would forbid.
    """
    for argument in arguments:
        if type(argument) is not np.ndarray:
            # Dask has a stand-in for its chunks. pandas is slow to say that it has none.
            is_lazy = hasattr(type(argument), "__dask_graph__")
            array = getattr(argument, "_meta", argument) if is_lazy else argument
            if (cupy := sys.modules.get("cupy")) and isinstance(array, cupy.ndarray):
                return _adapter("cupy").scope(array.device)
            if (jax := sys.modules.get("jax")) and isinstance(array, jax.Array):
                return jax.transfer_guard_host_to_device("allow")
    return _NO_SCOPE
