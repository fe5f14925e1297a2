"""Durations, instants and zones as people type and read them."""

import math
import re
from datetime import UTC, date, datetime, time
from functools import cache, lru_cache
from zoneinfo import available_timezones

from uberbot.core.errors import BadInput, unknown
from uberbot.core.limits import DURATION_S_MAX

_UNITS_S = {
    spelling: seconds
    for seconds, spellings in {
        0.001: "ms msec msecs millisecond milliseconds",
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86400: "d day days",
        7 * 86400: "w week weeks",
        365 * 86400: "y year years",
    }.items()
    for spelling in spellings.split()
}
_NUMBER = r"\d+(?:\.\d*)?|\.\d+"
_PART = re.compile(rf"({_NUMBER})\s*([a-z]+)")
_DURATION = re.compile(rf"([+-]?)\s*(?:({_NUMBER})|((?:(?:{_NUMBER})\s*[a-z]+\s*)+))")


def parse_offset(value: object) -> float:
    """Signed seconds, from a number or from text such as `-1h30m`."""
    seconds = math.nan
    if isinstance(value, int | float) and not isinstance(value, bool):
        seconds = value
    elif isinstance(value, str) and (match := _DURATION.fullmatch(value.strip().lower())):
        sign, bare, parts = match.groups()
        amounts = _PART.findall(parts or f"{bare}s")
        seconds = sum(float(amount) * _UNITS_S.get(unit, math.nan) for amount, unit in amounts)
        seconds *= -1 if sign == "-" else 1
    if abs(seconds) > DURATION_S_MAX:
        raise BadInput(f"{value!r} is longer than the limit of {format_duration(DURATION_S_MAX)}")
    if math.isnan(seconds):
        raise BadInput(f"{value!r} is not a duration; write seconds, or text such as 90s, 10m, 1h30m or 2d")
    return round(float(seconds), 6) + 0.0


def parse_duration(value: object) -> float:
    seconds = parse_offset(value)
    if seconds < 0:
        raise BadInput(f"{value!r} is negative; a duration is zero or more")
    return seconds


def format_duration(seconds: float) -> str:
    """Text that `parse_offset` reads back, to the microsecond."""
    rest_us = round(abs(seconds) * 1e6)
    text = "-" if seconds < 0 and rest_us else ""
    if 0 < rest_us < 1_000_000:
        return f"{text}{rest_us / 1000:g}ms"
    for unit in "ydhm":
        count, rest_us = divmod(rest_us, int(_UNITS_S[unit]) * 1_000_000)
        text += f"{count}{unit}" if count else ""
    if rest_us or not text:
        text += f"{rest_us / 1e6:f}".rstrip("0").rstrip(".") + "s"
    return text


def parse_datetime(value: object) -> datetime:
    """From a date, a datetime or ISO 8601 text. It is naive if no offset was given."""
    moment = value
    if isinstance(value, str):
        try:
            moment = datetime.fromisoformat(re.sub(r"\s*(UTC|GMT|Z)$", "Z", value.strip().upper()))
        except ValueError:
            moment = None
    if not isinstance(moment, date):
        raise BadInput(f"{str(value)!r} is not an instant; write it as 2027-03-29T07:00:00Z")
    if not 1900 <= moment.year < 3000:
        raise BadInput(f"{str(value)!r} is outside the years 1900 to 2999")
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time())


def parse_instant(value: object, zone: str = "UTC") -> float:
    """Seconds since 1970. With no offset it could be in UTC or in `zone`, so it passes only if they are one."""
    moment = parse_datetime(value)
    if moment.tzinfo is None and zone != "UTC":
        raise BadInput(f"{moment.isoformat()!r} could be in UTC or in {zone}; end it with Z or an offset like +01:00")
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


@lru_cache(maxsize=4096)
def format_instant(instant_s: float) -> str:
    return datetime.fromtimestamp(instant_s, UTC).isoformat().replace("+00:00", "Z")


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def parse_zone(value: object) -> str:
    """The IANA name, however it was capitalised."""
    spelling = str(value).strip().lower().replace(" ", "_")
    if spelling == "utc":
        return "UTC"
    if spelling not in _zones():
        raise BadInput(unknown("time zone", value, _zones().values()) + " (zones are IANA names like Europe/Berlin)")
    return _zones()[spelling]
