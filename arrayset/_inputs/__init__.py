"""Turns the arguments of a call into operands, and its results back into the caller's arrays.

`Call` is the way in. It hands its arguments to `arguments`, which reads each one through
`reading`: a container that has a dtype through `typed`, and Python's own data through
`python_data`. Each argument becomes an `Operand`.
"""

from .cached import CachedArgument
from .call import Call, require_order
from .coded import Coded
from .column import Column, as_given_to_numpy, type_of, type_of_column, with_nulls
from .composite import Columns, arrays_in, columns, split_columns
from .containers import has_dtype
from .copies import own_copy, to_numpy
from .frames import is_frame, refuse_cells
from .logical_type import NULLABLE, PLAIN, LogicalType, common_type
from .marked import Marked, marked, marked_like, type_in
from .nested import Fields, Lists
from .operand import Operand, check_batch_dims, check_same_shapes, checked_axis
from .packed import Packed
from .text import BYTES, Text

__all__ = [
    "BYTES",
    "NULLABLE",
    "PLAIN",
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
    "arrays_in",
    "as_given_to_numpy",
    "check_batch_dims",
    "check_same_shapes",
    "checked_axis",
    "columns",
    "common_type",
    "has_dtype",
    "is_frame",
    "marked",
    "marked_like",
    "own_copy",
    "refuse_cells",
    "require_order",
    "split_columns",
    "to_numpy",
    "type_in",
    "type_of",
    "type_of_column",
    "with_nulls",
]
