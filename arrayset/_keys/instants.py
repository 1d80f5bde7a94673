"""Objects that are times, as NumPy's times and as exact counts."""

from __future__ import annotations

import datetime
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .times import attoseconds

MomentKind = Literal["naive", "aware", "duration", "clock"]
TIME_TYPES = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)
_MICROSECOND = datetime.timedelta(microseconds=1)
_ATTOSECONDS_IN_MICROSECOND = 10**12
_EPOCH = datetime.datetime(1970, 1, 1)


@dataclass(frozen=True, order=True, slots=True)
class Moment:
    """A time, a duration or a time of day, whatever its type, unit and zone."""

    kind: MomentKind
    attoseconds: int


def is_aware(value: Any) -> bool:
    """Whether the value is a datetime with a zone."""
    if not isinstance(value, datetime.datetime) or value.tzinfo is None:
        return False
    # pandas cannot give the offset of a time beyond Python's years.
    return hasattr(value, "asm8") or value.utcoffset() is not None


def as_time(value: Any, aware: bool = False) -> Any:
    """Return a naive time or a duration as a NumPy scalar, or None if no such scalar equals it.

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
    return _as_duration(value)


def _as_duration(value: datetime.timedelta) -> Any:
    """NumPy would count microseconds, which overflow long before timedelta does."""
    microseconds = value // _MICROSECOND
    if not value.microseconds:
        return np.timedelta64(microseconds // 10**6, "s")
    if abs(microseconds) < 2**63:
        return np.timedelta64(microseconds, "us")
    return None if microseconds % 1000 else np.timedelta64(microseconds // 1000, "ms")


def as_moment(value: Any) -> Any:
    """Return the `Moment` of a time or duration, and any other value as it is."""
    if type(value) is datetime.datetime:
        offset = value.utcoffset()
        since_epoch = value.replace(tzinfo=None) - _EPOCH
        if offset is None:
            return _moment_of("naive", since_epoch)
        return _moment_of("aware", since_epoch - offset)
    if isinstance(value, datetime.timedelta) and not hasattr(value, "asm8"):
        return _moment_of("duration", value)
    if isinstance(value, datetime.time) and value.utcoffset() is None:
        return _moment_of("clock", datetime.datetime.combine(_EPOCH, value, None) - _EPOCH)
    aware = is_aware(value)
    time = as_time(value, aware=aware)
    count = None if time is None else attoseconds(time)
    if count is None:
        return value
    if aware:
        return Moment("aware", count)
    return Moment("naive" if time.dtype.kind == "M" else "duration", count)


def _moment_of(kind: MomentKind, length: datetime.timedelta) -> Moment:
    return Moment(kind, length // _MICROSECOND * _ATTOSECONDS_IN_MICROSECOND)
