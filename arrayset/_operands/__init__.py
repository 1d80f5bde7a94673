"""Arguments in, results out: library, device, plain data, masks, rows and `out=`."""

from .call import Call, require_order
from .operand import Operand, check_batch_dims, check_same, checked_axis
from .plain import Reusable, as_records, has_dtype, to_numpy

__all__ = [
    "Call",
    "Operand",
    "Reusable",
    "as_records",
    "check_batch_dims",
    "check_same",
    "checked_axis",
    "has_dtype",
    "require_order",
    "to_numpy",
]
