"""From a call's arguments to operands on one backend, and from its answers back to results."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._backends import NUMPY, Backend, backend_of, library_of
from .._dtypes import Array, Number
from . import containers, masked_parts, python_data, ragged
from .arguments import ArgumentReader, has_batches, part_name
from .cached import data_of
from .composite import Columns
from .operand import Operand
from .packed import Packed
from .stored import StoredOut, is_stored_out
from .units import check_units, units_of

_NEVER_FOREIGN = frozenset({np.ndarray, list, tuple, set, range, int, float, str})


class Call:
    """The operands of one call, the backend `b` that computes, and the one that results go to.

    The two backends differ where another library's CPU arrays are worked on as NumPy's.
    """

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
        """Read the arguments.

        Args:
            arguments: The data to compare, by the names that messages use.
            axis: If given, each slice along this axis is one element.
            batch_dims: How many leading axes count batches.
            precision: What Python's floats are rounded to, if no operand has floats.
            others: Data that is compared with nothing, but has a say in the library and device.
            any_shape: Whether the operation can run on a symbolic shape.
        """
        foreign = _foreign_arrays(arguments | others if others else arguments)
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
        self.masked = self._reader.masked  # the names of the arguments that are masked arrays

    def flag_masked_parts(self) -> None:
        """Let rows and records with a masked part be compared, which else match nothing."""
        if self.masked and self.gives_numpy and any(map(masked_parts.has_any, self.operands)):
            self.operands = masked_parts.with_flags(self.operands)

    def read_alone(
        self, name: str, data: Any, precision: Number | None, axis: int | None = None
    ) -> Operand:
        """Read one more argument by itself, with its Python floats rounded to `precision`."""
        arguments = {name: data}
        reader = ArgumentReader(self.result_backend, _foreign_arrays(arguments), precision)
        return reader.operands(arguments, axis, batch_dims=0)[0]

    @property
    def readings(self) -> tuple[Any, ...]:
        """A key that is equal for two calls that read a `CachedArgument` alike."""
        return tuple(self._reader.readings.values())

    @property
    def has_unit(self) -> bool:
        """Whether some argument has a physical unit."""
        return bool(self._reader.units)

    def check_unit(self, name: str, data: Any) -> None:
        """Raise if a value that will stand among the results has another unit than the operands."""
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
        """Return computed values as an array of the caller's library."""
        # A column of text, times or objects may stand beside CPU tensors, which cannot hold them.
        if self.b is NUMPY and array.dtype.kind in "OSTUMm":
            return np.asarray(array)
        return self.result_backend.wrap(array)

    def joined(self, parts: list[Array]) -> Any:
        """Return the values of keys of several columns as a result, given those of each column."""
        layout = self._reader.layout
        return tuple(parts) if layout is None else layout.matrix(parts)

    def indices(self, array: Array) -> Array:
        """Return positions or counts as an array of the caller's library, in its index dtype."""
        index_dtype = self.result_backend.index
        if self.b is NUMPY and array.itemsize * 8 > index_dtype.bits and array.size:
            self.result_backend.check_index(int(array.max()))
        return self.result_backend.wrap(self.b.cast(array, index_dtype))

    def remask(self, result: Array, operand: Operand) -> Array:
        """Mask an elementwise result where its operand is masked."""
        if operand.is_ragged:
            raise ValueError(
                f"{operand.name} is a ragged list, or holds sets, so no array can give a result "
                "for each of its elements; pad its batches to one length"
            )
        if operand.name not in self.masked:
            return result
        if not self.gives_numpy:
            self.refuse_mask(operand)
            return result
        mask = operand.result_mask
        if mask is None:
            return np.ma.MaskedArray(result)
        extra_axes = result.ndim - len(operand.shape)
        mask = mask.reshape(operand.shape + (1,) * extra_axes)
        return np.ma.MaskedArray(result, mask=np.broadcast_to(mask, result.shape).copy())

    def refuse_mask(self, operand: Operand) -> None:
        """Raise if the operand has masked elements, unless the result is NumPy's and has a mask."""
        if operand.mask is not None and not self.gives_numpy:
            raise TypeError(
                f"{operand.name} has masked entries, which a {self.result_backend.name} result "
                f"cannot show; pass {operand.name}.filled(...) or {operand.name}.compressed()"
            )

    def check_out(
        self, out: Any, shape: tuple[int, ...], *alike: Operand, any_dtype: bool = False
    ) -> Array:
        """Refuse an unsuitable `out`. Return it if blocks can be written straight into it.

        It may be the very array of the elements or of an `alike` operand, since each block of
        those is read before it is written. Its dtype must be bool, unless `any_dtype` is set.
        """
        if out is None:
            return None
        is_on_disk = self.gives_numpy and is_stored_out(out)
        is_array = library_of(out) == self.result_backend.name and not isinstance(out, np.generic)
        if not (is_array or is_on_disk):
            raise TypeError(
                f"out must be a {self.result_backend.name} array, as the result is, "
                f"got {type(out).__name__}"
            )
        if self.result_backend is not NUMPY:
            self._check_device_of(out)
        if not any_dtype and self.b.dtype_of(self.result_backend.unwrap(out)) is not Number.bool:
            raise TypeError(f"out must have dtype bool, got {out.dtype}")
        if tuple(out.shape) != tuple(shape):
            raise ValueError(f"out must have shape {tuple(shape)}, got {tuple(out.shape)}")

        if is_on_disk:
            return None if self.masked or self._may_raise_half_way() else StoredOut(out)
        inputs = self._arrays_not_to_overwrite(out, alike)
        if self.b.detects_overlap:
            return None if any(self.b.may_overlap(out, array) for array in inputs) else out
        if self.result_backend is NUMPY:
            return self._direct_numpy_out(out, inputs)
        return None

    def _check_device_of(self, out: Array) -> None:
        wanted = self.result_backend.device
        device = backend_of({"out": out}).device
        if device is not None and wanted is not None and str(device) != str(wanted):
            raise RuntimeError(
                f"out is on {device} and {self.operands[0].name} is on {wanted}; "
                "move them to the same device"
            )

    def _arrays_not_to_overwrite(self, out: Array, alike: tuple[Operand, ...]) -> list[Array]:
        """Return the arrays that may still be read after a block of `out` has been written."""
        elements, *others = self.operands
        operands = [o for o in (elements, *alike) if not _is_same_array(out, o.array)] + others
        return [
            part.array
            for operand in operands
            for part in operand.parts or (operand,)
            if part.backend is self.b
        ]

    def _direct_numpy_out(self, out: np.ndarray, inputs: list[Array]) -> Array:
        """Return the memory of `out` if blocks can be written straight into it, or else None."""
        if not out.flags.writeable:
            raise TypeError("out is read-only; pass a writeable array")
        if self.masked or type(out) not in (np.ndarray, np.memmap) or self._may_raise_half_way():
            return None
        for array in inputs:
            if not isinstance(array, Packed) and np.may_share_memory(out, array):
                return None
        return NUMPY.unwrap(np.asarray(out))

    def _may_raise_half_way(self) -> bool:
        """Whether objects are compared block by block. If that raises, `out` must be unchanged.

        Those of a smaller operand are converted before anything is written.
        """
        element_count = self.operands[0].size
        for operand in self.operands:
            for part in operand.parts or (operand,):
                if part.dtype.kind in "OV" and operand.size >= element_count:
                    return True
        return False

    def deliver(self, answers: Array, operand: Operand, out: Any) -> Array:
        """Return an answer per element of `operand`, in `out` if there is one."""
        if out is not None and isinstance(answers, StoredOut):  # they have been written already
            return out
        result = self.remask(self.result_backend.wrap(answers), operand)
        if out is None:
            return result
        if is_stored_out(out):
            StoredOut(out).write((), np.asarray(result))
            return out
        is_written = self.result_backend is NUMPY and np.may_share_memory(answers, out)
        if not is_written:
            self.result_backend.write(out, result)
        return out


