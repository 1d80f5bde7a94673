"""isin, index_of and explain."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._core import Match, Question
from .._core.small_calls import SmallMatch
from .._dtypes import Array
from .._engines import engine_for, host_engine
from .._inputs import Call, require_order
from .._plan import Plan
from .absences import checked_missing, refuse_absent
from .lookup import FixedStore, read_pair
from .matching import plan_match
from .requests import PairRequest, request_class
from .small_queries import small_query


@request_class
class IsinRequest(PairRequest):
    invert: bool = False
    out: Array = None

    @property
    def is_default(self) -> bool:
        """Whether every option but `invert` has its default, as a small call needs."""
        return self.is_plain and self.out is None and not self.equal_nan


@request_class
class IndexOfRequest(PairRequest):
    missing: int | str = -1


class _FullMatch(NamedTuple):
    """A planned `isin` that is no small call."""

    call: Call
    match: Match
    direct_out: Array  # what blocks can be written straight into, if anything


def isin(request: IsinRequest, element: Any, test_elements: Any) -> Array:
    planned = _plan_isin(request, element, test_elements)
    if not isinstance(planned, _FullMatch):
        return planned.run(invert=request.invert)
    call = planned.call
    return call.deliver(planned.match.run(planned.direct_out), call.operands[0], request.out)


def explain(request: IsinRequest, element: Any, test_elements: Any) -> Plan:
    planned = _plan_isin(request, element, test_elements)
    if not isinstance(planned, _FullMatch):
        return host_engine().with_engine_name(planned.plan)
    return engine_for(planned.call.b).with_engine_name(planned.match.plan)


def _plan_isin(request: IsinRequest, element: Any, test_elements: Any) -> SmallMatch | _FullMatch:
    """Do all of `isin` but run the match, so that `explain` cannot differ from it."""
    is_store = isinstance(test_elements, FixedStore)
    if request.is_default:
        given = test_elements.members if is_store else test_elements
        small = host_engine().small_match(element, given, may_index=not is_store)
        if small is None and is_store:
            small = small_query(request, element, test_elements, positions=False)
        if small is not None:
            return small
    require_order(element=element)
    members_name = "keys" if is_store else "test_elements"  # as `Lookup` calls them
    call, prepared = read_pair({"element": element, members_name: test_elements}, request)
    elements, members = call.operands
    direct_out = call.check_out(request.out, elements.shape)
    question = Question(invert=bool(request.invert))
    match = plan_match(call.b, elements, members, question, request, prepared)
    return _FullMatch(call, match, direct_out)


def index_of(request: IndexOfRequest, element: Any, keys: Any) -> Array:
    has_default_missing = type(request.missing) is int and request.missing == -1
    if isinstance(keys, FixedStore) and request.is_plain and has_default_missing:
        small = small_query(request, element, keys, positions=True)
        if small is not None:
            return small.find().astype(np.int64, copy=False)
    require_order(request.batch_dims, element=element, keys=keys)
    call, prepared = read_pair({"element": element, "keys": keys}, request)
    elements, members = call.operands
    question = Question(positions=True, missing=checked_missing(call, request.missing))
    positions = plan_match(call.b, elements, members, question, request, prepared).run()
    if isinstance(request.missing, str):
        refuse_absent(call, positions, fault="are not in keys", remedy="an integer as missing=")
    return call.remask(call.indices(positions), elements)
