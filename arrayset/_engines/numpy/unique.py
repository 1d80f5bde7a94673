"""Distinct values of an array that has masked entries, or NaNs that are each kept."""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._core import DistinctRequest, Engine, Selection
from ..._inputs import Operand
from ..._keys import either, missing_elements
from ..._plan.grouping import is_small


def is_plain(operand: Operand) -> bool:
    """Whether it is an ordinary array of real numbers or times."""
    return type(operand.array) is np.ndarray and operand.dtype.kind in "biufmM"


def with_missing_aside(
    engine: Engine, operand: Operand, request: DistinctRequest
) -> Selection | None:
    """Group the rest alone, since masked entries and NaNs would cost all others a second word.

    None if nothing is to be set aside, or more than the sorted values is wanted.
    """
    only_values = request.wanted.only_words and not request.by_appearance
    may_have_any = operand.mask is not None or not request.equal_nan
    is_flat_data = is_plain(operand) and operand.row_shape is None
    if not (only_values and may_have_any and is_flat_data) or is_small(operand.size):
        return None
    flat = operand.flattened()
    nans = None if request.equal_nan else missing_elements(NUMPY, flat)
    aside = either(nans, flat.mask)
    if aside is None or not aside.any():
        return None

    rest = engine.compress(flat.array, ~aside)
    found = engine.distinct(flat.with_elements(rest, rest.shape), DistinctRequest(equal_nan=True))
    # After those values come the NaNs that are not masked, and then one masked entry.
    parts = [found.chosen.array]
    if nans is not None:
        parts.append(engine.compress(flat.array, nans if flat.mask is None else nans & ~flat.mask))
    if flat.mask is None or not flat.mask.any():
        values = np.concatenate(parts)
        return Selection(flat.with_elements(values, values.shape))
    values = np.concatenate([*parts, flat.array[flat.mask.argmax(keepdims=True)]])
    mask = np.zeros(len(values), bool)
    mask[-1] = True
    return Selection(flat.with_elements(values, values.shape, mask))
