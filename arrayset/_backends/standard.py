"""Any other library that follows the standard."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from array_api_compat import array_namespace

from .._dtypes import Array, Number
from .base import Backend


def device_of(array: Array) -> Any:
    return getattr(array, "device", None)


def backend_for(arrays: Sequence[Array], device: Any) -> Backend:
    xp = array_namespace(*arrays)
    backend = Backend(xp, device, xp.__name__)
    info = xp.__array_namespace_info__()
    backend.concrete = info.capabilities()["data-dependent shapes"]
    if info.default_dtypes(device=device)["indexing"] == xp.int32:
        backend.index = Number.int32
    return backend
