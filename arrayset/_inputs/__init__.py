"""Arguments in, results out: library, device, containers, nulls, masks, rows and `out=`."""

from .call import Call, require_order
from .composite import Columns, arrays_in, columns
from .composite import split as split_columns
from .containers import has_dtype, traits_in
from .copies import own_copy, to_numpy
from .frames import is_frame
from .marked import Marked, marked
from .operand import NO_TRAITS, Operand, Traits, check_batch_dims, check_same, checked_axis
from .packed import Coded, Nullable, Packed, Text
from .reading import CachedArgument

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
    "check_same",
    "checked_axis",
    "columns",
    "has_dtype",
    "is_frame",
    "marked",
    "own_copy",
    "require_order",
    "split_columns",
    "to_numpy",
    "traits_in",
]
