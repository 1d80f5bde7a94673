"""nearest: every chunk meets all the keys."""

from __future__ import annotations

from functools import partial
from typing import Any

import dask.array as da

from .. import _ops
from .._dtypes import Array
from .._inputs import require_order
from .graph import each
from .membership import refuse_raise, share


def nearest(x: Any, members: Any, *, missing: int | str = -1, **options: Any) -> da.Array:
    refuse_raise(missing)
    require_order(x=x, keys=members)
    eager: partial[Array] = partial(_ops.nearest, missing=missing, **options)
    own, shared = share({"x": x, "keys": members}, None)
    meta = eager(own.empty, shared.example)
    return own.elementwise(each(eager, own.array, shared.stage), meta)
