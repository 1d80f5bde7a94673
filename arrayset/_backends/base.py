"""What the algorithms need beyond the standard, and the default that any library gets."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from .._dtypes import Array, DType, Number
from .lengths import UNBOUNDED, upper_bound

T = TypeVar("T")
R = TypeVar("R")


class Recipe:
    """Pickles as the call that makes an array, for arrays that do not survive pickling."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self.call


class Backend:
    """An array library on one device. This class uses only the standard."""

    traced = False  # values cannot be read
    concrete = True  # shapes may depend on values
    scatters = False  # concrete arrays that take integer-array assignment
    reads_are_free = False  # looking at a value stalls no device
    sharded = False  # arrays may be split over devices
    shapeless = False  # a length is None, so nothing can be computed from it
    detects_overlap = False  # `may_overlap` works, so results may go straight into `out`
    flushes_subnormals = False  # float32 arithmetic takes them for zero
    skips_rounding = False  # a compiler may leave a float wider than it was cast to
    block = 1 << 24  # elements handled at once

    def __init__(self, xp: Any, device: Any, name: str) -> None:
        self.xp = xp
        self.device = device
        self.name = name
        self.index = Number.int64

    # The boundary: a user's arrays come in, and results go back.

    @property
    def worker(self) -> Backend:
        """The backend that computes on this one's arrays."""
        return self

    def unwrap(self, array: Array) -> Array:
        """A user's array as the worker's, without a copy."""
        return array

    def wrap(self, array: Array) -> Array:
        """A worker's array as the user's."""
        return array

    def from_host(self, array: np.ndarray) -> Array:
        return self.xp.asarray(array, device=self.device)

    def holds_arrays_of(self, holder: Backend) -> bool:
        """False where `holder` is the host, on which plain data waits, and this is a device."""
        return holder.name == self.name

    def receive(self, array: Array, holder: Backend) -> Array:
        """Bring an array here from the backend that holds it."""
        return array if self.holds_arrays_of(holder) else self.from_host(np.asarray(array))

    @property
    def capturing(self) -> bool:
        """Whether work is being recorded in a device's graph, rather than done."""
        return False

    def synchronize(self) -> None:
        """Wait for the work given to the device, so that any stream may read its results."""

    def borrow(self, kept: Any) -> None:
        """Announce that this call uses the arrays in `kept`, which may be another stream's.

        If they are deleted, their memory is then not reused before the call's work is done.
        """

    def write(self, out: Array, values: Array) -> None:
        if values is not out:
            out[...] = values

    def tracks_gradient(self, data: Any) -> bool:
        """Whether a user's data may carry a gradient that `unwrap` would cut off."""
        return False

    def unwrap_with_gradient(self, array: Array) -> Array:
        """A user's array as one for this backend's own operations, rather than its worker's."""
        return array

    def wrap_with_gradient(self, array: Array) -> Array:
        """The result of this backend's own operations as the user's array."""
        return array

    def may_overlap(self, first: Array, second: Array) -> bool:
        """Whether writing to one array could change the other."""
        raise NotImplementedError

    def is_split(self, x: Array) -> bool:
        return False

    def gathered(self, x: Array) -> Array:
        """All of `x` on each of its devices."""
        return x

    def by_shard(
        self, function: Callable[..., Array], dims: int, own: Any, shared: int, others: Any
    ) -> Array:
        """`function(own, others)` on each shard of `own[0]`, whose first `dims` axes it returns.

        The rest of `own` is split alike, and so are the first `shared` axes of `others`.
        """
        return function(own, others)

    def storable(self, array: Array) -> Any:
        """What to pickle so that a user's array comes back."""
        return array

    def check_index(self, largest: int) -> None:
        if self.index.max < upper_bound(largest) != UNBOUNDED:
            raise OverflowError(
                f"a position or count of {largest:,} does not fit {self.name}'s index dtype "
                f"{self.index}; turn on its 64-bit types, or pass NumPy arrays only"
            )

    def check_concrete(self, what: str, remedy: str) -> None:
        """Refuse `what`, which depends on values, where shapes are fixed."""
        if not self.concrete:
            cause = "a tracer" if self.traced else f"{self.name}, with its fixed shapes,"
            raise ValueError(f"{what}, which {cause} does not allow; {remedy}")

    # Dtypes

    def native_dtype(self, dtype: DType) -> Any:
        return getattr(self.xp, dtype.name)

    def has(self, dtype: DType) -> bool:
        if not isinstance(dtype, Number):
            return False
        if dtype.bits == 16 and dtype.kind == "f":  # outside the standard, so never listed
            return hasattr(self.xp, dtype.name)
        return dtype.name in self.xp.__array_namespace_info__().dtypes(
            device=self.device, kind=None
        )

    def dtype_of(self, array: Array) -> DType:
        for number in Number:
            if hasattr(self.xp, number.name) and array.dtype == self.native_dtype(number):
                return number
        raise TypeError(f"dtype {array.dtype} is not supported; cast it to a standard dtype")

    def cast(self, x: Array, dtype: DType) -> Array:
        return self.xp.astype(x, self.native_dtype(dtype), copy=False)

    def in_native_order(self, x: Array, dtype: DType) -> Array:
        """An array of `dtype` in this machine's byte order. Only NumPy knows another."""
        return x

    def to_bits(self, x: Array, dtype: Number) -> Array:
        """The bit patterns of floats, as signed integers. NaN and -0.0 may lose their sign."""
        xp, finite = self.xp, self.xp.isfinite(x)
        exponent, fraction = self._binade(self.where(finite, xp.abs(x), 0.0), dtype)
        significand = fraction * 2.0**dtype.mantissa
        bits = self.cast(exponent, dtype.signed) << dtype.mantissa
        bits = self.where(finite, bits + self.cast(significand, dtype.signed), dtype.inf_bits)
        bits = self.replace(bits, xp.isnan(x), dtype.nan_bits)
        return xp.where(x < 0, bits | dtype.sign_bit, bits)

    def from_bits(self, bits: Array, dtype: Number) -> Array:
        magnitude = bits & dtype.magnitude_bits
        finite = self.where(magnitude < dtype.inf_bits, magnitude, 0)
        exponent = self.where(finite >> dtype.mantissa > 0, (finite >> dtype.mantissa) - 1, 0)
        significand = self.cast(finite - (exponent << dtype.mantissa), dtype)
        x = significand / 2.0**dtype.mantissa * self.take(self._powers_of_two(dtype), exponent)
        x = self.replace(x, magnitude == dtype.inf_bits, math.inf)
        x = self.replace(x, magnitude > dtype.inf_bits, math.nan)
        return self.xp.where(bits < 0, -x, x)

    def _binade(self, magnitude: Array, dtype: Number) -> tuple[Array, Array]:
        """The power of two, counted from the least normal one, and the rest, which is below 2."""
        powers = self._powers_of_two(dtype)
        exponent = self.xp.searchsorted(powers[1:], magnitude, side="right")
        return exponent, magnitude / self.take(powers, exponent)

    def _powers_of_two(self, dtype: Number) -> Array:
        largest = dtype.inf_bits >> (dtype.mantissa + 1)
        powers = np.ldexp(1.0, np.arange(1 - largest, largest + 1))
        return self.xp.asarray(powers.tolist(), dtype=self.native_dtype(dtype), device=self.device)

    def make_complex(self, real: Array, imag: Array, dtype: Number) -> Array:
        """Join parts without arithmetic. Needed only where subnormals are flushed."""
        return self.xp.stack([real, imag], axis=-1).view(self.native_dtype(dtype))[..., 0]

    # Skipping and spreading work, where the library allows it.

    def surely_none(self, mask: Array) -> bool:
        """Whether the mask holds no True. Where looking would cost anything, the answer is no."""
        return self.reads_are_free and not mask.any()

    def surely_all(self, mask: Array) -> bool:
        """Whether the mask holds no False, with the same caution as `surely_none`."""
        return self.reads_are_free and bool(mask.all())

    def each(self, function: Callable[[T], R], blocks: Sequence[T]) -> list[R]:
        """Apply a function to blocks of work that do not depend on one another."""
        return [function(block) for block in blocks]

    # Standard operations, in the form that every library gets right and runs fast.

    def full(self, shape: Any, value: Any, dtype: DType) -> Array:
        return self.xp.full(shape, value, dtype=self.native_dtype(dtype), device=self.device)

    def scalar(self, value: Any, like: Array) -> Array:
        return self.xp.full((), value, dtype=like.dtype, device=self.device)

    def arange(self, stop: int) -> Array:
        return self.xp.arange(stop, dtype=self.native_dtype(self.index), device=self.device)

    def reshape(self, x: Array, shape: tuple[int, ...]) -> Array:
        return self.xp.reshape(x, shape)

    def copy(self, x: Array) -> Array:
        return self.xp.asarray(x, copy=True)

    def as_signed(self, x: Array, dtype: Number) -> Array:
        """Unsigned integers as the signed ones with the same bits."""
        return self.cast(x, dtype.signed)

    def take(self, x: Array, indices: Array, axis: int = 0) -> Array:
        return self.xp.take(x, indices, axis=axis)

    def take_over(self, x: Array, indices: Array) -> Array:
        """`take` from a flat array; it may overwrite `indices`, which keeps the cache emptier."""
        return self.take(x, indices)

    def take_or_last(self, x: Array, indices: Array) -> Array:
        """`take`, where an index may be one past the end, as those of `searchsorted` are."""
        return self.take(x, self.where(indices < x.shape[0], indices, x.shape[0] - 1))

    def take_or_any(self, x: Array, indices: Array) -> Array:
        """`take`, where it does not matter what an index of -1 gives."""
        return self.take(x, indices)

    def run_starts(self, words: Array) -> Array:
        """Where a non-empty array differs from its predecessor; the first element always does."""
        return self.xp.concat([self.full((1,), True, Number.bool), words[1:] != words[:-1]])

    def reversed(self, x: Array) -> Array:
        """The first axis backwards. The result may be a view."""
        return self.take(x, x.shape[0] - 1 - self.arange(x.shape[0]))

    def nonzero(self, mask: Array) -> Array:
        return self.xp.nonzero(mask)[0]

    def compress(self, x: Array, mask: Array) -> Array:
        return self.take(x, self.nonzero(mask))

    def any(self, mask: Array, axis: int | None = None) -> Array:
        return self.xp.any(mask, axis=axis)

    def count(self, mask: Array, axis: int | None = None) -> Array:
        return self.xp.sum(self.cast(mask, self.index), axis=axis)

    def running_count(self, mask: Array) -> Array:
        return self.xp.cumulative_sum(self.cast(mask, self.index))

    def first_true(self, mask: Array) -> Array:
        """The position of the first True, or 0, in an array of length one."""
        return self.xp.argmax(self.cast(mask, Number.int8), keepdims=True)

    def bounds(self, words: Array) -> tuple[int, int]:
        both = self.xp.stack([self.xp.min(words), self.xp.max(words)])
        return int(both[0]), int(both[1])

    def where(self, mask: Array, x: Array, otherwise: Any) -> Array:
        return self.xp.where(mask, x, self.scalar(otherwise, x))

    def replace(self, x: Array, mask: Array, value: Any) -> Array:
        """`x` with the scalar `value` under `mask`, which is expected to be mostly False."""
        return self.xp.where(mask, self.scalar(value, x), x)

    def sort(self, words: Array) -> Array:
        return self.xp.sort(words, stable=False)

    def sort_in_place(self, words: Array) -> Array:
        """`sort`, which may overwrite its input."""
        return self.sort(words)

    def argsort(self, words: Array) -> Array:
        return self.cast(self.xp.argsort(words, stable=True), self.index)

    def searchsorted(self, ordered: Array, words: Array) -> Array:
        return self.cast(self.xp.searchsorted(ordered, words), self.index)

    def unpermute(self, values: Array, order: Array) -> Array:
        """The array whose elements, taken in `order`, are `values`."""
        if not self.scatters:
            return self.take(values, self.argsort(order))
        result = self.xp.empty_like(values)
        self.scatter(result, order, values)
        return result

    def is_fortran(self, x: Array) -> bool:
        return False

    def transposed(self, x: Array) -> Array:
        """The transpose of a matrix, laid out to be walked by rows."""
        return x.T

    def widen_rows(self, words: Array) -> Array:
        """Rows that are equal where `words` are, in as few columns as is free."""
        return words

    # Only for a backend that `scatters`.

    def empty(self, shape: Any, dtype: DType) -> Array:
        return self.xp.empty(shape, dtype=self.native_dtype(dtype), device=self.device)

    def scatter(self, target: Array, indices: Array, values: Any) -> None:
        """Where indices repeat, any writer may win."""
        target[indices] = values

    def scatter_min(self, target: Array, indices: Array, values: Array) -> None:
        """Keep the least of the writers and the old value; none is negative."""
        # Where any writer may win, all writers of a slot must bring the same value.
        order = self.argsort(values)
        order = self.take(order, self.argsort(self.take(indices, order)))
        indices = self.take(indices, order)
        least = self.take(values, self.take(order, self.searchsorted(indices, indices)))
        self.scatter(target, indices, self.xp.minimum(least, self.take(target, indices)))

    def top_bits(self, hashes: Array, count: int) -> Array:
        """A logical right shift of int64, in place."""
        hashes >>= 64 - count
        hashes &= (1 << count) - 1
        return hashes

    def clamp(self, offsets: Array, limit: int) -> Array:
        """Send int64 offsets outside [0, limit) to `limit`; may write into them."""
        return self.where((offsets >= 0) & (offsets < limit), offsets, limit)


class ScatterBackend(Backend):
    """A library with bit views and integer-array assignment, which tables need."""

    scatters = True

    def to_bits(self, x: Array, dtype: Number) -> Array:
        return x.view(self.native_dtype(dtype.signed))

    as_signed = to_bits

    def from_bits(self, bits: Array, dtype: Number) -> Array:
        return bits.view(self.native_dtype(dtype))
