"""Paddle is outside the standard: its tensors cross DLPack to a library that is inside."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import paddle

from .._dtypes import Array, DType, Number
from .base import Backend
from .numpy import BFLOAT16, NUMPY

_MISSING = {Number.uint16, Number.uint32, Number.uint64, Number.longdouble, Number.clongdouble}


class PaddleBackend(Backend):
    @property
    def worker(self) -> Backend:
        return NUMPY

    def unwrap(self, array: Array) -> Array:
        array = array.detach().cpu()
        if array.dtype == paddle.bfloat16:  # does not cross DLPack, so it is widened first
            wide = np.from_dlpack(array.astype("float32")).view(np.int32)
            return np.asarray(wide >> 16).astype(np.int16).view(BFLOAT16)
        return np.from_dlpack(array)

    def wrap(self, array: Array) -> Array:
        if array.dtype == BFLOAT16:
            return self.wrap(array.view(np.int16)).view("bfloat16")
        tensor = paddle.from_dlpack(np.require(array, requirements=["C", "W"]))
        return tensor if self.device.is_cpu_place() else tensor.to(self.device)

    def write(self, out: Array, values: Array) -> None:
        paddle.assign(values, out)

    def has(self, dtype: DType) -> bool:
        return isinstance(dtype, Number) and dtype not in _MISSING


def device_of(array: Array) -> Any:
    if isinstance(array, paddle.pir.Value):
        raise TypeError(
            "got a Paddle static-graph value, which holds no data; "
            "call arrayset in dynamic mode, outside paddle.jit.to_static"
        )
    return array.place


def backend_for(arrays: Sequence[Array], device: Any) -> Backend:
    return PaddleBackend(None, device, "paddle")
