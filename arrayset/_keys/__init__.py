"""What "equal" means. Every kind of value becomes signed integers before any algorithm runs."""

from .conversion import comparison_dtype, convert
from .encoding import nan_mask
from .matching import Matcher
from .ordering import join, least_complex_nan, ordering
from .text import missing_has_no_order

__all__ = [
    "Matcher",
    "comparison_dtype",
    "convert",
    "join",
    "least_complex_nan",
    "missing_has_no_order",
    "nan_mask",
    "ordering",
]
