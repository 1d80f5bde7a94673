"""From a call's arguments to operands on one backend, and from results back."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import NUMPY, Backend, backend_of, library_of
from .._dtypes import Array, Number
from . import plain
from .operand import Operand, check_batch_dims, check_same


class Call:
    """The operands of one call, the backend that computes, and the one that results go to."""

    __slots__ = ("b", "home", "masked", "operands", "precision")

    def __init__(
        self,
        arguments: dict[str, Any],
        axis: int | None = None,
        batch_dims: int = 0,
        precision: Number | None = None,
    ) -> None:
        foreign = {name: data for name, data in arguments.items() if _is_foreign(data)}
        self.home: Backend = backend_of(foreign) if foreign else NUMPY
        self.b: Any = self.home.worker
        self.masked: set[str] = set()  # the arguments that are masked arrays
        self.precision: Number | None = None  # what Python floats were rounded to
        operands: dict[str, Operand] = {}
        for name, data in arguments.items():
            if name in foreign:
                operands[name] = _operand(name, self.b, self.home.unwrap(data))
            elif type(data) is np.ndarray:
                operands[name] = _operand(name, NUMPY, NUMPY.unwrap(data))
            elif plain.has_dtype(data):
                operands[name] = self._from_plain(name, data, None, axis)
        if len(operands) < len(arguments):  # Python's own data, which adapts to the other operand
            floating = [o.dtype.part for o in operands.values() if o.dtype.kind in "fc"]
            precision = self.precision = floating[0] if floating else precision
            if any(o.dtype.kind == "V" for o in operands.values()):
                arguments = {name: plain.as_records(data) for name, data in arguments.items()}
            operands = {
                name: operands.get(name) or self._from_plain(name, data, precision, axis)
                for name, data in arguments.items()
            }
        self.operands = list(operands.values())
        if batch_dims != 0:
            check_batch_dims(batch_dims, **{o.name: o.shape for o in self.operands})
        if axis is not None:
            self.operands = _as_rows(self.operands, axis, batch_dims)

    def _from_plain(
        self, name: str, data: Any, precision: Number | None, axis: int | None
    ) -> Operand:
        array = plain.to_numpy(name, data, precision, rows=axis is not None)
        operand = _operand(name, NUMPY, NUMPY.unwrap(array))
        operand.untyped = array.size == 0 and not plain.has_dtype(data)
        if isinstance(data, np.ndarray) and isinstance(data, np.ma.MaskedArray):
            self.masked.add(name)
            # A record is masked if any of its fields is.
            flags = np.ma.getmaskarray(data).reshape(-1, 1).copy().view(bool)
            operand.mask = flags.any(axis=1).reshape(data.shape) if flags.any() else None
        return operand

    def result(self, array: Array) -> Array:
        return self.home.wrap(array)

    def indices(self, array: Array) -> Array:
        return self.home.wrap(self.b.cast(array, self.home.index))

    def remask(self, result: Array, operand: Operand) -> Array:
        """Mask an elementwise result where its operand is masked."""
        if operand.name not in self.masked:
            return result
        if self.home is not NUMPY:
            self.refuse_mask(operand)
            return result
        mask = np.ma.nomask if operand.mask is None else operand.mask.copy()
        return np.ma.MaskedArray(result, mask=mask)

    def refuse_mask(self, operand: Operand) -> None:
        """Masked elements give masked results, which only NumPy has."""
        if self.home is not NUMPY and operand.mask is not None:
            raise TypeError(
                f"{operand.name} has masked entries, which a {self.home.name} result cannot "
                f"show; pass {operand.name}.filled(...) or {operand.name}.compressed()"
            )

    def check_out(self, out: Any, shape: tuple[int, ...]) -> Array:
        """Refuse an unsuitable `out`. Return it if blocks can be written straight into it."""
        if out is None:
            return None
        if library_of(out) != self.home.name or isinstance(out, np.generic):
            raise TypeError(
                f"out must be a {self.home.name} array, as the result is, got {type(out).__name__}"
            )
        if self.home is not NUMPY:
            first = next(o.name for o in self.operands)
            device = backend_of({"out": out}).device
            if None not in (device, self.home.device) and str(device) != str(self.home.device):
                raise RuntimeError(
                    f"out is on {device} and {first} is on {self.home.device}; "
                    "move them to the same device"
                )
        if self.b.dtype_of(self.home.unwrap(out)) is not Number.bool:
            raise TypeError(f"out must have dtype bool, got {out.dtype}")
        if tuple(out.shape) != tuple(shape):
            raise ValueError(f"out must have shape {tuple(shape)}, got {tuple(out.shape)}")
        if self.home is not NUMPY:
            return None
        if not out.flags.writeable:
            raise TypeError("out is read-only; pass a writeable array")
        # Comparing objects may raise half way, and `out` must then be unchanged.
        unsafe = any(
            o.dtype.kind in "OV" or np.may_share_memory(out, o.array) for o in self.operands
        )
        return out if type(out) is np.ndarray and not unsafe and not self.masked else None

    def deliver(self, flags: Array, operand: Operand, out: Any) -> Array:
        """Return a bool per element of `operand`, in `out` if there is one."""
        result = self.remask(self.home.wrap(flags), operand)
        if out is None:
            return result
        if not (self.home is NUMPY and np.may_share_memory(flags, out)):
            self.home.write(out, result)
        return out


def require_order(**arguments: Any) -> None:
    for name, data in arguments.items():
        if plain.is_unordered(data):
            raise TypeError(
                f"{name} is a {type(data).__name__}, which has no order, but positions matter "
                f"here; pass sorted({name}) or list({name})"
            )


def _is_foreign(data: Any) -> bool:
    return type(data) is not np.ndarray and library_of(data) not in (None, "numpy")


def _operand(name: str, b: Backend, array: Array) -> Operand:
    try:
        return Operand(name, b, array, b.dtype_of(array), tuple(array.shape))
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from None


def _as_rows(operands: list[Operand], axis: int, batch_dims: int) -> list[Operand]:
    # An empty list is no rows of whatever shape the other operand's have.
    blank = [o.untyped and len(o.shape) == batch_dims + 1 for o in operands]
    rows = [
        o.as_rows(batch_dims if empty and not all(blank) else axis, batch_dims)
        for o, empty in zip(operands, blank, strict=True)
    ]
    if any(blank) and not all(blank):
        empty, model = rows[blank.index(True)], rows[blank.index(False)]
        array = np.empty((*empty.shape, model.array.shape[-1]))
        rows[blank.index(True)] = replace(empty, array=array, row_shape=model.row_shape)
    check_same("row", {o.name: o.row_shape or () for o in rows})
    return rows
