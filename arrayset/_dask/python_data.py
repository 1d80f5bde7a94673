"""Python's own data, read as the other operands ask before any of them is cut into chunks.

A chunk cannot tell that it is of a decimal column, nor that another chunk holds a tuple.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal

import dask.array as da
import numpy as np

from .._backends import library_of
from .._dtypes import OBJECT, object_array
from .._inputs import frames, python_data, to_numpy
from .._inputs.reading import ReadingHints, holds_sequences, is_typed, read_typed
from .graph import All, Stage, as_array, each
from .operands import as_dask

# What a graph must know of a nested list, whose items are keys only beside tuples, lists or arrays.
Shape = Literal[
    "any",  # nothing: only its members count
    "known",  # its shape, which is that of a result or of `values`
    "flat",  # it is a column of some rows, and so has one axis
]


def read_together(
    arguments: dict[str, Any], shapes: Sequence[Shape], *, rows: bool, has_batches: bool
) -> list[Any]:
    """Return the arguments, with those that have no dtype in a form that any chunk reads rightly.

    There is a shape for each argument. `rows` says that the call compares rows.
    """
    typed = {name: data for name, data in arguments.items() if is_typed(data)}
    if len(typed) == len(arguments):
        return list(arguments.values())
    examples = {name: _example_of(data) for name, data in typed.items()}
    operands = [
        read_typed(name, example, rows=rows).operand
        for name, example in examples.items()
        if library_of(example) in (None, "numpy")
    ]
    hints = ReadingHints.of(operands, precision=None, sequences=False)
    may_be_keys = not rows and any(operand.dtype.kind == "O" for operand in operands)

    def read(name: str, data: Any, shape: Shape) -> Any:
        if name in typed:
            return data
        if hints.decimal_scale is not None:
            data = _with_decimals(data, hints.decimal_scale)
        if has_batches or python_data.is_unordered(data):
            return data  # each batch is read in its task, and each member of a set is one key
        if hints.nested:
            return python_data.as_items(name, data, units=[])
        if may_be_keys and isinstance(data, list) and python_data.has_sequences(data):
            return _keys_or_cells(name, data, typed, shape)
        return data

    with_shapes = zip(arguments.items(), shapes, strict=True)
    return [read(name, data, shape) for (name, data), shape in with_shapes]


def _example_of(data: Any) -> Any:
    """Return data in memory that has the type of a lazy argument. Other data stands for itself."""
    data = frames.stand_in(data)
    array = as_dask(data)
    return data if array is None else array._meta


def _with_decimals(data: Any, scale: int) -> Any:
    converted = python_data.with_decimals(data, scale)
    return set(converted) if python_data.is_unordered(data) else converted


def _keys_or_cells(name: str, items: list[Any], typed: dict[str, Any], shape: Shape) -> Any:
    """Read a nested list: as keys beside tuples, lists or arrays, and else as cells."""
    keys = python_data.as_items(name, items, units=[])
    lazy = []
    for other_name, data in typed.items():
        array = as_dask(data)
        if array is None:
            if holds_sequences(other_name, data):
                return keys
        elif _may_hold_sequences(data, array):
            lazy.append(array)
    if not lazy:
        return items
    cells = None if shape == "flat" else _cells_of(name, items)
    if cells is None:
        return keys

    # Only the values can tell, so one task waits for a look at all chunks.
    flags = [All(each(holds_sequences, "a chunk", array)) for array in lazy]
    are_keys = each(_any_in, *flags)
    if shape == "any":
        return _one_chunk(each(_chosen, are_keys, keys, cells.reshape(-1)), (math.nan,))
    expects_keys = any(isinstance(item, tuple) for item in items)
    expected = keys if expects_keys else cells
    return _one_chunk(each(_confirmed, name, expected, are_keys, expects_keys), expected.shape)


def _may_hold_sequences(data: Any, array: da.Array) -> bool:
    """Whether lazy data is flat, and has objects by its own dtype, not only as an array."""
    return array.ndim == 1 and str(data.dtype) in ("object", "category")


def _cells_of(name: str, items: list[Any]) -> np.ndarray | None:
    """Return the cells of a nested list as objects, or None if it is ragged."""
    try:
        cells = to_numpy(name, items, OBJECT, rows=False)
    except ValueError:
        return None
    if cells.dtype.kind in "Mm":  # a cast would turn nanoseconds into ints
        return object_array(cells.flat).reshape(cells.shape)
    return cells.astype(OBJECT)


def _one_chunk(stage: Stage, shape: tuple[Any, ...]) -> da.Array:
    meta = np.empty((0,) * len(shape), OBJECT)
    return as_array(stage, tuple((length,) for length in shape), meta)


def _any_in(*flag_lists: list[bool]) -> bool:
    return any(map(any, flag_lists))


def _chosen(are_keys: bool, keys: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return keys if are_keys else cells


def _confirmed(name: str, expected: np.ndarray, are_keys: bool, expects_keys: bool) -> np.ndarray:
    if are_keys != expects_keys:
        raise ValueError(
            f"{name} is a nested list, whose shape depends on whether the Dask array holds tuples "
            "or lists, which was not known when the graph was built; pass np.array(items) for its "
            "cells, or np.fromiter(items, object) to make each item one key"
        )
    return expected
