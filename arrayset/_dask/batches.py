"""batch_dims: each chunk holds whole batches, and is answered by itself."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import dask.array as da

from .._dtypes import Array
from .._inputs import check_batch_dims, checked_axis
from .graph import as_array, each
from .operands import dask_arrays, merged_along, with_chunks


def by_batch(
    task: Callable[..., Array],
    arguments: dict[str, Any],
    *,
    axis: int | None,
    batch_dims: int,
    elementwise: bool = True,
) -> da.Array:
    """Run a task on chunks of whole batches.

    The result has an answer for each element of the first argument, or else for each batch.
    """
    arrays = dask_arrays(arguments, axis)
    _check_batch_shapes(arrays, batch_dims)
    first, *others = (
        merged_along(name, array, range(batch_dims, array.ndim)) for name, array in arrays.items()
    )
    others = [with_chunks(other, first.chunks[:batch_dims]) for other in others]
    if any(other.numblocks[:batch_dims] != first.numblocks[:batch_dims] for other in others):
        raise ValueError("the batches' chunks cannot be aligned; call compute_chunk_sizes() first")

    first_name = next(iter(arrays))
    result_axes = list(range(batch_dims))
    if axis is None:
        element_axes = list(range(batch_dims, first.ndim))
    else:
        element_axes = [checked_axis(first_name, axis, first.ndim, batch_dims)]
    if elementwise:
        result_axes += element_axes
    meta = task(*(array._meta for array in (first, *others)))
    result = as_array(each(task, first, *others), tuple(first.chunks[i] for i in result_axes), meta)
    return with_chunks(result, tuple(arrays[first_name].chunks[i] for i in result_axes))


def _check_batch_shapes(arrays: dict[str, da.Array], batch_dims: int) -> None:
    """Compare the lengths that all arrays know. The tasks check the others."""
    unknown_axes = {
        axis
        for array in arrays.values()
        for axis, length in enumerate(array.shape)
        if math.isnan(length)
    }
    shapes = {
        name: tuple(0 if axis in unknown_axes else n for axis, n in enumerate(array.shape))
        for name, array in arrays.items()
    }
    check_batch_dims(batch_dims, **shapes)
