"""An acknowledged write is visible, kept as a conflict, or replaced by a write that had seen it.

The check follows each disk. It works out what a write had seen from what its machine's disk held at the time.
Only a restore may take a write off a disk with nothing in its place.
"""

from collections import defaultdict
from typing import TypeAlias

from uberbot.sim.checks.facts import Broken, Facts, counted
from uberbot.sim.history import Event

_Texts: TypeAlias = dict[str, str | None]
_Disk: TypeAlias = dict[tuple[str, str], _Texts]


def check(facts: Facts) -> str:
    disks: dict[str, _Disk] = defaultdict(dict)
    backups: dict[str, _Disk] = {}
    saw: dict[str, list[str]] = {}
    acknowledged = 0
    for event in facts.history:
        machine = event.get("machine", "")
        match event["event"]:
            case "store":
                key = (event["kind"], event["key"])
                before = disks[machine].get(key, {})
                for stamp in event["texts"]:
                    saw.setdefault(stamp, list(before))
                _replaced_knowingly(event, before, saw)
                disks[machine][key] = event["texts"]
            case "write" | "edit":
                acknowledged += 1
            case "step" if event["do"] == "backup":
                backups[machine] = dict(disks[machine])
            case "up" if event["how"] == "restore":
                disks[machine] = dict(backups[machine])
            case "final" | "member":
                _shows_its_disk(event, disks[machine])
    for event in facts.events["write"] + facts.events["edit"]:
        if event["stamp"] not in saw:
            what = f"{event['machine']} acknowledged {_write(event['key'], event['text'])}, which reached no disk"
            raise Broken(event["t"], [event["machine"]], what)
    _removals_are_final(facts)
    return f"{counted(acknowledged, 'acknowledged write')}, none lost"


def _write(key: str, text: str | None) -> str:
    return f"the forgetting of {key!r}" if text is None else f"{key} = {text!r}"


def _replaced_knowingly(store: Event, before: _Texts, saw: dict[str, list[str]]) -> None:
    dropped, seen, frontier = before.keys() - store["texts"].keys(), set(), list(store["texts"])
    while dropped and frontier:
        earlier = [stamp for stamp in saw.get(frontier.pop(), ()) if stamp not in seen]
        seen.update(earlier)
        dropped.difference_update(earlier)
        frontier += earlier
    if dropped:
        lost = _write(store["key"], before[min(dropped)])
        raise Broken(store["t"], [store["machine"]], f"{store['machine']} dropped {lost} for no write that had seen it")


def _shows_its_disk(view: Event, disk: _Disk) -> None:
    for (kind, key), texts in disk.items():
        shown = view[kind].get(key)
        visible = {shown, *view["conflicts" if kind == "memory" else "profile_conflicts"].get(key, ())}
        if shown != list(texts.values())[-1] or visible - {None} != set(texts.values()) - {None}:
            what = f"{view['machine']} shows {key} = {shown!r}, though its disk was given {list(texts.values())}"
            raise Broken(view["t"], [view["machine"]], what)


def _removals_are_final(facts: Facts) -> None:
    for ack in facts.events["ack"]:
        machine = ack["machine"]
        back = ack["do"] == "remove" and ack["routine"] in facts.finals.get(machine, {}).get("routines", ())
        if back and not facts.restored(machine, ack["t"]):
            raise Broken(facts.end_s, [machine], f"{machine} removed the routine {ack['routine']}, and it came back")
