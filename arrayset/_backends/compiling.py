"""Marks a function as one whose operations torch.compile records, without reading its code.

The tracer cannot follow the public `nonstrict_trace`, but it carries out imports for real. So
importing this module is how the mark is set.
"""

from typing import Any

import torch

from .tracing import call_by_name

_is_public = hasattr(torch.compiler, "nonstrict_trace")  # from torch 2.14
_home: Any = torch.compiler if _is_public else torch._dynamo
call = _home.nonstrict_trace(call_by_name)
