"""Objects that are times, as NumPy's times and as exact counts."""

from __future__ import annotations

import datetime
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .times import attoseconds


@dataclass(frozen=True, order=True, slots=True)
class Moment:
    """A time or duration, whatever its type, unit and zone."""

    kind: Literal["naive", "aware", "duration"]
    attoseconds: int


def is_aware(value: Any) -> bool:
    """Whether the value is a datetime with a zone."""
    return (
        isinstance(value, datetime.datetime)
        and value.tzinfo is not None
        and value.utcoffset() is not None
    )


def as_time(value: Any, aware: bool = False) -> Any:
    """Return a naive time or a duration as a NumPy scalar, and None for anything else.

    With `aware`, do so for a time with a zone instead, which is given in UTC.
    """
    if is_aware(value) != aware:  # a naive time never equals an aware one
        return None
    if isinstance(value, (np.datetime64, np.timedelta64)):
        return value
    if not isinstance(value, (datetime.date, datetime.timedelta)):
        return None
    if hasattr(value, "asm8"):  # pandas keeps its nanoseconds there
        return value.asm8
    if isinstance(value, datetime.datetime):
        local = np.datetime64(value.replace(tzinfo=None) if value.tzinfo else value)
        return local - np.timedelta64(value.utcoffset()) if aware else local
    if isinstance(value, datetime.date):
        return np.datetime64(value)
    if value.microseconds:
        return np.timedelta64(value)
    # NumPy would count microseconds, which overflow long before timedelta does.
    return np.timedelta64(value.days * 86_400 + value.seconds, "s")


def as_moment(value: Any) -> Any:
    """Return the `Moment` of a time or duration, and any other value as it is."""
    aware = is_aware(value)
    time = as_time(value, aware=aware)
    count = None if time is None else attoseconds(time)
    if count is None:
        return value
    if aware:
        return Moment("aware", count)
    return Moment("naive" if time.dtype.kind == "M" else "duration", count)
