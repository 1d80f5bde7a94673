"""Paddle's static graphs, which the portable algorithms build as they would a traced one."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle

from ..._dtypes import Array, DType, Number
from ..base import Backend
from ..lengths import UNBOUNDED
from ..numpy import BFLOAT16, NUMPY
from .nodes import Length, Node, constant, lifted

_MISSING = {Number.uint16, Number.uint32, Number.uint64, Number.longdouble, Number.clongdouble}


class _Namespace:
    """Paddle's functions, under the standard's names."""

    permute_dims = staticmethod(lifted(paddle.transpose))
    cumulative_sum = staticmethod(lifted(paddle.cumsum))
    take = staticmethod(lifted(paddle.gather))
    expand_dims = staticmethod(lifted(paddle.unsqueeze))

    def __getattr__(self, name: str) -> Any:
        return lifted(getattr(paddle, name))

    def astype(self, x: Node, dtype: Number, copy: bool = True) -> Node:
        return Node(x.value.astype(dtype.name))

    def asarray(self, values: Any, dtype: Number, device: Any) -> Node:
        return constant(values, dtype)

    def full(self, shape: Any, value: Any, dtype: Number, device: Any) -> Node:
        shape = (shape,) if isinstance(shape, (int, Length)) else shape
        return self.broadcast_to(constant(value, dtype), shape) if shape else constant(value, dtype)

    def zeros_like(self, x: Node) -> Node:
        return self.full(x.shape, 0, x.dtype, None)

    def arange(self, stop: Any, dtype: Number, device: Any) -> Node:
        return lifted(paddle.arange)(stop, dtype=dtype.name)

    def where(self, mask: Array, x: Node, y: Node) -> Node:
        """Paddle's own broadcasts by adding zeros, which loses the sign of zero."""
        shape = (mask | self.astype(x, Number.bool) | self.astype(y, Number.bool)).shape
        return lifted(paddle._C_ops.where)(*(self.broadcast_to(v, shape) for v in (mask, x, y)))

    def searchsorted(self, ordered: Node, x: Node, side: str = "left") -> Node:
        return lifted(paddle.searchsorted)(ordered, x, right=side == "right")


class StaticBackend(Backend):
    traced, concrete = True, False
    block = UNBOUNDED

    def __init__(self, device: Any) -> None:
        super().__init__(_Namespace(), device, "paddle")

    def unwrap(self, array: Array) -> Array:
        # A tensor that the function captured becomes an input of the graph, not a constant.
        value = paddle.assign(array)
        value.stop_gradient = True
        return Node(value)

    def wrap(self, array: Array) -> Array:
        return array.value

    def from_host(self, array: np.ndarray) -> Array:
        dtype = NUMPY.dtype_of(array)
        if array.dtype == BFLOAT16:
            array = np.asarray(array.view(np.int16).astype(np.int32) << 16).view(np.float32)
        return constant(array, dtype)

    def write(self, out: Array, values: Array) -> None:
        paddle.assign(values, out)

    def native_dtype(self, dtype: DType) -> Any:
        return dtype

    def has(self, dtype: DType) -> bool:
        return isinstance(dtype, Number) and dtype not in _MISSING

    def dtype_of(self, array: Array) -> DType:
        return array.dtype

    def copy(self, x: Array) -> Array:
        return x

    def reshape(self, x: Array, shape: tuple[int, ...]) -> Array:
        if 0 in shape:  # to Paddle, 0 means "as it was"
            return self.full(shape, 0, x.dtype)
        return super().reshape(x, shape)

    def first_true(self, mask: Array) -> Array:
        return self.reshape(self.xp.argmax(self.cast(mask, Number.int32)), (1,))
