"""Paddle, which is outside the standard: eager tensors go to NumPy, others into a static graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import paddle
from paddle.jit.sot import psdb

from ..._dtypes import Array
from ..base import Backend
from ..numpy import BFLOAT16, HostViewBackend
from .static import StaticBackend


class PaddleBackend(StaticBackend, HostViewBackend):
    """Eager tensors, which cross DLPack to NumPy and back."""

    traced = False
    concrete = True

    def unwrap(self, array: Array) -> Array:
        if array.is_sparse():
            raise TypeError("got a sparse Paddle tensor; call .to_dense() first")
        array = array.detach().cpu()
        if array.dtype == paddle.bfloat16:  # does not cross DLPack, so it is widened first
            float32_bits = np.from_dlpack(array.astype("float32")).view(np.int32)
            return np.asarray(float32_bits >> 16).astype(np.int16).view(BFLOAT16)
        return np.from_dlpack(array)

    def wrap(self, array: Array) -> Array:
        psdb.fallback(recursive=True)  # a bytecode tracer that has got this far must not go on
        if array.dtype == BFLOAT16:
            return self.wrap(array.view(np.int16)).view("bfloat16")
        tensor = paddle.from_dlpack(np.require(array, requirements=["C_CONTIGUOUS", "WRITEABLE"]))
        return tensor if self.device.is_cpu_place() else tensor.to(self.device)


def device_of(array: Array) -> Any:
    """Return the place of a tensor, or None for a value of a static graph."""
    return None if isinstance(array, paddle.pir.Value) else array.place


def backend_for(arrays: Sequence[Array], device: Any) -> Backend:
    if paddle.in_dynamic_mode() and all(device_of(array) is not None for array in arrays):
        return PaddleBackend(device)
    return StaticBackend(device)
