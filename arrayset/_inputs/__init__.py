"""Turns the arguments of a call into operands, and its results back into the caller's arrays.

`Call` is the way in. It hands its arguments to `arguments`, which reads each one through
`reading`: a container that has a dtype through `typed`, and Python's own data through
`python_data`. Each argument becomes an `Operand`.
"""

from .cached import CachedArgument
from .call import Call, require_order
from .composite import Columns, arrays_in, columns, split_columns
from .containers import has_dtype, traits_in
from .copies import own_copy, to_numpy
from .frames import is_frame, refuse_cells
from .marked import Marked, marked
from .operand import NO_TRAITS, Operand, Traits, check_batch_dims, check_same_shapes, checked_axis
from .packed import Coded, Nullable, Packed, Text

__all__ = [
    "NO_TRAITS",
    "CachedArgument",
    "Call",
    "Coded",
    "Columns",
    "Marked",
    "Nullable",
    "Operand",
    "Packed",
    "Text",
    "Traits",
    "arrays_in",
    "check_batch_dims",
    "check_same_shapes",
    "checked_axis",
    "columns",
    "has_dtype",
    "is_frame",
    "marked",
    "own_copy",
    "refuse_cells",
    "require_order",
    "split_columns",
    "to_numpy",
    "traits_in",
]
