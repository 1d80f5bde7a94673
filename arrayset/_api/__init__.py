"""The public signatures, types and docstrings. Each function hands its call to `dispatch`."""
