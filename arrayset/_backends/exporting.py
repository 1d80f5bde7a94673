"""Marks `call_by_name` as a function that torch.export may run without reading its code.

A strict export takes no `nonstrict_trace`, only a function that was marked beforehand. The tracer
carries out imports for real, so importing this module is how the mark is set.
"""

import torch

from .tracing import call_by_name

call = torch.compiler.allow_in_graph(call_by_name)
