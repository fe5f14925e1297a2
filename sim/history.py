"""What happened, as the JSON objects of the history file. `docs/history.md` lists the events."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Self, TypeAlias

from uberbot.sim.agenda import Agenda

Event: TypeAlias = dict[str, Any]


class Events(list[Event]):
    def __deepcopy__(self, memo: object) -> Self:
        return type(self)(self)  # Events never change, so forks share them.


class History:
    def __init__(self, agenda: Agenda) -> None:
        self.events = Events()
        self._agenda = agenda

    def event(self, event: str, /, **fields: object) -> Event:
        return {"t": round(self._agenda.now_s, 6), "event": event, **fields}

    def record(self, event: str, /, **fields: object) -> None:
        self.events.append(self.event(event, **fields))


def by_kind(events: Iterable[Event]) -> defaultdict[str, list[Event]]:
    kinds = defaultdict(list)
    for event in events:
        kinds[event["event"]].append(event)
    return kinds


def json_lines(events: Iterable[Event]) -> bytes:
    return "".join(f"{json.dumps(event)}\n" for event in events).encode()


def digest(events: Iterable[Event]) -> str:
    return hashlib.sha256(json_lines(events)).hexdigest()
