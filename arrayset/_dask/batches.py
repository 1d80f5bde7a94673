"""batch_dims: each chunk holds whole batches, and is answered by itself."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da

from .._dtypes import Array
from .._inputs import check_batch_dims, checked_axis
from .graph import Stage, as_array, each
from .operands import dask_arrays, whole_along, with_chunks


def per_batch(
    eager: Callable[..., Array],
    axis: int | None,
    batch_dims: int,
    elementwise: bool = True,
    **operands: Any,
) -> da.Array:
    """A result for each element of the first operand, or else for each batch."""
    arrays = dict(zip(operands, dask_arrays(axis, **operands), strict=True))
    # A size that is unknown on either side is checked by the tasks.
    unknown = {i for a in arrays.values() for i, n in enumerate(a.shape) if math.isnan(n)}
    shapes = {
        name: tuple(0 if i in unknown else n for i, n in enumerate(a.shape))
        for name, a in arrays.items()
    }
    check_batch_dims(batch_dims, **shapes)
    (name, original), *_ = arrays.items()
    first, *others = (whole_along(n, a, range(batch_dims, a.ndim)) for n, a in arrays.items())
    others = [with_chunks(other, first.chunks[:batch_dims]) for other in others]
    if any(other.numblocks[:batch_dims] != first.numblocks[:batch_dims] for other in others):
        raise ValueError("the batches' chunks cannot be aligned; call compute_chunk_sizes() first")
    kept = list(range(first.ndim if elementwise and axis is None else batch_dims))
    if axis is not None:
        row_axis = checked_axis(name, axis, first.ndim, batch_dims)
        kept += [row_axis] if elementwise else []
    task = partial(eager, axis=axis, batch_dims=batch_dims)
    answers: Stage = each(task, first, *others)
    meta = task(*(array._meta for array in (first, *others)))
    result = as_array(answers, tuple(first.chunks[i] for i in kept), meta)
    return with_chunks(result, tuple(original.chunks[i] for i in kept))
