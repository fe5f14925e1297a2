"""When a routine is due.

A slot has an id, which says which run it is, and an instant. A cron schedule with fixed hours names its slots
by local date and time, so neither a repeated hour nor a change of zone makes a second slot of the same one.
Every other schedule names them by their instant.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from math import floor
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from uberbot.core.errors import BadInput
from uberbot.core.timetext import format_duration, format_instant


class Slot(NamedTuple):
    id: int
    at_s: int


class _Schedule(ABC):
    __slots__ = ()

    @abstractmethod
    def next(self, after_s: float, zone: str) -> Slot | None:
        """The first slot strictly after an instant."""

    @abstractmethod
    def latest(self, until_s: float, zone: str) -> Slot | None:
        """The last slot at or before an instant."""

    def instant_s(self, slot_id: int, zone: str) -> int:
        return slot_id

    def forwards(self, after_s: float, zone: str) -> Iterator[Slot]:
        while slot := self.next(after_s, zone):
            yield slot
            after_s = slot.at_s

    def backwards(self, until_s: float, zone: str) -> Iterator[Slot]:
        while slot := self.latest(until_s, zone):
            yield slot
            until_s = slot.at_s - 1


@dataclass(frozen=True, slots=True)
class Once(_Schedule):
    at_s: int

    def next(self, after_s: float, zone: str) -> Slot | None:
        return Slot(self.at_s, self.at_s) if self.at_s > after_s else None

    def latest(self, until_s: float, zone: str) -> Slot | None:
        return Slot(self.at_s, self.at_s) if self.at_s <= until_s else None

    def __str__(self) -> str:
        return f"at {format_instant(self.at_s)}"


@dataclass(frozen=True, slots=True)
class Every(_Schedule):
    every_s: int
    anchor_s: int

    @classmethod
    def starting(cls, every_s: float, now_s: float) -> Self:
        if every_s < 1 or every_s % 1:
            raise BadInput(f"the interval {format_duration(every_s)} must be a whole number of seconds, 1s or more")
        return cls(int(every_s), floor(now_s))

    def next(self, after_s: float, zone: str) -> Slot:
        return self.latest(after_s + self.every_s, zone)

    def latest(self, until_s: float, zone: str) -> Slot:
        at_s = floor(until_s) - (floor(until_s) - self.anchor_s) % self.every_s
        return Slot(at_s, at_s)

    def __str__(self) -> str:
        return f"every {format_duration(self.every_s)}"


_NICKNAMES = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
_FULL_NAMES = re.compile(
    "january|february|march|april|june|july|august|september|october|november|december"
    "|monday|tuesday|wednesday|thursday|friday|saturday|sunday"
)
_RANGE_TO_SUNDAY = re.compile(r"\b([1-6]|mon|tue|wed|thu|fri|sat)-(sun|0)\b")
_EPOCH = datetime.fromtimestamp(0, UTC).replace(tzinfo=None)


@dataclass(frozen=True, slots=True)
class Cron(_Schedule):
    cron: str

    @classmethod
    def parse(cls, text: str) -> Self:
        spelling = text.strip().lower()
        fields = _FULL_NAMES.sub(lambda name: name[0][:3], _NICKNAMES.get(spelling, spelling)).split()
        if len(fields) != 5:
            raise BadInput(
                f"{text!r} is not a cron schedule; write five fields (minute hour day month weekday)"
                f" or one of {', '.join(_NICKNAMES)}"
            )
        fields[4] = _RANGE_TO_SUNDAY.sub(r"\1-7", fields[4])
        try:
            # With the month left open, only a field that is wrong in itself is an error.
            CronSim(" ".join([*fields[:3], "*", fields[4]]), _EPOCH)
            CronSim(f"0 0 * {fields[3]} *", _EPOCH)
        except CronSimError as error:
            raise BadInput(f"{text!r} is not a cron schedule: {str(error).lower()}") from None
        try:
            next(CronSim(" ".join(fields), _EPOCH))
        except (CronSimError, StopIteration):
            raise BadInput(f"{text!r} names a date that never comes; change its day or month") from None
        return cls(" ".join(fields))

    @property
    def fixed_hours(self) -> bool:
        return not re.fullmatch(r"\*(/\d+)?", self.cron.split()[1])

    def next(self, after_s: float, zone: str) -> Slot | None:
        slot = _nearest(self, floor(after_s), zone, forwards=True)
        # Local times in a skipped hour share one instant. They are one slot, under the last of their names.
        return slot and self.latest(slot.at_s, zone)

    def latest(self, until_s: float, zone: str) -> Slot | None:
        return _nearest(self, floor(until_s), zone, forwards=False)

    def instant_s(self, slot_id: int, zone: str) -> int:
        return _first_instant_s(slot_id, zone) if self.fixed_hours else slot_id

    def __str__(self) -> str:
        return f"cron {self.cron}"


Schedule = Cron | Every | Once


def _offset_s(instant_s: int, zone: str) -> int:
    return int((datetime.fromtimestamp(instant_s, ZoneInfo(zone)).utcoffset() or timedelta()).total_seconds())


def _instants_s(local_s: int, zone: str) -> list[int]:
    """When the zone's clocks show a local time: twice in a repeated hour, never in a skipped one."""
    offsets_s = {_offset_s(local_s - 86400, zone), _offset_s(local_s + 86400, zone)}
    return sorted(local_s - offset_s for offset_s in offsets_s if _offset_s(local_s - offset_s, zone) == offset_s)


def _first_instant_s(local_s: int, zone: str) -> int:
    while not (instants_s := _instants_s(local_s, zone)):
        local_s += 60
    return instants_s[0]


@lru_cache(maxsize=16384)
def _nearest(cron: Cron, from_s: int, zone: str, forwards: bool) -> Slot | None:
    """cronsim walks naive local times, which are resolved here. Near a change of offset, local order and true
    order differ, so the walk starts once from each side of the change."""
    fixed = cron.fixed_hours
    found = []
    for offset_s in {_offset_s(from_s, zone), _offset_s(from_s + (86400 if forwards else -86400), zone)}:
        start = _EPOCH + timedelta(seconds=from_s + offset_s + (0 if forwards else 1))
        for local in CronSim(cron.cron, start, reverse=not forwards):
            local_s = int((local - _EPOCH).total_seconds())
            instants_s = [_first_instant_s(local_s, zone)] if fixed else _instants_s(local_s, zone)
            if slots := [(at_s, local_s if fixed else at_s) for at_s in instants_s if (at_s > from_s) == forwards]:
                found += slots
                break
    if not found:
        return None
    at_s, slot_id = min(found) if forwards else max(found)
    return Slot(slot_id, at_s)