def require_order(batch_dims: int = 0, /, **arguments: Any) -> None:
    """Raise if an argument is a Python set, or has one as a batch: a set has no positions."""
    for name, data in arguments.items():
        if python_data.is_unordered(data):
            raise _unordered_error(name, "is", data)
        batches = ragged.batches_of(data, batch_dims) if has_batches(batch_dims) else None
        if batches is not None:
            for members in batches.sets:
                if python_data.is_unordered(members):
                    raise _unordered_error(name, "holds", members)


def _unordered_error(name: str, verb: str, members: Any) -> TypeError:
    return TypeError(
        f"{name} {verb} a {type(members).__name__}, which has no order, but positions matter "
        f"here; pass sorted({name}) or list({name})"
    )


def _foreign_arrays(arguments: dict[str, Any]) -> dict[str, Array]:
    """Return by name the arrays that are not NumPy's, also those among columns."""
    found: dict[str, Array] = {}
    for name, argument in arguments.items():
        if type(argument) in _NEVER_FOREIGN:  # spares small calls the next line
            continue
        data = data_of(argument)
        if type(data) in _NEVER_FOREIGN or containers.is_plain_series(data):
            continue
        if isinstance(data, Columns):
            parts = {part_name(name, number): part for number, part in enumerate(data.arrays)}
            found |= _foreign_arrays(parts)
        elif library_of(data) in (None, "numpy"):
            containers.refuse_sparse(name, data)
        else:  # its backend knows what can be done with a sparse one
            containers.refuse_foreign_mask(name, data)
            found[name] = data
    return found


def _is_same_array(out: Array, array: Array) -> bool:
    if isinstance(out, np.ndarray) and isinstance(array, np.ndarray):  # one may be a plain view
        return out.__array_interface__ == array.__array_interface__
    return out is array
