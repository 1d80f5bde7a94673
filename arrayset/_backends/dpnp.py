"""dpnp, on the operands' SYCL queue."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import dpnp
from dpctl.memory import USMAllocationError

from .._dtypes import Array, DType, Number
from .base import Backend, Recipe, ScatterBackend


class DpnpBackend(ScatterBackend):
    def storable(self, array: Array) -> Any:
        upload = partial(dpnp.asarray, device=array.sycl_device.filter_string)
        return Recipe(upload, array.asnumpy())

    def has(self, dtype: DType) -> bool:
        if dtype is Number.float16:
            return bool(self.device.sycl_device.has_aspect_fp16)
        return super().has(dtype)

    def empty(self, shape: Any, dtype: DType) -> Array:
        try:
            return super().empty(shape, dtype)
        except USMAllocationError as error:
            raise MemoryError(f"an array of shape {shape} does not fit on {self.device}") from error

    def cast(self, x: Array, dtype: DType) -> Array:
        if x.dtype.kind != "f" or dtype.kind != "u":
            return super().cast(x, dtype)
        # dpnp's own cast stops at the signed maximum, so the upper half goes by way of negatives.
        half = 2.0 ** (dtype.bits - 1)
        wrapped = dpnp.where(x >= half, x - half - half, x)
        signed = super().cast(wrapped, dtype.signed)
        return super().cast(signed, dtype)


def device_of(array: Array) -> Any:
    return array.device


def backend_for(arrays: Sequence[Array], device: Any) -> Backend:
    return DpnpBackend(dpnp, device, "dpnp")
