"""What "equal" means. Every kind of value becomes signed integers before any algorithm runs."""

from .conversion import comparison_dtype, convert
from .encoding import has_costly_keys, nan_mask
from .matching import Matcher
from .ordering import join, least_complex_nan, ordering
from .text import missing_has_no_order

__all__ = [
    "Matcher",
    "comparison_dtype",
    "convert",
    "has_costly_keys",
    "join",
    "least_complex_nan",
    "missing_has_no_order",
    "nan_mask",
    "ordering",
]
