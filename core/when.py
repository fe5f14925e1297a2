"""A future moment as people type it. Whatever could mean two moments is refused, with both readings."""

import re
from calendar import day_name, isleap, month_name
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from uberbot.core.errors import BadInput
from uberbot.core.timetext import parse_datetime, parse_duration

_EXAMPLES = '"in 20m", "tomorrow 9am", "friday 17:30", "5 March 9:00" or "2027-03-05 09:00"'
_RELATIVE = re.compile(r"(?:in |\+)(.+)|(.+) from now|([\d.]+ ?(?![ap]\.?m)[smhdwy][a-z]*(?: ?[\d.]+ ?[a-z]+)*)")
_ISO = re.compile(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d[\d:.]* ?(z|utc|gmt|[+-][\d:]+)?")
_CLOCK = re.compile(
    r"\b(?:(?P<word>noon|midday|midnight)"
    r"|(?P<hour>(?<=at )\d\d?\b|\d\d?(?=:\d\d|(?:\.\d\d)? ?[ap]\.?m\b))(?:[:.](?P<minute>\d\d))?(?::(?P<second>\d\d))?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?)"
)
_WEEKDAYS = {name.lower()[:size]: number for number, name in enumerate(day_name) for size in (3, 4, 5, 9)}
_MONTHS = {name.lower()[:size]: number for number, name in enumerate(month_name) if name for size in (3, 4, 9)}
_DAYS_AHEAD = {"today": 0, "tonight": 0, "tomorrow": 1, "day after tomorrow": 2}


def parse_when(text: str, now_s: float, zone: str) -> float:
    """Seconds since 1970. A time with no offset is in `zone`, and one with no day or year is the next such."""
    spelling = " ".join(text.lower().replace(",", " ").split())
    if _ISO.fullmatch(spelling):
        moment = parse_datetime(spelling)
        return moment.timestamp() if moment.tzinfo else _instant_s(moment, zone)
    clock = _CLOCK.search(spelling)
    if not clock and (relative := _RELATIVE.fullmatch(spelling)):
        amount = re.sub(r"^an? ", "1 ", relative[relative.lastindex or 0]).replace(" and ", " ")
        return now_s + parse_duration(amount)
    words = [word for word in _CLOCK.sub(" ", spelling, 1).split() if word not in ("at", "on", "the", "of", "this")]
    if words and words[-1] in ("utc", "gmt"):
        zone, words = "UTC", words[:-1]
    now = datetime.fromtimestamp(now_s, ZoneInfo(zone)).replace(tzinfo=None)
    try:
        days = _days(words, now.date())
        if not clock:
            raise ValueError("it names no time of day")
        at = _time_of_day(clock, evening="tonight" in words)
        # Midnight ends the day that is named with it.
        shift = timedelta(days=clock["word"] == "midnight")
        moments = [datetime.combine(day, at) + shift for day in days]
    except BadInput:
        raise
    except (ValueError, OverflowError) as error:
        raise BadInput(f"{text!r} is not a time ({error}); write one such as {_EXAMPLES}") from None
    return _instant_s(parse_datetime(next((moment for moment in moments if moment > now), moments[-1])), zone)


def _time_of_day(clock: re.Match[str], *, evening: bool) -> time:
    if clock["word"]:
        return time(0 if clock["word"] == "midnight" else 12)
    hour = int(clock["hour"])
    if clock["half"] and not 1 <= hour <= 12:
        raise ValueError("with am or pm, the hour is 1 to 12")
    if half := clock["half"] or ("p" if evening and 0 < hour < 12 else None):
        hour = hour % 12 + 12 * (half == "p")
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0))


def _days(words: list[str], today: date) -> list[date]:
    """The days that the words may name, of which the first that lies ahead is meant."""
    phrase = " ".join(words)
    if not words:
        return [today, today + timedelta(1)]
    if phrase in _DAYS_AHEAD:
        return [today + timedelta(_DAYS_AHEAD[phrase])]
    if ahead := re.fullmatch(r"in (\d+) (day|week)s?", phrase):
        return [today + timedelta(int(ahead[1]) * (7 if ahead[2] == "week" else 1))]
    if phrase.removeprefix("next ") in _WEEKDAYS:
        coming = today + timedelta((_WEEKDAYS[words[-1]] - today.weekday()) % 7)
        later = coming + timedelta(7)
        if words[0] == "next" and coming.weekday() > today.weekday():
            raise BadInput(f"{phrase!r} is ambiguous: it could be {coming} or {later}; write the date")
        return [later] if words[0] == "next" and coming == today else [coming, later]
    if words[0] in _WEEKDAYS:
        if days := [day for day in _days(words[1:], today) if day.weekday() == _WEEKDAYS[words[0]]]:
            return days
        raise ValueError("that date falls on another day of the week")
    year, month, day = _date_fields(phrase)
    years = [each for each in range(today.year, today.year + 5) if isleap(each) or (month, day) != (2, 29)][:2]
    return [date(each, month, day) for each in ([year] if year else years)]


def _date_fields(phrase: str) -> tuple[int | None, int, int]:
    match re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", phrase)):
        case [year, month, day] if len(year) == 4 and (year + month + day).isdigit():
            return int(year), int(month), int(day)
        case [first, second, *years] if len(years) <= 1 and all(re.fullmatch(r"\d{4}", each) for each in years):
            given = int(years[0]) if years else None
            for name, number in (first, second), (second, first):
                if name in _MONTHS and number.isdigit():
                    return given, _MONTHS[name], int(number)
            if (first + second).isdigit():
                low, high = sorted([int(first), int(second)])
                if 0 < low < high <= 12:
                    readings = f"{low} {month_name[high]} or {high} {month_name[low]}"
                    raise BadInput(f"{phrase!r} is ambiguous: it could be {readings}; write the month's name")
                return given, low, high
    raise ValueError(f"{phrase!r} is not a day; a year has four digits")


def _instant_s(local: datetime, zone: str) -> float:
    first, second = (local.replace(tzinfo=ZoneInfo(zone), fold=fold) for fold in (0, 1))
    if first.timestamp() > second.timestamp():
        raise BadInput(f"the clocks in {zone} skip {local:%Y-%m-%d %H:%M}; choose another time")
    if first.timestamp() < second.timestamp():
        raise BadInput(
            f"{local:%Y-%m-%d %H:%M} is ambiguous: it comes twice in {zone};"
            f" write {first.isoformat()} or {second.isoformat()}"
        )
    return first.timestamp()
