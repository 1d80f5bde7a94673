"""The base classes of requests. A request holds the options of one call, under their public names.

Each operation's own request stands in that operation's file.
"""

from __future__ import annotations

from dataclasses import FrozenInstanceError, dataclass, replace
from typing import Any, Self, TypeVar, dataclass_transform

from .._core import MatchRequest

C = TypeVar("C", bound=type)


@dataclass_transform(frozen_default=True, kw_only_default=True)
def request_class(cls: C) -> C:
    """Make a class a frozen dataclass whose fields are given by keyword.

    Paddle's `to_static` copies a dataclass by assigning to the fields of a blank instance. So a
    field takes one assignment, which for any other instance was that of `__init__`.
    """
    dataclass(frozen=True, kw_only=True)(cls)
    setattr(cls, "__setattr__", _assign_once)  # noqa: B010
    return cls


def _assign_once(request: Any, name: str, value: Any) -> None:
    if name in vars(request):
        raise FrozenInstanceError(f"cannot assign to field {name!r}")
    object.__setattr__(request, name, value)


@request_class
class Request:
    axis: int | None = None  # if given, each slice along it is one element


NO_OPTIONS = Request()


@request_class
class PairRequest(Request, MatchRequest):
    """The options of an operation that matches one operand with another, which may be a lookup."""

    def beside_lookup(self, *, equal_nan: bool, axis: int | None) -> Self:
        """Return the request with a lookup's `equal_nan` and `axis`. Raise if they conflict.

        An option that has its default never conflicts, since the caller may have left it out.
        """
        if self.axis is not None and self.axis != axis:
            raise ValueError(
                f"the lookup was made with axis={axis}, but axis={self.axis} was given"
            )
        if self.equal_nan and not equal_nan:
            raise ValueError(
                "the lookup was made with equal_nan=False, but equal_nan=True was given; "
                "leave it out, or pass the lookup's .keys"
            )
        if axis == self.axis and equal_nan == self.equal_nan:
            return self
        return replace(self, equal_nan=equal_nan, axis=axis)
