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
    return (
        isinstance(value, datetime.datetime)
        and value.tzinfo is not None
        and value.utcoffset() is not None
    )


def as_time(value: Any, aware: bool = False) -> Any:
    """The NumPy scalar for a naive time or a duration, or else for an aware time in UTC."""
    if is_aware(value) != aware:  # they are never equal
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
    # Microseconds overflow long before timedelta does.
    whole = value.days * 86_400 + value.seconds
    return np.timedelta64(value) if value.microseconds else np.timedelta64(whole, "s")


def as_moment(value: Any) -> Any:
    """The `Moment` of a time or duration; any other value as it is."""
    aware = is_aware(value)
    time = as_time(value, aware)
    if time is None or (count := attoseconds(time)) is None:
        return value
    return Moment("aware" if aware else "naive" if time.dtype.kind == "M" else "duration", count)
