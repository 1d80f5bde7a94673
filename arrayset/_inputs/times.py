"""The objects that stand for typed times in results. Where none can, that is a TypeError."""

from __future__ import annotations

import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from .._dtypes import object_array

LEAST_TICKS = -(2**63)  # NaT to NumPy and pandas, and a time like any other to Arrow


def as_numpy_times(values: np.ndarray) -> np.ndarray:
    """Return the times as they are, unless NumPy would take one for NaT."""
    if np.isnat(values).any():
        raise TypeError(
            "a column holds the least int64 as a time, which a result would show as NaT; "
            "cast it to integers, or ask for positions"
        )
    return values


def as_timestamps(values: np.ndarray, zone: Any = None) -> np.ndarray:
    """Return times as pandas' objects, which alone have both a zone and nanoseconds."""
    import pandas as pd

    if zone is None:
        return np.asarray(pd.Index(values), object)
    index = pd.Index(as_numpy_times(values))
    if isinstance(zone, str):
        zone = _time_zone(zone)
    try:
        return np.asarray(index.tz_localize("UTC").tz_convert(zone), object)
    except (OverflowError, ValueError, NotImplementedError):
        raise _beyond_python_error() from None


def as_periods(ordinals: np.ndarray, dtype: Any) -> np.ndarray:
    import pandas as pd

    return np.asarray(pd.arrays.PeriodArray(ordinals, dtype=dtype), object)


def as_aware(values: np.ndarray, zone: str) -> np.ndarray:
    """Return instants, which are counted in UTC, as objects in the zone that Arrow names."""
    local = _time_zone(zone)
    has_nanoseconds = values.dtype == "M8[ns]" and (values.view(np.int64) % 1000).any()
    if has_nanoseconds:
        return as_timestamps(values, local)
    years = as_numpy_times(values).astype("M8[Y]").view(np.int64) + 1970
    if ((years < datetime.MINYEAR) | (years > datetime.MAXYEAR)).any():
        raise _beyond_python_error()
    times = values.astype("M8[us]").tolist()
    try:
        return object_array(time.replace(tzinfo=datetime.UTC).astimezone(local) for time in times)
    except OverflowError:  # the zone has moved it over the edge
        raise _beyond_python_error() from None


def _beyond_python_error() -> TypeError:
    return TypeError(
        "a column holds times whose year in their zone is not from 1 to 9999, which no Python "
        "time can show; cast it to naive times or integers"
    )


def _time_zone(name: str) -> datetime.tzinfo | None:
    """Return the zone of an offset such as "+01:00", or of a name in the IANA database."""
    if name.startswith(("+", "-")):
        return datetime.datetime.strptime(name, "%z").tzinfo
    return datetime.UTC if name == "UTC" else ZoneInfo(name)


def as_dates(values: np.ndarray) -> np.ndarray:
    return python_where_possible(as_numpy_times(values).astype("M8[D]"))


def python_where_possible(times: np.ndarray) -> np.ndarray:
    """Return Python's times, but NumPy's where the cast gives an integer."""
    result = times.astype(object)
    beyond = np.fromiter((type(time) is int for time in result.tolist()), bool, len(times))
    result[beyond] = object_array(times[beyond])
    return result


def as_times_of_day(values: np.ndarray) -> np.ndarray:
    """Return durations since midnight as `datetime.time`."""
    microseconds = values.astype("m8[us]")
    if (microseconds != values).any():
        raise TypeError(
            "a column holds times of day with nanoseconds, which no Python time can; "
            "cast it to integers or durations"
        )
    midnight = datetime.datetime.min
    return object_array((midnight + duration).time() for duration in microseconds.tolist())
