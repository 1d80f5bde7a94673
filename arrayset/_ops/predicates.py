"""isnan and its relatives, for every dtype that has numbers in it."""

from __future__ import annotations

import cmath
import math
import numbers
import operator
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import partial, reduce
from typing import Any, Literal

import numpy as np

from .._backends import Backend
from .._dtypes import Array, Number
from .._engines import engine_for, host_engine
from .._inputs import Call, Operand, require_order
from .._keys import floats, instants, missing_mask, objects
from .requests import Request, request_class

Name = Literal["isnan", "isinf", "isposinf", "isneginf", "isfinite"]
Test = Callable[[Array], Array]  # gives a flag for each value of an array

_INFINITIES = {"isposinf": math.inf, "isneginf": -math.inf}  # the predicates that ask for a sign


@request_class
class PredicateRequest(Request):
    name: Name
    out: Any = None


def predicate(request: PredicateRequest, x: Any) -> Array:
    name = request.name
    out = request.out
    if out is None:
        flags = host_engine().small_predicate(name, x)
        if flags is not None:
            return flags
    require_order(x=x)
    if isinstance(out, tuple) and len(out) == 1:  # as a ufunc takes it
        (out,) = out
    call = Call({"x": x}, any_shape=True)
    b = call.b
    (operand,) = call.operands
    direct_out = call.check_out(out, operand.shape)
    if operand.parts:
        flags = _test_columns(b, name, operand)
    else:
        flags = engine_for(b).test_each(_test_for(b, name, operand), operand.array, direct_out)
    return call.deliver(flags, operand, out)


def any_nan(request: Request, x: Any) -> Array:
    call = Call({"x": x}, any_shape=True)
    return call.result(_any_element(call, "isnan", answer=True))


def all_finite(request: Request, x: Any) -> Array:
    call = Call({"x": x}, any_shape=True)
    return call.result(~_any_element(call, "isfinite", answer=False))


def _any_element(call: Call, name: Name, *, answer: bool) -> Array:
    """Return a 0-d bool: whether a predicate gives some element an answer that no integer gets."""
    b = call.b
    (operand,) = call.operands
    if operand.dtype.kind in "biu":
        return b.full((), False, Number.bool)
    test: Test
    if operand.parts:
        array = _test_columns(b, name, operand)
        test = b.copy  # the array holds the flags already
    else:
        array = operand.array
        test = _test_for(b, name, operand)
    wanted = test if answer else lambda x: ~test(x)
    return engine_for(b).test_any(wanted, array, operand.mask)


def _test_columns(b: Backend, name: Name, operand: Operand) -> Array:
    """Test keys of several columns. A key is finite if all of them are, and else what any is."""
    flags = (_test_for(b, name, part)(part.array) for part in operand.parts)
    return reduce(operator.and_ if name == "isfinite" else operator.or_, flags)


def _test_for(b: Backend, name: Name, operand: Operand) -> Test:
    """Choose how a predicate is applied to blocks of an operand."""
    dtype = operand.dtype
    if dtype.kind in "biu":
        return lambda x: b.full(x.shape, name == "isfinite", Number.bool)
    if dtype.kind == "O" and name == "isnan" and operand.type.nullable:
        return lambda x: _test_nulls(b, x, operand)
    if dtype.kind == "O":
        return lambda x: _test_objects(name, np.ravel(x)).reshape(x.shape)
    if dtype.kind not in "fcMm":
        raise TypeError(f"{name} needs numbers or times, but x has dtype {dtype}; convert it first")
    if dtype.kind == "f" and dtype.bits == 16:
        return partial(_test_bits, b, name, dtype)
    if name not in _INFINITIES:
        return _signless_test(b.xp, name)
    if dtype.kind == "c":
        raise _no_sign_error(name, dtype)
    if dtype.kind in "Mm":
        return lambda x: b.full(x.shape, False, Number.bool)
    return lambda x: b.in_native_order(x, dtype) == _INFINITIES[name]


def _signless_test(module: Any, name: Name) -> Test:
    """Return the function for a predicate from an array namespace, or from `cmath`."""
    return {"isnan": module.isnan, "isinf": module.isinf, "isfinite": module.isfinite}[name]


def _test_nulls(b: Backend, x: Array, operand: Operand) -> Array:
    is_null = missing_mask(b, x.reshape(-1), operand)
    if is_null is None:
        return b.full(x.shape, False, Number.bool)
    return is_null.reshape(x.shape).copy()


def _test_bits(b: Backend, name: Name, dtype: Number, x: Array) -> Array:
    """Test 16-bit floats by their bits, since NumPy lacks one such type and emulates the other."""
    x = b.cast(x, dtype)  # to this machine's byte order
    if name == "isposinf":
        return b.to_bits(x, dtype) == dtype.inf_bits
    if name == "isneginf":
        return b.to_bits(x, dtype) == dtype.inf_bits + dtype.sign_bit
    magnitude = floats.magnitude(b, x, dtype)
    if name == "isinf":
        return magnitude == dtype.inf_bits
    if name == "isnan":
        return magnitude > dtype.inf_bits
    return magnitude < dtype.inf_bits


def _test_objects(name: Name, x: np.ndarray) -> np.ndarray:
    values = x.tolist()
    if name not in _INFINITIES and {float, int, bool}.issuperset(map(type, values)):
        with suppress(OverflowError):  # an integer beyond the floats
            return _signless_test(np, name)(x.astype(float))
    return np.array([_test_object(name, value) for value in values], bool)


def _test_object(name: Name, value: Any) -> bool:
    if isinstance(value, (str, bytes)):
        raise TypeError(f"{name} needs numbers, but x holds the string {value!r}; convert it first")
    if name == "isnan":
        return objects.is_nan(value)
    if not isinstance(value, (numbers.Number, np.bool_)) or isinstance(value, np.timedelta64):
        is_time = isinstance(value, instants.TIME_TYPES)
        return name == "isfinite" and is_time and not objects.is_nan(value)
    return _test_number(name, value)


def _test_number(name: Name, number: Any) -> bool:
    """Apply any predicate but `isnan` to a number of any type."""
    if isinstance(number, (complex, np.complexfloating)):
        if name in _INFINITIES:
            raise _no_sign_error(name, type(number).__name__)
        return bool(_signless_test(cmath, name)(number))
    if objects.is_nan(number):
        return False
    if isinstance(number, Decimal):
        is_infinite = number.is_infinite()
    else:
        is_infinite = number in (math.inf, -math.inf)
    if name == "isposinf":
        return bool(is_infinite and number > 0)
    if name == "isneginf":
        return bool(is_infinite and number < 0)
    return is_infinite if name == "isinf" else not is_infinite


def _no_sign_error(name: Name, dtype: Any) -> TypeError:
    return TypeError(
        f"{name} is ambiguous for x of type {dtype}; test its real or imaginary part, or use isinf"
    )
