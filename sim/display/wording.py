"""Phrases that tables, pictures and reports share."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from uberbot.core.timetext import format_duration

if TYPE_CHECKING:
    from uberbot.sim.scenario import Scenario

_STATES = {"sleep": "asleep", "crash": "crashed", "kill": "killed", "stop": "stopped"}


def state(how: str) -> str:
    return _STATES.get(how, how)


def shortened(text: str, chars_max: int) -> str:
    """One line, with nothing in it that a terminal would obey."""
    line = text if len(text) <= chars_max else f"{text[: chars_max - 1]}…"
    return line if line.isprintable() else "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def roughly(seconds: float) -> str:
    """A duration to its two largest units."""
    unit_s = next((unit_s for from_s, unit_s in ((86400, 3600), (3600, 60), (10, 1)) if abs(seconds) >= from_s), 0.001)
    return format_duration(round(seconds / unit_s) * unit_s)


def local(scenario: Scenario, t: float) -> datetime:
    """True time, in the zone that the person is in at the start."""
    return datetime.fromtimestamp(scenario.start_s + t, ZoneInfo(scenario.zone))


def clock(scenario: Scenario, t: float) -> str:
    return f"{local(scenario, t):%a %d %b %H:%M:%S}"


def setting(scenario: Scenario) -> list[str]:
    engine = [f"{scenario.engine} engine"] if scenario.engine else []
    lasting = f"{format_duration(scenario.end_s)} from {local(scenario, 0):%a %d %b %Y %H:%M} {scenario.zone}"
    return [lasting, f"grace {format_duration(scenario.grace)}", f"seed {scenario.seed}", *engine]
