"""The status plane: what needs the person and what is running, on every machine. Every face shows this one value.

A machine that does not answer asks for nothing: its threads are in neither `need` nor `run`, and lead `idle`, marked
as away. The cost follows the machines and the rows shown, never the number of threads. Time enters by the minute, so
a plane can be kept for as long as its `Key` stays the same.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from heapq import merge
from itertools import chain, islice, repeat
from typing import NamedTuple

from uberbot.core.limits import IDLE_ROWS_MAX, PLANE_ROWS_MAX, THREAD_IDLE_S_MAX, THREAD_KEPT_S_MAX
from uberbot.core.plane_rows import BotRow, Home, MachineRow, Offer, RoomRow, RoutineRow, ThreadRow, Uberbot
from uberbot.core.stamps import MachineId
from uberbot.core.threads import NEED, RUN, Desk, State, Thread, turn_id
from uberbot.core.timetext import format_instant


@dataclass(frozen=True, slots=True)
class BotCard:
    """All that other machines learn of an ordinary bot."""

    id: str
    name: str
    look: str


@dataclass(frozen=True, slots=True)
class Scene:
    """What one machine knows, in no order."""

    me: MachineId
    machines: Sequence[MachineRow]
    desks: Mapping[MachineId, Desk]
    bots: Mapping[MachineId, Sequence[BotCard]]
    """The ordinary ones. A replica of the uberbot is no bot of its own."""
    rooms: Sequence[RoomRow] = ()
    routines: Sequence[RoutineRow] = ()
    uberbot: Uberbot | None = None
    offers: Sequence[Offer] = ()
    home: Home | None = None


@dataclass(frozen=True, slots=True)
class Plane:
    machine: str
    uberbot: Uberbot | None
    offer: Offer | None
    offers: list[Offer]
    home: Home | None
    machines: list[MachineRow]
    counts: str
    need: list[ThreadRow]
    need_n: int
    run: list[ThreadRow]
    run_n: int
    bots: list[BotRow]
    rooms: list[RoomRow]
    routines: list[RoutineRow]
    idle: list[ThreadRow]
    idle_n: int


class Counts(NamedTuple):
    need: int
    run: int

    def __str__(self) -> str:
        need = f"{self.need:,} {'needs' if self.need == 1 else 'need'} you" if self.need else ""
        run = f"{self.run:,} running" if self.run else ""
        return " · ".join(filter(None, [need, run])) or "Nothing needs you"


class Key(NamedTuple):
    """Differs whenever the plane can."""

    head: int
    """The position of the machine's last change to any key, whoever made it."""
    links: object
    """Who answers, and how."""
    minute: int


def key(head: int, links: object, now_s: float) -> Key:
    return Key(head, links, int(now_s // 60))


def tally(desks: Mapping[MachineId, Desk], answering: Set[MachineId]) -> Counts:
    """The plane's counts, without its rows."""
    need = run = 0
    for machine, desk in desks.items():
        if machine in answering:
            need += desk.need_n
            run += desk.run_n
    return Counts(need, run)


def plane(scene: Scene, now_s: float, only: MachineId | None = None) -> Plane:
    """With `only`, the threads and bots are those of that machine."""
    desks, minute_s = _desks(scene, only), now_s // 60 * 60
    away = [(machine, desk) for machine, desk in desks if machine.away]
    # An absent machine cannot age its own threads out, so the viewer's clock does.
    groups = [(away, state, minute_s - THREAD_KEPT_S_MAX) for state in (*NEED, *RUN)]
    groups.append((desks, "idle", minute_s - THREAD_IDLE_S_MAX))
    latest, count = [], 0
    for group, state, since_s in groups:
        streams = []
        for machine, desk in group:
            threads = desk.in_state[state]
            if recent := len(threads) - bisect_left(threads, since_s, key=lambda thread: thread.at_s):
                streams.append(zip(islice(reversed(threads), recent), repeat(machine)))
                count += recent
        latest.append(merge(*streams, key=_when, reverse=True))
    return replace(listed(scene, only), idle=_rows(scene.me, chain(*latest), IDLE_ROWS_MAX), idle_n=count)


def listed(scene: Scene, only: MachineId | None = None) -> Plane:
    """The plane without its idle threads, which this never looks at."""
    here = [(machine, desk) for machine, desk in _desks(scene, only) if not machine.away]
    counts = tally(scene.desks, {machine.id for machine, _ in here})
    offers = sorted(scene.offers, key=lambda offer: offer.uid)
    return Plane(
        next((machine.name for machine in scene.machines if machine.id == scene.me), scene.me),
        scene.uberbot,
        offers[0] if offers else None,
        offers,
        scene.home,
        sorted(scene.machines, key=lambda machine: machine.name),
        str(counts),
        _rows(scene.me, _longest_first(here, NEED), PLANE_ROWS_MAX),
        counts.need,
        _rows(scene.me, _longest_first(here, RUN), PLANE_ROWS_MAX),
        counts.run,
        list(_bots(scene, only)),
        sorted((room for room in scene.rooms if room.unread), key=lambda room: (-room.unread, room.name)),
        sorted(scene.routines, key=lambda row: (row.state != "running", not row.next, row.next[:1], row.name, row.id)),
        [],
        0,
    )


def _machines(scene: Scene, only: MachineId | None) -> list[MachineRow]:
    """This one first."""
    chosen = (machine for machine in scene.machines if only in (None, machine.id))
    return sorted(chosen, key=lambda machine: (machine.id != scene.me, machine.name))


def _desks(scene: Scene, only: MachineId | None) -> list[tuple[MachineRow, Desk]]:
    return [(machine, scene.desks[machine.id]) for machine in _machines(scene, only) if machine.id in scene.desks]


def _when(found: tuple[Thread, MachineRow]) -> tuple[float, str]:
    return found[0].at_s, found[1].id


def _longest_first(
    desks: Sequence[tuple[MachineRow, Desk]], states: Iterable[State]
) -> Iterator[tuple[Thread, MachineRow]]:
    for state in states:
        streams = [zip(threads, repeat(machine)) for machine, desk in desks if (threads := desk.in_state[state])]
        yield from merge(*streams, key=_when)


def _prefix(me: MachineId, machine: MachineRow) -> str:
    return "" if machine.id == me else f"{machine.name}~"


def _rows(me: MachineId, found: Iterable[tuple[Thread, MachineRow]], count: int) -> list[ThreadRow]:
    return [
        ThreadRow(
            _prefix(me, machine) + thread.id,
            thread.state,
            thread.title,
            thread.project,
            machine.name,
            machine.away,
            format_instant(int(thread.at_s)),
            thread.detail,
            None if machine.away else thread.ask or None,
        )
        for thread, machine in islice(found, count)
    ]


def _bots(scene: Scene, only: MachineId | None) -> Iterator[BotRow]:
    for machine in _machines(scene, only):
        threads = scene.desks[machine.id].threads if machine.id in scene.desks else {}
        for bot in sorted(scene.bots.get(machine.id, ()), key=lambda bot: bot.name):
            state = turn.state if (turn := threads.get(turn_id(bot.id))) else "idle"
            yield BotRow(_prefix(scene.me, machine) + bot.id, bot.name, bot.look, machine.name, machine.away, state)
