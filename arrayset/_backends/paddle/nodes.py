"""Values of a Paddle static graph, with the operators and functions of the standard.

Paddle's own operators pass scalars through a float, take nearby floats for equal, and lack narrow
dtypes. So the algorithms get each value wrapped in a `Node`, whose operators are exact.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import paddle

from ..._dtypes import Number

_Binary = Callable[[Any, Any], Any]

_NUMBERS_BY_PADDLE_NAME = {number.name.upper(): number for number in Number}
# The dtypes that Paddle cannot compute in, and the wider ones that stand in for them.
_WIDER = {
    Number.int8: Number.int32,
    Number.uint8: Number.int32,
    Number.int16: Number.int32,
    Number.float16: Number.float32,
    Number.bfloat16: Number.float32,
}


def _method(function: _Binary) -> _Binary:
    """Return the method for `self <op> other`, given the operator on Paddle's values."""

    def method(self: _GraphValue, other: Any) -> Any:
        return self.combine(function, other)

    return method


def _reflected_method(function: _Binary) -> _Binary:
    """Return the method for `other <op> self`."""
    return _method(lambda own, other: function(other, own))


def _equal(x: Any, y: Any) -> Any:
    if x.is_complex():
        return _equal(x.real(), y.real()) & _equal(x.imag(), y.imag())
    if x.is_floating_point():
        return (x <= y) & (x >= y)  # Paddle's == has a tolerance
    return x == y


def _not_equal(x: Any, y: Any) -> Any:
    return ~_equal(x, y)


class _GraphValue:
    """A wrapped value of the graph, with the arithmetic that arrays and lengths share."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def combine(self, function: _Binary, other: Any) -> Any:
        """Apply a function of two of Paddle's values to this and `other`, and wrap the result."""
        raise NotImplementedError

    __add__ = _method(operator.add)
    __sub__ = _method(operator.sub)
    __mul__ = _method(operator.mul)
    __floordiv__ = _method(operator.floordiv)
    __mod__ = _method(operator.mod)

    __radd__ = _reflected_method(operator.add)
    __rsub__ = _reflected_method(operator.sub)
    __rmul__ = _reflected_method(operator.mul)
    __rfloordiv__ = _reflected_method(operator.floordiv)
    __rmod__ = _reflected_method(operator.mod)


class Length(_GraphValue):
    """A length that is known only when the graph runs. It is taken to be positive."""

    def combine(self, function: _Binary, other: Any) -> Any:
        if isinstance(other, Node):
            return NotImplemented  # the result is an array, which the node's own method makes
        return Length(Node(self.value).combine(function, other).value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Length)  # where two must agree, the run fails if they do not

    def __repr__(self) -> str:
        return "None"


class Node(_GraphValue):
    """An array in the graph."""

    def __init__(self, value: Any) -> None:
        super().__init__(value)
        self.ndim = len(value.shape)
        if value.dtype.name not in _NUMBERS_BY_PADDLE_NAME:
            raise TypeError(f"dtype {value.dtype} is not supported; cast it to a standard dtype")
        self.dtype = _NUMBERS_BY_PADDLE_NAME[value.dtype.name]

    @property
    def shape(self) -> tuple[Any, ...]:
        """The lengths: an int where it is known, and a `Length` where Paddle says -1."""
        return tuple(
            length if length >= 0 else Length(paddle.shape(self.value)[axis])
            for axis, length in enumerate(self.value.shape)
        )

    @property
    def T(self) -> Node:
        return Node(self.value.T)

    def cast(self, dtype: Number) -> Node:
        return Node(self.value.astype(dtype.name))

    def combine(self, function: _Binary, other: Any) -> Node:
        if not isinstance(other, Node):
            other = constant(other, self.dtype)
        return on_nodes(function)(self, other)

    def __getitem__(self, key: Any) -> Node:
        return on_nodes(operator.getitem)(self, key)

    def __invert__(self) -> Node:
        return on_nodes(operator.invert)(self)

    def __neg__(self) -> Node:
        return 0 - self

    __truediv__ = _method(operator.truediv)
    __and__ = _method(operator.and_)
    __or__ = _method(operator.or_)
    __xor__ = _method(operator.xor)
    __lshift__ = _method(operator.lshift)
    __rshift__ = _method(operator.rshift)

    __rtruediv__ = _reflected_method(operator.truediv)
    __rand__ = _reflected_method(operator.and_)
    __ror__ = _reflected_method(operator.or_)
    __rxor__ = _reflected_method(operator.xor)
    __rlshift__ = _reflected_method(operator.lshift)
    __rrshift__ = _reflected_method(operator.rshift)

    __lt__ = _method(operator.lt)
    __le__ = _method(operator.le)
    __gt__ = _method(operator.gt)
    __ge__ = _method(operator.ge)
    __eq__ = _method(_equal)
    __ne__ = _method(_not_equal)
    __hash__ = object.__hash__


def constant(values: Any, dtype: Number) -> Node:
    """Return a node that holds a scalar, host data or a `Length` exactly."""
    if isinstance(values, Length):
        return Node(values.value).cast(dtype)
    host = np.asarray(values, _WIDER.get(dtype, dtype).name)
    if dtype is Number.int64:  # it goes in halves, each of which a float holds
        high = paddle.assign(np.asarray(host >> 32))
        low = paddle.assign(np.asarray(host & 0xFFFFFFFF))
        return Node((high << 32) | low)
    return Node(paddle.assign(host)).cast(dtype)


def on_nodes(function: Callable[..., Any]) -> Callable[..., Node]:
    """Turn a function of Paddle's values into one of nodes.

    Narrow dtypes are widened for the call, and a result of the wider dtype is narrowed again.
    """

    def call(*arguments: Any, **options: Any) -> Node:
        narrow_dtypes: dict[Number, Number] = {}
        result = Node(function(*_unwrap(arguments, narrow_dtypes), **options))
        if result.dtype in narrow_dtypes:
            return result.cast(narrow_dtypes[result.dtype])
        return result

    return call


def _unwrap(argument: Any, narrow_dtypes: dict[Number, Number]) -> Any:
    """Replace nodes and lengths with Paddle's values, at any depth.

    The dtype of each node that has to be widened is noted in `narrow_dtypes`, under the wider one.
    """
    if isinstance(argument, (list, tuple)):
        return type(argument)(_unwrap(item, narrow_dtypes) for item in argument)
    if isinstance(argument, slice):
        return slice(*_unwrap((argument.start, argument.stop, argument.step), narrow_dtypes))
    if isinstance(argument, Node) and argument.dtype in _WIDER:
        wider = _WIDER[argument.dtype]
        narrow_dtypes[wider] = argument.dtype
        return argument.cast(wider).value
    return argument.value if isinstance(argument, _GraphValue) else argument
