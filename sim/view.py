"""What a machine would show the person, read off its actors as a `final` or `member` event."""

from dataclasses import asdict
from typing import Any, cast

from uberbot.actors.addresses import replica_address
from uberbot.actors.conversation import Conversation
from uberbot.actors.host import Host
from uberbot.actors.kinds import MEMORY, PROFILE, ROUTINE, Kind
from uberbot.actors.ledger import Ledger
from uberbot.actors.replica import Replica
from uberbot.actors.rooms import Rooms
from uberbot.actors.timetable import Entry
from uberbot.actors.verbs.routines import runs
from uberbot.actors.verbs.status import ShowStatus
from uberbot.core.accounts import duplicates
from uberbot.core.timetext import format_instant
from uberbot.sim.node import Node


def replica_of(node: Node) -> Replica | None:
    return _replica(node.process.host, node.cluster.bot) if node.process else None


def shown(host: Host, bot: str) -> dict[str, Any]:
    replica = _replica(host, bot)
    return _stored(host, bot) | (_replicated(replica) if replica else {})


def event_of(shown: dict[str, Any]) -> str:
    return "final" if "holder" in shown else "member"


def _replica(host: Host, bot: str) -> Replica | None:
    cell = host.cells.get(replica_address(bot))
    return cast(Replica, cell.actor) if cell else None


def _stored(host: Host, bot: str) -> dict[str, Any]:
    """What every member keeps, with or without a replica."""
    ledger, machine = host.ledger, host.machine
    memory, conflicts = _texts(ledger, MEMORY, bot)
    profile, profile_conflicts = _texts(ledger, PROFILE, bot)
    rooms = Rooms(ledger, machine.roster)
    plane = ShowStatus(idle=False).apply(machine)
    # A machine's own bots are read at their source, so that the others' lists have something to be wrong about.
    bots = [(plane.machine, machine.roster.bot_name(own)) for own in machine.roster.ordinary]
    bots += [(row.machine, row.name) for row in plane.bots if row.machine != plane.machine]
    return {
        "machine": host.me,
        "threads": [[row.machine, row.id.rpartition("~")[2], row.state, row.title] for row in plane.need + plane.run],
        "bots": sorted(map(list, bots)),
        "memory": memory,
        "conflicts": conflicts,
        "profile": profile,
        "profile_conflicts": profile_conflicts,
        **_conversation(ledger, bot),
        "rooms": {room.name: {"posts": room.posts, "unread": room.unread} for room in rooms.rows()},
        "keys": sum(1 for _ in ledger.store.changes(0)),
    }


def _replicated(replica: Replica) -> dict[str, Any]:
    ballot = replica.holder.ballot
    entries = sorted(replica.timetable.entries(), key=lambda entry: entry.routine.name)
    return {
        "holder": ballot and ballot.holder,
        "term": ballot and ballot.term,
        "chosen": replica.holder.chosen,
        "zone": replica.zone,
        "reachable": sorted(replica.reach.reachable),
        "duplicates": [
            {
                "routine": entry.routine.name,
                "slot": format_instant(slot.at_s),
                "machines": list(machines),
                "slot_id": slot.id,
            }
            for entry in entries
            for slot, machines in (
                (duplicate.slot, duplicate.machines)
                for duplicate in duplicates(entry.routine.schedule, entry.records.claims.values())
            )
        ],
        "routines": {entry.routine.name: _definition(replica, entry) for entry in entries},
        "runs": {
            entry.routine.name: [
                {
                    "slot": format_instant(run.slot.at_s),
                    "slot_id": run.slot.id,
                    "machine": run.machine,
                    "state": run.state,
                }
                for run in runs(replica, entry)
            ]
            for entry in entries
        },
    }


def _conversation(ledger: Ledger, bot: str) -> dict[str, Any]:
    """`talk` is the person's messages and their turns. The routines' entries are only counted."""
    entries = list(Conversation(ledger, bot).before())[::-1]
    messages = {name for name, entry in entries if entry.role == "user"}
    return {
        "entries": len(entries),
        "talk": [
            {"id": name, **asdict(entry)} for name, entry in entries if name in messages or entry.about in messages
        ],
        "notes": [entry.text for _, entry in entries if entry.role == "note"],
    }


def _texts(ledger: Ledger, kind: Kind[str], bot: str) -> tuple[dict[str, str], dict[str, list[str]]]:
    registers = list(ledger.registers(kind, bot))
    return (
        {key: register.shown for key, register in registers if register.shown is not None},
        {key: register.conflicts for key, register in registers if register.conflicts},
    )


def _definition(replica: Replica, entry: Entry) -> dict[str, Any]:
    others = map(ROUTINE.decode, replica.ledger.register(ROUTINE, replica.bot, entry.id).conflicts)
    return {
        "text": entry.routine.text,
        "conflicts": [other.text for other in others if other],
        "pin": entry.grant.owner if entry.grant.pinned else None,
        "pending": entry.pending is not None,
        "paused": entry.active.paused_s is not None,
        "since": entry.active.since_s,
    }
