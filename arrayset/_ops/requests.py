"""The base classes of requests. A request holds the options of one call, under their public names.

Each operation's own request stands in that operation's file.
"""

from __future__ import annotations

from dataclasses import FrozenInstanceError, dataclass, replace
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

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

    heeds_equal_nan: ClassVar[bool] = True  # if not, its lookups may differ in that option
    equal_nan_is_given: bool = False  # if not, a lookup's own applies

    @property
    def is_plain(self) -> bool:
        """Whether single values are matched with one set, by whatever method is best."""
        has_single_values = self.axis is None and self.batch_dims == 0
        return has_single_values and self.kind is None and not self.assume_sorted

    def beside_lookup(self, *, equal_nan: bool, axis: int | None) -> Self:
        """Return the request with a lookup's `equal_nan` and `axis`. Raise if they conflict."""
        if self.axis is not None and self.axis != axis:
            raise ValueError(
                f"the lookup was made with axis={axis}, but axis={self.axis} was given"
            )
        if not self.heeds_equal_nan:
            equal_nan = self.equal_nan
        if self.equal_nan_is_given and self.equal_nan != equal_nan:
            raise ValueError(
                f"the lookup was made with equal_nan={equal_nan}, but equal_nan={self.equal_nan} "
                "was given; leave it out, or pass the lookup's .keys"
            )
        if axis == self.axis and equal_nan == self.equal_nan:
            return self
        return replace(self, equal_nan=equal_nan, axis=axis)
