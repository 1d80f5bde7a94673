"""Marks a function as one that torch.export may run without reading its code.

A strict export takes no `nonstrict_trace`, only a function that was marked beforehand. The tracer
carries out imports for real, so importing this module is how the mark is set.
"""

from typing import Any

import torch

from .tracing import call_by_name


# It cannot be `call_by_name` itself, since `nonstrict_trace` refuses a function with this mark.
def _call(function: str, request_class: str, options: dict[str, Any], operands: list[Any]) -> Any:
    return call_by_name(function, request_class, options, operands)


call = torch.compiler.allow_in_graph(_call)
