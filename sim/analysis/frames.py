"""Rows as pandas frames. A frame of things that happened has `t`, in true seconds, and `time`, in the person's zone."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

from uberbot.sim.extra import needing_extra
from uberbot.sim.scenario import Scenario

with needing_extra():
    import pandas as pd


def of_tables(tables: Sequence[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(tables)


def of_values(kind: type[Any], values: Iterable[object]) -> pd.DataFrame:
    """It has the dataclass's columns even when it has no rows."""
    names = [field.name for field in fields(kind)]
    return pd.DataFrame(map(attrgetter(*names), values), columns=names)


def timed(frame: pd.DataFrame, scenario: Scenario, column: str = "t") -> pd.DataFrame:
    instants = pd.to_datetime(
        ((frame[column].astype(float) + scenario.start_s) * 1e6).round().astype("int64"), unit="us", utc=True
    )
    frame.insert(0, "time", instants.dt.tz_convert(scenario.zone))
    return frame
