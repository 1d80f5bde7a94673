"""What "equal" means. Every kind of value becomes signed integers before any algorithm runs."""

from .conversion import convert
from .encoding import encoder, has_costly_keys, has_exact_equality, nan_mask
from .matching import KeyEncoder, ValueEncoder, common_key_type, key_encoder
from .meaning import either, gaps, missing_elements
from .nullable import is_packed
from .numpy_text import missing_has_no_order
from .ordering import least_complex_nan, ordering
from .parts import join

__all__ = [
    "KeyEncoder",
    "ValueEncoder",
    "common_key_type",
    "convert",
    "either",
    "encoder",
    "gaps",
    "has_costly_keys",
    "has_exact_equality",
    "is_packed",
    "join",
    "key_encoder",
    "least_complex_nan",
    "missing_elements",
    "missing_has_no_order",
    "nan_mask",
    "ordering",
]
