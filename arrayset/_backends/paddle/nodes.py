"""Values of a Paddle static graph, with the operators and functions of the standard.

Paddle's own pass scalars through a float, take nearby floats for equal, and lack narrow dtypes.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import paddle

from ..._dtypes import Number

_NUMBERS = {n.name.upper(): n for n in Number}
_CARRIERS = {
    **dict.fromkeys((Number.int8, Number.uint8, Number.int16), Number.int32),
    **dict.fromkeys((Number.float16, Number.bfloat16), Number.float32),
}


class Length:
    """A length that is known only when the graph runs. It is taken to be positive."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Length)  # where two must agree, the run fails if they do not

    def __repr__(self) -> str:
        return "None"


class Node:
    def __init__(self, value: Any) -> None:
        self.value, self.ndim = value, len(value.shape)
        if value.dtype.name not in _NUMBERS:
            raise TypeError(f"dtype {value.dtype} is not supported; cast it to a standard dtype")
        self.dtype = _NUMBERS[value.dtype.name]

    @property
    def shape(self) -> tuple[Any, ...]:
        lengths = enumerate(self.value.shape)
        return tuple(n if n >= 0 else Length(paddle.shape(self.value)[axis]) for axis, n in lengths)

    @property
    def T(self) -> Node:
        return Node(self.value.T)

    def __getitem__(self, key: Any) -> Node:
        return lifted(operator.getitem)(self, key)


def constant(values: Any, dtype: Number) -> Node:
    if isinstance(values, Length):
        return Node(values.value.astype(dtype.name))
    host = np.asarray(values, _CARRIERS.get(dtype, dtype).name)
    if dtype is Number.int64:  # in halves, each of which a float holds
        high, low = (paddle.assign(np.asarray(half)) for half in (host >> 32, host & 0xFFFFFFFF))
        return Node((high << 32) | low)
    return Node(paddle.assign(host).astype(dtype.name))


def lifted(function: Callable[..., Any]) -> Callable[..., Node]:
    """A function of Paddle's values as one of nodes, computing in a dtype that Paddle has."""

    def call(*arguments: Any, **options: Any) -> Node:
        narrow: dict[Number, Number] = {}

        def lower(x: Any) -> Any:
            if isinstance(x, (list, tuple)):
                return type(x)(map(lower, x))
            if isinstance(x, slice):
                return slice(*lower((x.start, x.stop, x.step)))
            if isinstance(x, Node) and x.dtype in _CARRIERS:
                narrow[_CARRIERS[x.dtype]] = x.dtype
                return x.value.astype(_CARRIERS[x.dtype].name)
            return x.value if isinstance(x, (Node, Length)) else x

        node = Node(function(*lower(arguments), **options))
        return Node(node.value.astype(narrow[node.dtype].name)) if node.dtype in narrow else node

    return call


def _equal(x: Any, y: Any) -> Any:
    if x.is_complex():
        return _equal(x.real(), y.real()) & _equal(x.imag(), y.imag())
    return (x <= y) & (x >= y) if x.is_floating_point() else x == y


def _binary(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        if isinstance(self, Node):
            other = other if isinstance(other, Node) else constant(other, self.dtype)
            return lifted(function)(self, other)
        if isinstance(other, Node):
            return NotImplemented
        return Length(method(Node(self.value), other).value)

    return method


_ARITHMETIC = ("add", "sub", "mul", "floordiv", "mod")
for _name in (*_ARITHMETIC, "truediv", "and", "or", "xor", "lshift", "rshift"):
    _function = getattr(operator, f"__{_name}__")
    for _kind in (Node, Length) if _name in _ARITHMETIC else (Node,):
        setattr(_kind, f"__{_name}__", _binary(_function))
        setattr(_kind, f"__r{_name}__", _binary(lambda x, y, f=_function: f(y, x)))  # type: ignore[misc]
for _name, _method in {
    **{name: _binary(getattr(operator, name)) for name in ("lt", "le", "gt", "ge")},
    "eq": _binary(_equal),
    "ne": _binary(lambda x, y: ~_equal(x, y)),
    "invert": lifted(operator.invert),
    "neg": lambda x: 0 - x,
}.items():
    setattr(Node, f"__{_name}__", _method)
