"""Turns the arguments of a call into operands, and its results back into the caller's arrays.

`Call` is the way in. It hands its arguments to `arguments`, which reads each one through
`reading`: a container that has a dtype through `typed`, and Python's own data through
`python_data`. Each argument becomes an `Operand`.
"""

from .cached import CachedArgument
from .call import Call, require_order
from .column import Column, LogicalType, as_given_to_numpy, type_of, with_nulls
from .composite import Columns, arrays_in, columns, split_columns
from .containers import has_dtype, traits_in
from .copies import own_copy, to_numpy
from .frames import is_frame, refuse_cells
from .marked import Marked, marked
from .nested import Fields, Lists
from .operand import NO_TRAITS, Operand, Traits, check_batch_dims, check_same_shapes, checked_axis
from .packed import Coded, Packed
from .series import traits_of_column
from .text import BYTES, Text

__all__ = [
    "BYTES",
    "NO_TRAITS",
    "CachedArgument",
    "Call",
    "Coded",
    "Column",
    "Columns",
    "Fields",
    "Lists",
    "LogicalType",
    "Marked",
    "Operand",
    "Packed",
    "Text",
    "Traits",
    "arrays_in",
    "as_given_to_numpy",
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
    "traits_of_column",
    "type_of",
    "with_nulls",
]
