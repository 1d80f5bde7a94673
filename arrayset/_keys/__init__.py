"""What "equal" means. Every kind of value becomes signed integers before any algorithm runs.

Those integers are called words, and a value's key is its words with a flag for whether it can
match at all. There are two ways in: `matching.py` makes keys for comparing two operands, and
`ordering.py` for sorting or grouping one. Both rest on `conversion.py`, which changes the dtype
without changing a value, and on `encoding.py`, which turns values of one dtype into words.
"""

from .columns import is_packed
from .conversion import convert
from .encoding import encode_reals, encoder, nan_mask
from .masks import both, either
from .matching import KeyEncoder, ValueEncoder, common_key_type, key_encoder
from .meaning import missing_elements, missing_mask
from .numpy_text import missing_has_no_order
from .ordering import Ordering, least_complex_nan, ordering
from .parts import join_words
from .stream import Coding, Keys, Stream

__all__ = [
    "Coding",
    "KeyEncoder",
    "Keys",
    "Ordering",
    "Stream",
    "ValueEncoder",
    "both",
    "common_key_type",
    "convert",
    "either",
    "encode_reals",
    "encoder",
    "is_packed",
    "join_words",
    "key_encoder",
    "least_complex_nan",
    "missing_elements",
    "missing_has_no_order",
    "missing_mask",
    "nan_mask",
    "ordering",
]
