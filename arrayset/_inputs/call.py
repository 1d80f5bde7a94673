"""From a call's arguments to operands on one backend, and from results back."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._backends import NUMPY, Backend, backend_of, library_of
from .._dtypes import Array, Number
from . import containers, python_data, ragged
from .arguments import ArgumentReader, has_batches, part_name
from .composite import Columns
from .operand import Operand
from .packed import Packed
from .reading import given
from .units import check_units, units_of

_NEVER_FOREIGN = frozenset({np.ndarray, list, tuple, set, range, int, float, str})


class Call:
    """The operands of one call, the backend that computes, and the one that results go to."""

    __slots__ = ("_reader", "b", "masked", "operands", "result_backend")

    def __init__(
        self,
        arguments: dict[str, Any],
        axis: int | None = None,
        batch_dims: int = 0,
        precision: Number | None = None,
        others: dict[str, Any] | None = None,
        any_shape: bool = False,
    ) -> None:
        """`others` are compared with nothing, but have a say in the library and the device."""
        foreign = _foreign(arguments | others if others else arguments)
        self.result_backend: Backend = backend_of(foreign) if foreign else NUMPY
        if self.result_backend.shapeless and not any_shape:
            raise TypeError(
                f"this call cannot run on a symbolic shape: {self.result_backend.name} lacks "
                "lengths to compute with; give the array a fixed shape, or pass its values as a "
                "NumPy array"
            )
        self.b: Backend = self.result_backend.worker
        self._reader = ArgumentReader(self.result_backend, foreign, precision)
        self.operands = self._reader.operands(arguments, axis, batch_dims)
        self.masked = self._reader.masked  # the arguments that are masked arrays

    def read_alone(
        self, name: str, data: Any, precision: Number | None, axis: int | None = None
    ) -> Operand:
        """An argument by itself, with its Python floats rounded to `precision`."""
        reader = ArgumentReader(self.result_backend, _foreign({name: data}), precision)
        return reader.operands({name: data}, axis, 0)[0]

    @property
    def readings(self) -> tuple[Any, ...]:
        """Equal for two calls that read a `CachedArgument` argument alike."""
        return tuple(self._reader.readings.values())

    @property
    def has_unit(self) -> bool:
        return bool(self._reader.units)

    def check_unit(self, name: str, data: Any) -> None:
        """For a value that stands among the results."""
        if self.has_unit:
            check_units([*self._reader.units, *units_of(name, data)])

    @property
    def gives_numpy(self) -> bool:
        """Whether results are NumPy arrays, which alone can hold masks, text and objects."""
        return self.result_backend is NUMPY

    @property
    def gives_matrix(self) -> bool:
        """Whether keys of several columns are the rows of frames, and so come back as rows."""
        return self._reader.layout is not None

    def result(self, array: Array) -> Array:
        if self.b is NUMPY and array.dtype.kind in "OSTUMm":  # a column beside CPU tensors
            return np.asarray(array)
        return self.result_backend.wrap(array)

    def joined(self, parts: list[Array]) -> Any:
        """The values of keys of several columns as a result, from those of each column."""
        layout = self._reader.layout
        return tuple(parts) if layout is None else layout.matrix(parts)

    def indices(self, array: Array) -> Array:
        if self.b is NUMPY and array.itemsize * 8 > self.result_backend.index.bits and array.size:
            self.result_backend.check_index(int(array.max()))
        return self.result_backend.wrap(self.b.cast(array, self.result_backend.index))

    def remask(self, result: Array, operand: Operand) -> Array:
        """Mask an elementwise result where its operand is masked."""
        if "ragged" in operand.traits:
            raise ValueError(
                f"{operand.name} is a ragged list, or holds sets, so no array can give a result "
                "for each of its elements; pad its batches to one length"
            )
        if operand.name not in self.masked:
            return result
        if self.result_backend is not NUMPY:
            self.refuse_mask(operand)
            return result
        if operand.mask is None:
            return np.ma.MaskedArray(result)
        mask = operand.mask.reshape(operand.shape + (1,) * (result.ndim - len(operand.shape)))
        return np.ma.MaskedArray(result, mask=np.broadcast_to(mask, result.shape).copy())

    def refuse_mask(self, operand: Operand) -> None:
        """Masked elements give masked results, which only NumPy has."""
        if self.result_backend is not NUMPY and operand.mask is not None:
            raise TypeError(
                f"{operand.name} has masked entries, which a {self.result_backend.name} result "
                f"cannot show; pass {operand.name}.filled(...) or {operand.name}.compressed()"
            )

    def check_out(
        self, out: Any, shape: tuple[int, ...], *alike: Operand, any_dtype: bool = False
    ) -> Array:
        """Refuse an unsuitable `out`. Return it if blocks can be written straight into it.

        It may be the very array of the elements or of an `alike` operand, since each block of
        those is read before it is written.
        """
        if out is None:
            return None
        if library_of(out) != self.result_backend.name or isinstance(out, np.generic):
            raise TypeError(
                f"out must be a {self.result_backend.name} array, as the result is, "
                f"got {type(out).__name__}"
            )
        if self.result_backend is not NUMPY:
            name = self.operands[0].name
            device = backend_of({"out": out}).device
            if None not in (device, self.result_backend.device) and str(device) != str(
                self.result_backend.device
            ):
                raise RuntimeError(
                    f"out is on {device} and {name} is on {self.result_backend.device}; "
                    "move them to the same device"
                )
        if not any_dtype and self.b.dtype_of(self.result_backend.unwrap(out)) is not Number.bool:
            raise TypeError(f"out must have dtype bool, got {out.dtype}")
        if tuple(out.shape) != tuple(shape):
            raise ValueError(f"out must have shape {tuple(shape)}, got {tuple(out.shape)}")
        first, *rest = self.operands
        read = [o for o in (first, *alike) if not _is_same_array(out, o.array)] + rest
        arrays = [part.array for o in read for part in o.parts or (o,) if part.backend is self.b]
        if self.b.detects_overlap:
            return None if any(self.b.may_overlap(out, array) for array in arrays) else out
        if self.result_backend is not NUMPY:
            return None
        if not out.flags.writeable:
            raise TypeError("out is read-only; pass a writeable array")
        # Comparing objects may raise half way, and `out` must then be unchanged. Those of a
        # smaller operand are converted before anything is written.
        larger = (part for o in self.operands if o.size >= first.size for part in o.parts or (o,))
        if any(part.dtype.kind in "OV" for part in larger) or self.masked:
            return None
        overlaps = any(np.may_share_memory(out, x) for x in arrays if not isinstance(x, Packed))
        is_plain = type(out) in (np.ndarray, np.memmap) and not overlaps
        return NUMPY.unwrap(np.asarray(out)) if is_plain else None

    def deliver(self, answers: Array, operand: Operand, out: Any) -> Array:
        """Return an answer per element of `operand`, in `out` if there is one."""
        result = self.remask(self.result_backend.wrap(answers), operand)
        if out is None:
            return result
        if not (self.result_backend is NUMPY and np.may_share_memory(answers, out)):
            self.result_backend.write(out, result)
        return out


def require_order(batch_dims: int = 0, /, **arguments: Any) -> None:
    for name, data in arguments.items():
        if python_data.is_unordered(data):
            raise _unordered(name, "is", data)
        if has_batches(batch_dims) and (batches := ragged.batches_of(data, batch_dims)):
            for items in filter(python_data.is_unordered, batches[0]):
                raise _unordered(name, "holds", items)


def _unordered(name: str, verb: str, items: Any) -> TypeError:
    return TypeError(
        f"{name} {verb} a {type(items).__name__}, which has no order, but positions matter "
        f"here; pass sorted({name}) or list({name})"
    )


def _foreign(arguments: dict[str, Any]) -> dict[str, Array]:
    """The arrays that are not NumPy's, also those among columns."""
    found: dict[str, Array] = {}
    for name, data in arguments.items():
        if type(data) in _NEVER_FOREIGN:
            continue
        data = given(data)
        if isinstance(data, Columns):
            found |= _foreign({part_name(name, i): part for i, part in enumerate(data.arrays)})
        elif type(data) not in _NEVER_FOREIGN:
            if library_of(data) in (None, "numpy"):
                containers.refuse_sparse(name, data)
            else:  # its adapter knows what can be done with a sparse one
                containers.refuse_foreign_mask(name, data)
                found[name] = data
    return found


def _is_same_array(out: Array, array: Array) -> bool:
    if isinstance(out, np.ndarray) and isinstance(array, np.ndarray):  # one may be a plain view
        return out.__array_interface__ == array.__array_interface__
    return out is array
