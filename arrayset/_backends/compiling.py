"""Marks a function as one whose operations torch.compile records, without reading its code.

The tracer cannot follow the marking, but it carries out imports for real. So importing this module
is how the mark is set.
"""

import torch

from .tracing import call_by_name

CAN_RECORD = torch.__version__ >= (2, 7)  # before that, a call breaks the graph
call = torch.compiler.allow_in_graph(call_by_name)
