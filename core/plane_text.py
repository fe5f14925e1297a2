"""The plane as text, for an agent. A row is one line with five fields, whatever its title holds."""

from collections.abc import Iterator, Sequence

from uberbot.core.plane import Plane
from uberbot.core.plane_rows import MachineRow, ThreadRow
from uberbot.core.plane_words import age, due, standing


def _flat(text: str) -> str:
    return " ".join("".join(char if char.isprintable() and char != "·" else " " for char in text).split())


def _line(*fields: str) -> str:
    return "- " + " · ".join(_flat(field) or "-" for field in fields)


def _section(heading: str, lines: Sequence[str], count: int = 0) -> Iterator[str]:
    yield f"{heading}:" if lines else f"{heading}: none"
    yield from lines
    if count > len(lines):
        yield f"({count - len(lines):,} more)"


def _standing(plane: Plane, row: MachineRow) -> str:
    return standing(here=row.name == plane.machine, away=row.away, direct=row.direct)


def plane_text(plane: Plane, now_s: float, *, idle: bool, machines: bool) -> str:
    def threads(rows: Sequence[ThreadRow]) -> list[str]:
        return [
            _line(row.id, "away" if row.away else row.state, row.title, row.project, age(row.at, now_s)) for row in rows
        ]

    bots = [_line(bot.id, "away" if bot.away else bot.state, bot.name, bot.machine, "") for bot in plane.bots]
    rooms = [_line(room.name, f"{room.unread} unread", room.name, "", "") for room in plane.rooms]
    routines = [
        _line(row.id, row.state, row.name, row.bot, due(row.next[0], now_s) if row.next else "")
        for row in plane.routines
    ]
    lines = [
        *_section("Needs you", threads(plane.need), plane.need_n),
        *_section("Running", threads(plane.run), plane.run_n),
        *_section("Bots", bots),
        *_section("Rooms with unread posts", rooms),
        *_section("Routines", routines),
        f"Idle threads today: {plane.idle_n}",
        *(threads(plane.idle) if idle else ()),
    ]
    if machines:
        lines.append("Machines: " + ", ".join(f"{_flat(row.name)} ({_standing(plane, row)})" for row in plane.machines))
    return "\n".join(lines)


def machines_text(plane: Plane) -> str:
    holder = plane.home.holder if plane.home else None
    return "\n".join(
        _line(row.name, _standing(plane, row), "home" if row.name == holder else "replica" if row.replica else "member")
        for row in plane.machines
    )
