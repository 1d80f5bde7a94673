"""Paddle's static graphs, which the portable algorithms build as they would a traced one."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle

from ..._dtypes import Array, DType, Number
from ..base import Backend
from ..lengths import UNBOUNDED
from ..numpy import BFLOAT16, NUMPY
from .nodes import Length, Node, constant, on_nodes

_MISSING_DTYPES = {
    Number.uint16,
    Number.uint32,
    Number.uint64,
    Number.longdouble,
    Number.clongdouble,
}


class _Namespace:
    """Paddle's functions, under the standard's names."""

    permute_dims = staticmethod(on_nodes(paddle.transpose))
    cumulative_sum = staticmethod(on_nodes(paddle.cumsum))
    take = staticmethod(on_nodes(paddle.gather))
    expand_dims = staticmethod(on_nodes(paddle.unsqueeze))

    def __getattr__(self, name: str) -> Any:
        return on_nodes(getattr(paddle, name))

    def astype(self, x: Node, dtype: Number, copy: bool = True) -> Node:
        return x.cast(dtype)

    def asarray(self, values: Any, dtype: Number, device: Any) -> Node:
        return constant(values, dtype)

    def full(self, shape: Any, value: Any, dtype: Number, device: Any) -> Node:
        if isinstance(shape, (int, Length)):
            shape = (shape,)
        scalar = constant(value, dtype)
        return self.broadcast_to(scalar, shape) if shape else scalar

    def zeros_like(self, x: Node) -> Node:
        return self.full(x.shape, 0, x.dtype, device=None)

    def arange(self, stop: Any, dtype: Number, device: Any) -> Node:
        return on_nodes(paddle.arange)(stop, dtype=dtype.name)

    def where(self, mask: Array, x: Node, y: Node) -> Node:
        # paddle.where broadcasts by adding zeros, which loses the sign of zero. So the operands are
        # broadcast here, to the shape that any elementwise operation on all three has.
        shape = (mask | x.cast(Number.bool) | y.cast(Number.bool)).shape
        operands = [self.broadcast_to(operand, shape) for operand in (mask, x, y)]
        return on_nodes(paddle._C_ops.where)(*operands)

    def searchsorted(self, ordered: Node, x: Node, side: str = "left") -> Node:
        return on_nodes(paddle.searchsorted)(ordered, x, right=side == "right")


class StaticBackend(Backend):
    """Adds operations to the graph that Paddle is building. Its arrays are `Node`s."""

    traced = True
    concrete = False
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

    def tracks_gradient(self, data: Any) -> bool:
        is_array = isinstance(data, (paddle.Tensor, paddle.pir.Value))
        return is_array and not data.stop_gradient and paddle.is_grad_enabled()

    def unwrap_with_gradient(self, array: Array) -> Array:
        return Node(array)

    def wrap_with_gradient(self, array: Array) -> Array:
        return array.value

    def from_host(self, array: np.ndarray) -> Array:
        dtype = NUMPY.dtype_of(array)
        if array.dtype == BFLOAT16:  # its bits are the upper half of those of a float32
            bits = array.view(np.int16).astype(np.int32) << 16
            array = np.asarray(bits).view(np.float32)
        return constant(array, dtype)

    def write(self, out: Array, values: Array) -> None:
        paddle.assign(values, out)

    def native_dtype(self, dtype: DType) -> Any:
        return dtype

    def has(self, dtype: DType) -> bool:
        return isinstance(dtype, Number) and dtype not in _MISSING_DTYPES

    def dtype_of(self, array: Array) -> DType:
        return array.dtype

    def copy(self, x: Array) -> Array:
        return x  # a node never changes

    def reshape(self, x: Array, shape: tuple[int, ...]) -> Array:
        if 0 in shape:  # to Paddle, 0 means "as it was"
            return self.full(shape, 0, x.dtype)
        return super().reshape(x, shape)

    def first_true(self, mask: Array) -> Array:
        position = self.xp.argmax(self.cast(mask, Number.int32))
        return self.reshape(position, (1,))
