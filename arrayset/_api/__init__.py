"""The public signatures, types and docstrings.

Each function puts its options into a request, and hands that and its operands to `dispatch`.
Making a request takes a microsecond, so the quickest functions share one for their defaults.
"""
