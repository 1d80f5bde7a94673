"""Instructions that Numba does not offer. They are portable LLVM, and name no processor.

Numba's cache does not notice a change here: delete `__pycache__` in this folder after one.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_BYTE, _INT32, _INT64, _INT128 = map(ir.IntType, (8, 32, 64, 128))
BUCKET_SLOTS = 8  # of 64-bit words, they fill one cache line
VECTOR_BYTES = 32


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def _in_every_lane(builder: Any, vector: Any, value: Any) -> Any:
    in_first = builder.insert_element(vector(ir.Undefined), value, _INT32(0))
    all_first = ir.VectorType(_INT32, vector.count)([0] * vector.count)
    return builder.shuffle_vector(in_first, in_first, all_first)


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to fetch `array[index]` into the cache, and do not wait. Any index is harmless."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(
            _address(context, builder, signature, arguments), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, every_cache, as_data = _INT32(0), _INT32(3), _INT32(1)
        builder.call(function, [address, for_reading, every_cache, as_data])

    return types.void(array, index), emit


@intrinsic
def matches(typing_context: Any, slots: Any, start: Any, word: Any) -> Any:
    """A bit for each slot of the bucket at `start`: whether it holds the word."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(word.bitwidth), BUCKET_SLOTS)
        address = builder.bitcast(
            _address(context, builder, signature, arguments), vector.as_pointer()
        )
        bucket = builder.load(address, align=word.bitwidth // 8)
        equal = builder.icmp_unsigned("==", bucket, _in_every_lane(builder, vector, arguments[2]))
        return builder.zext(builder.bitcast(equal, ir.IntType(BUCKET_SLOTS)), _INT64)

    return types.uint64(slots, start, word), emit


@intrinsic
def folded_product(typing_context: Any, first: Any, second: Any) -> Any:
    """Multiply to 128 bits, and combine the two halves, so that every bit counts."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.mul(*(builder.zext(factor, _INT128) for factor in arguments))
        high = builder.trunc(builder.lshr(product, _INT128(64)), _INT64)
        return builder.xor(builder.trunc(product, _INT64), high)

    return types.uint64(types.uint64, types.uint64), emit


@intrinsic
def copy_vector(typing_context: Any, source: Any, kept: Any, target: Any) -> Any:
    """Copy a vector between two addresses, with zeros for all but its first `kept` bytes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source, kept, target = arguments
        vector = ir.VectorType(_BYTE, VECTOR_BYTES)
        counts = _in_every_lane(builder, vector, builder.trunc(kept, _BYTE))
        is_kept = builder.icmp_signed("<", vector(list(range(VECTOR_BYTES))), counts)
        loaded = builder.load(builder.inttoptr(source, vector.as_pointer()), align=1)
        masked = builder.and_(loaded, builder.sext(is_kept, vector))
        builder.store(masked, builder.inttoptr(target, vector.as_pointer()), align=1)

    return types.void(types.uint64, types.int64, types.uint64), emit


@intrinsic
def byte_at(typing_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(builder.inttoptr(arguments[0], _BYTE.as_pointer()))

    return types.uint8(types.uint64), emit
