"""isnan and its relatives, for every dtype that has numbers in it."""

from __future__ import annotations

import cmath
import math
import numbers
import operator
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import reduce
from typing import Any, Literal

import numpy as np

from .._backends import Backend
from .._dtypes import Array, Number
from .._engines import engine_for, host_engine
from .._inputs import Call, Operand, require_order
from .._keys import floats, gaps, instants, objects

Name = Literal["isnan", "isinf", "isposinf", "isneginf", "isfinite"]
_UFUNCS = {"isnan": np.isnan, "isinf": np.isinf, "isfinite": np.isfinite}
_INFINITIES = {"isposinf": math.inf, "isneginf": -math.inf}


def predicate(x: Any, *, name: Name, out: Any = None) -> Array:
    if out is None:
        flags = host_engine().small_predicate(name, x)
        if flags is not None:
            return flags
    require_order(x=x)
    out = out[0] if isinstance(out, tuple) and len(out) == 1 else out  # as a ufunc takes it
    call = Call({"x": x}, any_shape=True)
    b, (operand,) = call.b, call.operands
    direct = call.check_out(out, operand.shape)
    if operand.parts:
        return call.deliver(_of_parts(b, name, operand), operand, out)
    flags = engine_for(b).test_each(_test(b, name, operand), operand.array, direct)
    return call.deliver(flags, operand, out)


def _of_parts(b: Backend, name: Name, operand: Operand) -> Array:
    """A key is finite if all its columns are, and else what any of them is."""
    flags = (_test(b, name, part)(part.array) for part in operand.parts)
    return reduce(operator.and_ if name == "isfinite" else operator.or_, flags)


def any_nan(x: Any) -> Array:
    return _holds_anywhere("isnan", x, negate=False)


def all_finite(x: Any) -> Array:
    return _holds_anywhere("isfinite", x, negate=True)


def _holds_anywhere(name: Name, x: Any, *, negate: bool) -> Array:
    """Whether the predicate holds for any element; with `negate`, whether it holds for all."""
    call = Call({"x": x}, any_shape=True)
    b, (operand,) = call.b, call.operands
    test: Callable[[Array], Array]
    if operand.parts:
        test, array, mask = b.copy, _of_parts(b, name, operand), operand.mask
    else:
        test, array, mask = _test(b, name, operand), operand.array, operand.mask
    if operand.dtype.kind in "biu":
        found = b.full((), False, Number.bool)
    else:
        found = engine_for(b).test_any((lambda x: ~test(x)) if negate else test, array, mask)
    return call.result(~found if negate else found)


def _test(b: Backend, name: Name, operand: Operand) -> Callable[[Array], Array]:
    dtype = operand.dtype
    if dtype.kind in "biu":
        return lambda x: b.full(x.shape, name == "isfinite", Number.bool)
    if dtype.kind == "O" and name == "isnan" and "nulls" in operand.traits:
        return lambda x: _nulls(b, x, operand)
    if dtype.kind == "O":
        return lambda x: _test_objects(name, np.ravel(x)).reshape(x.shape)
    if dtype.kind not in "fcMm":
        raise TypeError(f"{name} needs numbers or times, but x has dtype {dtype}; convert it first")
    if name not in _INFINITIES:
        is_narrow = dtype.kind == "f" and dtype.bits == 16
        return (lambda x: _test_bits(b, name, x, dtype)) if is_narrow else getattr(b.xp, name)
    if dtype.kind == "c":
        raise _no_sign(name, dtype)
    if dtype.kind in "Mm":
        return lambda x: b.full(x.shape, False, Number.bool)
    if dtype.bits == 16:
        return lambda x: _test_bits(b, name, x, dtype)
    return lambda x: b.in_native_order(x, dtype) == _INFINITIES[name]


def _nulls(b: Backend, x: Array, operand: Operand) -> Array:
    found = gaps(b, x.reshape(-1), operand)
    return b.full(x.shape, False, Number.bool) if found is None else found.reshape(x.shape).copy()


def _test_bits(b: Backend, name: Name, x: Array, dtype: Number) -> Array:
    """NumPy lacks one 16-bit type and emulates the other."""
    x = b.cast(x, dtype)  # to this machine's byte order
    if name in _INFINITIES:
        return b.to_bits(x, dtype) == dtype.inf_bits + dtype.sign_bit * (name == "isneginf")
    magnitude = floats.magnitude(b, x, dtype)
    if name == "isinf":
        return magnitude == dtype.inf_bits
    return magnitude > dtype.inf_bits if name == "isnan" else magnitude < dtype.inf_bits


def _test_objects(name: Name, x: np.ndarray) -> np.ndarray:
    values = x.tolist()
    if name in _UFUNCS and {float, int, bool}.issuperset(map(type, values)):
        with suppress(OverflowError):
            return _UFUNCS[name](x.astype(float))
    return np.array([_test_object(name, value) for value in values], bool)


def _test_object(name: Name, value: Any) -> bool:
    if isinstance(value, (str, bytes)):
        raise TypeError(f"{name} needs numbers, but x holds the string {value!r}; convert it first")
    if name == "isnan":
        return objects.is_nan(value)
    if not isinstance(value, (numbers.Number, np.bool_)) or isinstance(value, np.timedelta64):
        is_time = instants.as_time(value, instants.is_aware(value)) is not None
        return name == "isfinite" and is_time and not objects.is_nan(value)
    number: Any = value
    if isinstance(value, (complex, np.complexfloating)):
        if name in _INFINITIES:
            raise _no_sign(name, type(value).__name__)
        return bool(getattr(cmath, name)(number))
    if objects.is_nan(value):
        return False
    infinite = (
        value.is_infinite() if isinstance(value, Decimal) else number in (math.inf, -math.inf)
    )
    if name in _INFINITIES:
        return bool(infinite and (number > 0) == (name == "isposinf"))
    return infinite == (name == "isinf")


def _no_sign(name: Name, dtype: Any) -> TypeError:
    return TypeError(
        f"{name} is ambiguous for x of type {dtype}; test its real or imaginary part, or use isinf"
    )
