"""Any other library, by what its namespace and its arrays can do."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from array_api_compat import array_namespace

from .._dtypes import Array, Number
from .base import Backend
from .numpy import HostViewBackend
from .partial import PartialBackend, refusal

_INSPECTION = "__array_namespace_info__"
# What partial implementations of the standard leave out.
_NEEDED = ("sort", "argsort", "searchsorted", "take", "cumulative_sum", "arange", _INSPECTION)
_DLPACK_CPU = 1


def device_of(array: Array) -> Any:
    return getattr(array, "device", None)


def backend_for(arrays: Sequence[Array], device: Any) -> Backend:
    xp = array_namespace(*arrays)
    lacks = _missing_functions(xp)
    if lacks and all(map(_is_in_host_memory, arrays)):
        return HostViewBackend(xp, device, xp.__name__)
    if _INSPECTION in lacks:
        raise refusal(arrays[0], xp.__name__, lacks)
    info = xp.__array_namespace_info__()
    backend: Backend
    if lacks:
        backend = PartialBackend(xp, device, arrays[0], lacks)
        backend.concrete = False
    else:
        backend = Backend(xp, device, xp.__name__)
        backend.concrete = info.capabilities()["data-dependent shapes"]
    backend.shapeless = any(None in array.shape for array in arrays)
    if info.default_dtypes(device=device)["indexing"] == xp.int32:
        backend.index = Number.int32
    return backend


@cache
def _missing_functions(xp: Any) -> tuple[str, ...]:
    return tuple(name for name in _NEEDED if not hasattr(xp, name))


def _is_in_host_memory(array: Array) -> bool:
    """Return whether NumPy can view the array as it is."""
    # The type is asked, since even looking up the interface of a lazy array may compute it.
    kind = type(array)
    if hasattr(kind, "compute") or None in array.shape:
        return False
    if hasattr(kind, "__dlpack_device__"):
        device_type, _ = array.__dlpack_device__()
        return bool(device_type == _DLPACK_CPU)
    return hasattr(kind, "__array_interface__")
