"""The rows of the status plane, as every face gets them. Machines go by their names."""

from dataclasses import dataclass
from typing import Literal

from uberbot.core.routines import Action, Mode
from uberbot.core.threads import State


@dataclass(slots=True)  # Not frozen, which would treble the cost of the plane's most numerous row.
class ThreadRow:
    id: str
    """`MACHINE~ID` for another machine's."""
    state: State
    title: str
    project: str
    machine: str
    away: bool
    at: str
    detail: str
    ask: str | None
    """The code to allow or deny it by, if it can be answered from the plane."""


@dataclass(frozen=True, slots=True)
class BotRow:
    id: str
    name: str
    look: str
    machine: str
    away: bool
    state: State


@dataclass(frozen=True, slots=True)
class RoomRow:
    name: str
    unread: int
    posts: int
    last: str
    """When the latest post was made."""
    members: list[str]
    """Who has posted. Another machine's ordinary bot is `MACHINE~NAME`."""


@dataclass(frozen=True, slots=True)
class RoutineRow:
    id: str
    name: str
    bot: str
    schedule: str
    zone: str
    action: Action
    text: str
    mode: Mode
    pin: str | None
    pending_pin: str | None
    """The machine that the pin is still on its way to, or "none" if it is being removed."""
    state: Literal["running", "waiting", "paused", "done"]
    next: list[str]
    ran: int
    failed: int
    """Over the routine's whole life, though only its latest runs are listed."""


@dataclass(frozen=True, slots=True)
class MachineRow:
    name: str
    away: bool
    id: str
    address: str
    direct: bool
    """It is this machine, or linked to it with no relay."""
    replica: bool
    problem: str | None
    """Why there is no direct link, if that is known."""


@dataclass(frozen=True, slots=True)
class Uberbot:
    uid: str
    name: str


@dataclass(frozen=True, slots=True)
class Offer:
    uid: str
    name: str
    look: str
    machine: str
    """A machine that keeps it."""


@dataclass(frozen=True, slots=True)
class Home:
    holder: str | None
    term: int
    chosen: str | None
