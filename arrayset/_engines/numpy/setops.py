"""The symmetric difference of values whose keys are costly to make, with each key made once."""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._core import DistinctRequest, Engine, Fields
from ..._inputs import PLAIN, Operand
from ..._keys import missing_elements
from ..._plan.grouping import groups_both_sides


def unshared_values(engine: Engine, first: Operand, second: Operand) -> Operand | None:
    """Group both flat operands together. None unless that costs less than two matches before it."""
    if not groups_both_sides(first.size + second.size, first.dtype.kind):
        return None
    for side in (first, second):
        is_plain = type(side.array) is np.ndarray and side.mask is None and side.context is PLAIN
        if not is_plain or side.dtype != first.dtype or np.any(missing_elements(NUMPY, side)):
            return None
    values = np.concatenate([first.array, second.array])
    request = DistinctRequest(equal_nan=True, wanted=Fields(first=True, inverse=True))
    groups = engine.distinct(first.with_elements(values, values.shape), request)
    is_in_first = groups.first < first.size
    is_in_second = np.zeros(groups.chosen.size, bool)
    is_in_second[groups.inverse[first.size :]] = True
    return groups.chosen.taken(NUMPY.nonzero(is_in_first != is_in_second))
