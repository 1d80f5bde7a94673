"""Small operations on pieces of a chunked array, in whatever library they are.

A piece has its elements along axis 0; with `axis=0` they are rows, with None they are values.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from array_api_compat import array_namespace
from numpy.lib.recfunctions import require_fields

from .._core.rows import fold
from .._dtypes import OBJECT, Array
from .._engines import engine_for
from .._inputs import NULLABLE, Call, marked_like, type_in
from .._inputs.masked_parts import zeroed
from .._keys import both, convert, missing_elements
from .._keys.meaning import as_read


def concat(pieces: Sequence[Array], empty: Array = None) -> Array:
    """Join pieces; `empty` is the result if there are none."""
    if len(pieces) <= 1:
        return pieces[0] if pieces else empty
    if any(isinstance(piece, np.ma.MaskedArray) for piece in pieces):
        return np.ma.concatenate(pieces)
    call = Call({str(number): piece for number, piece in enumerate(pieces)})
    b = call.b
    joined = b.xp.concat([b.receive(operand.array, operand.backend) for operand in call.operands])
    return marked_like(call.result(joined), *pieces)


def take(piece: Array, positions: Array) -> Array:
    """Return the elements at integer positions, which may be a NumPy array beside any piece."""
    call = Call({"piece": piece, "positions": positions})
    if call.masked:
        return piece[positions]
    b = call.b
    values, places = (b.receive(operand.array, operand.backend) for operand in call.operands)
    return marked_like(call.result(b.take(values, b.cast(places, b.index))), piece)


def flatten(chunk: Array, axis: int | None) -> Array:
    """Turn a chunk into a piece. A chunk of rows is one already."""
    if axis is not None or chunk.ndim == 1:
        return chunk
    if isinstance(chunk, np.ndarray):
        return chunk.reshape(-1)
    return array_namespace(chunk).reshape(chunk, (-1,))


def no_values(like: Array) -> Array:
    """Return an empty piece of values, with the library, dtype and type of `like`."""
    return flatten(like, axis=None)[:0]


def no_indices(like: Array) -> Array:
    """Return an empty array of positions, in the library and on the device of `like`."""
    call = Call({"like": like})
    return call.indices(call.b.arange(0))


def unmasked(answers: Array) -> Array:
    """Return all answers, also those that lie under a mask."""
    return np.ma.getdata(answers) if np.ma.isMA(answers) else answers


def masked_elements(chunk: np.ma.MaskedArray, axis: int | None) -> Array:
    """Return a flag for each value or row: whether any of it is masked."""
    (operand,) = Call({"chunk": chunk}, axis).operands
    return np.zeros(operand.shape, bool) if operand.mask is None else operand.mask


def finds_nulls(objects: Array, column: Array) -> bool:
    """Whether None would find a column's nulls, though its dtype has no value for None."""
    if not type_in(column).nullable or type_in(objects).nullable:
        return False
    return bool(objects.dtype == OBJECT and column.dtype != OBJECT)


def narrow(
    piece: Array, like: Array, axis: int | None, *, equal_nan: bool = True
) -> tuple[Array, Array]:
    """Return the elements that can match in the dtype of `like`, in it, and their positions.

    Where `finds_nulls`, None becomes that dtype's NaN or NaT. Without `equal_nan`, it alone does.
    """
    call = Call({"piece": piece}, axis)
    b = call.b
    (operand,) = call.operands
    (model,) = Call({"like": like}).operands
    dtype = model.dtype
    cell_mask = operand.cell_mask
    keep = None
    if cell_mask is not None:  # a row or record with a masked part can match
        operand = zeroed(operand, [operand, model])
    elif operand.mask is not None:
        keep = ~operand.mask
    values = operand.array
    if operand.dtype.kind == "O" and dtype.kind != "O":
        context = operand.type
        if finds_nulls(piece, like):
            context = context.beside(NULLABLE)
            nans = None if equal_nan else missing_elements(b, operand)
            keep = both(keep, None if nans is None else ~nans)
        values = as_read(values, context)
    values, exact = convert(b, values, operand.dtype, dtype)
    if exact is not None and axis is not None:
        exact = b.xp.all(exact, axis=-1)
    keep = both(exact, keep)
    positions = b.arange(operand.size) if keep is None else b.nonzero(keep)
    values = b.reshape(b.take(values, positions), (positions.shape[0], *piece.shape[1:]))
    if cell_mask is not None:
        mask = _mask_for(values, cell_mask[positions].reshape(values.shape))
        return np.ma.MaskedArray(values, mask), call.indices(positions)
    return marked_like(call.result(values), piece), call.indices(positions)


def _mask_for(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return a mask of records in the form that they need since they were converted."""
    if mask.dtype.names is None:
        return mask
    if values.dtype.names is None:
        return mask != np.zeros((), mask.dtype)
    return require_fields(mask, np.ma.make_mask_descr(values.dtype).descr)


def has_parts(array: Array, axis: int | None) -> bool:
    """Whether the elements are rows or records, whose answers count though a part is masked."""
    return bool(getattr(array.dtype, "names", None)) or (axis is not None and array.ndim > 1)


def cut_points(ordered: Array, splitters: Array, axis: int | None) -> list[int]:
    """Return how many of the sorted elements come before each splitter."""
    count = ordered.shape[0]
    if not (count and splitters.shape[0]):
        return [0] * int(splitters.shape[0])
    call = Call({"both": concat([ordered, splitters])}, axis)
    call.flag_masked_parts()
    b = call.b
    engine = engine_for(b)
    words = engine.ordering(call.operands[0], equal_nan=True).stream.read().words
    words = fold(engine, words, may_read=b.scatters)
    points = b.searchsorted(words[:count], words[count:])
    return [int(points[i]) for i in range(points.shape[0])]


def sum_by_group(weights: Array, codes: Array, sizes: Array) -> Array:
    """Add up the weights of each code, given how often each code occurs."""
    xp = array_namespace(weights)
    running = xp.cumulative_sum(take(weights, xp.argsort(codes)), include_initial=True)
    totals = take(running, xp.cumulative_sum(sizes, include_initial=True))
    return totals[1:] - totals[:-1] if sizes.shape[0] else sizes
