"""What "equal" means. Every kind of value becomes signed integers before any algorithm runs."""

from .conversion import convert
from .encoding import encoder, has_costly_keys, has_exact_equality, nan_mask
from .matching import Matcher, ValueMatcher, matcher, meeting_dtype
from .meaning import either, gaps, gaps_of
from .nullable import is_packed
from .numpy_text import missing_has_no_order
from .ordering import least_complex_nan, ordering
from .parts import join

__all__ = [
    "Matcher",
    "ValueMatcher",
    "convert",
    "either",
    "encoder",
    "gaps",
    "gaps_of",
    "has_costly_keys",
    "has_exact_equality",
    "is_packed",
    "join",
    "least_complex_nan",
    "matcher",
    "meeting_dtype",
    "missing_has_no_order",
    "nan_mask",
    "ordering",
]
