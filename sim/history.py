"""What happened, as the JSON objects of the history file. `docs/scenarios.md` lists the events."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeAlias

from uberbot.sim.agenda import Agenda
from uberbot.sim.log import Log

Event: TypeAlias = dict[str, Any]


class History:
    def __init__(self, agenda: Agenda) -> None:
        self._log = Log[Event]()
        self._agenda = agenda

    @property
    def events(self) -> list[Event]:
        return self._log.entries()

    def event(self, event: str, /, **fields: object) -> Event:
        return {"t": round(self._agenda.now_s, 6), "event": event, **fields}

    def record(self, event: str, /, **fields: object) -> None:
        self._log.append(self.event(event, **fields))


def by_kind(events: Iterable[Event]) -> defaultdict[str, list[Event]]:
    kinds = defaultdict(list)
    for event in events:
        kinds[event["event"]].append(event)
    return kinds


def json_lines(events: Iterable[Event]) -> bytes:
    return "".join(f"{json.dumps(event)}\n" for event in events).encode()


def digest(events: Iterable[Event]) -> str:
    return hashlib.sha256(json_lines(events)).hexdigest()
