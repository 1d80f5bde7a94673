"""The objects that stand for typed times in results."""

from __future__ import annotations

import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from .packed import objects


def as_timestamps(values: np.ndarray, zone: Any = None) -> np.ndarray:
    """pandas' objects, which are the only ones with both a zone and nanoseconds."""
    import pandas as pd

    index = pd.Index(values)
    return np.asarray(index if zone is None else index.tz_localize("UTC").tz_convert(zone), object)


def as_aware(values: np.ndarray, zone: str) -> np.ndarray:
    """Instants in the zone that Arrow names: an offset, or one of the IANA database."""
    if zone[0] in "+-":
        local = datetime.datetime.strptime(zone, "%z").tzinfo
    else:
        local = datetime.UTC if zone == "UTC" else ZoneInfo(zone)
    if values.dtype == "M8[ns]" and (values.view(np.int64) % 1000).any():
        return as_timestamps(values, local)
    years = values.astype("M8[Y]").view(np.int64) + 1970
    if ((years < datetime.MINYEAR) | (years > datetime.MAXYEAR)).any():
        raise TypeError(
            "a column holds times with a zone outside the years 1 to 9999, which no Python time "
            "can; cast it to naive times or integers"
        )
    times = values.astype("M8[us]").tolist()
    return objects(time.replace(tzinfo=datetime.UTC).astimezone(local) for time in times)


def as_dates(values: np.ndarray) -> np.ndarray:
    return values.astype("M8[D]").astype(object)


def as_times_of_day(values: np.ndarray) -> np.ndarray:
    """Durations since midnight as `datetime.time`."""
    micro = values.astype("m8[us]")
    if (micro != values).any():
        raise TypeError(
            "it holds times of day with nanoseconds, which no Python time can; "
            "cast it to integers or durations"
        )
    return objects((datetime.datetime.min + since).time() for since in micro.tolist())
