"""nearest: every chunk meets all the keys."""

from __future__ import annotations

from typing import Any

import dask.array as da

from .. import _ops
from .._inputs import require_order
from .._ops import NearestRequest
from .graph import each
from .operands import refuse_raise
from .sharing import share


def nearest(request: NearestRequest, x: Any, keys: Any) -> da.Array:
    refuse_raise(request.missing)
    require_order(x=x, keys=keys)
    elements, shared = share({"x": x, "keys": keys}, axis=None, in_flat_order={"keys"})
    meta = _ops.nearest(request, elements.empty, shared.example)
    return elements.elementwise(each(_ops.nearest, request, elements.array, shared.stage), meta)
