"""The objects that stand for typed times in results."""

from __future__ import annotations

import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from .packed import objects


def as_timestamps(values: np.ndarray, zone: Any = None) -> np.ndarray:
    """Return times as pandas' objects, which alone have both a zone and nanoseconds."""
    import pandas as pd

    index = pd.Index(values)
    if zone is not None:
        index = index.tz_localize("UTC").tz_convert(zone)
    return np.asarray(index, object)


def as_aware(values: np.ndarray, zone: str) -> np.ndarray:
    """Return instants, which are counted in UTC, as objects in the zone that Arrow names."""
    local = _time_zone(zone)
    has_nanoseconds = values.dtype == "M8[ns]" and (values.view(np.int64) % 1000).any()
    if has_nanoseconds:
        return as_timestamps(values, local)
    years = values.astype("M8[Y]").view(np.int64) + 1970
    if ((years < datetime.MINYEAR) | (years > datetime.MAXYEAR)).any():
        raise TypeError(
            "a column holds times with a zone outside the years 1 to 9999, which no Python time "
            "can; cast it to naive times or integers"
        )
    times = values.astype("M8[us]").tolist()
    return objects(time.replace(tzinfo=datetime.UTC).astimezone(local) for time in times)


def _time_zone(name: str) -> datetime.tzinfo | None:
    """Return the zone of an offset such as "+01:00", or of a name in the IANA database."""
    if name.startswith(("+", "-")):
        return datetime.datetime.strptime(name, "%z").tzinfo
    return datetime.UTC if name == "UTC" else ZoneInfo(name)


def as_dates(values: np.ndarray) -> np.ndarray:
    return values.astype("M8[D]").astype(object)


def as_times_of_day(values: np.ndarray) -> np.ndarray:
    """Return durations since midnight as `datetime.time`."""
    microseconds = values.astype("m8[us]")
    if (microseconds != values).any():
        raise TypeError(
            "it holds times of day with nanoseconds, which no Python time can; "
            "cast it to integers or durations"
        )
    midnight = datetime.datetime.min
    return objects((midnight + duration).time() for duration in microseconds.tolist())
