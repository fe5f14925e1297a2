"""What became of every slot, by true time and across all machines, whatever any one of them knows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from uberbot.core.schedules import Slot
from uberbot.core.timetext import parse_instant
from uberbot.sim.checks.duties import Duty
from uberbot.sim.checks.facts import Facts
from uberbot.sim.history import Event


@dataclass(frozen=True, slots=True)
class SlotFate:
    routine: str
    t: float
    """When it fell due."""
    state: Literal["ran", "duplicate", "interrupted", "missed", "due"]
    """The latest slot is `due` and not `missed`, since it may yet run late."""
    machines: tuple[str, ...] = ()
    started_s: tuple[float, ...] = ()
    """When each of those machines started it."""
    late: bool = False


def slot_fates(facts: Facts) -> list[SlotFate]:
    fates = (fate for spec in facts.scenario.all_routines for fate in _fates(facts, Duty(facts, spec)))
    return sorted(fates, key=lambda fate: fate.t)


def _fates(facts: Facts, duty: Duty) -> Iterator[SlotFate]:
    name, start_s = duty.spec.name, facts.scenario.start_s
    runs: dict[int, list[Event]] = defaultdict(list)
    for run in facts.events["run"]:
        if run["routine"] == name:
            runs[run["slot_id"]].append(run)
    finished = {event["slot_id"] for event in facts.events["finish"] if event["routine"] == name}
    died_s = {event["machine"]: event["t"] for event in facts.events["down"] if event["how"] != "sleep"}
    interrupted = {
        claim["slot_id"]
        for claim in facts.events["claim"]
        if claim["routine"] == name and claim["t"] <= died_s.get(claim["machine"], -1)
    } - finished
    for slot_id, rivals in runs.items():
        yield SlotFate(
            name,
            parse_instant(rivals[0]["slot"]) - start_s,
            "duplicate" if len(rivals) > 1 else "interrupted" if slot_id in interrupted else "ran",
            tuple(run["machine"] for run in rivals),
            tuple(run["t"] for run in rivals),
            rivals[0]["late"],
        )
    due = {slot.id: slot.at_s - start_s for slot in _due(facts, duty)}
    latest = max(due, default=None)
    for slot_id, t in due.items():
        if slot_id not in runs:
            yield SlotFate(
                name, t, "interrupted" if slot_id in interrupted else "due" if slot_id == latest else "missed"
            )


def _due(facts: Facts, duty: Duty) -> Iterator[Slot]:
    """Follows the person's acknowledged requests: the routine's making, pauses and removal, and changes of zone."""
    scenario, spec = facts.scenario, duty.spec
    zone = asked_zone = scenario.zone
    active, since_s = spec in scenario.routines, 0.0

    def until(t: float) -> Iterator[Slot]:
        slots = duty.schedule.forwards(scenario.start_s + since_s, spec.zone or zone) if active else ()
        return takewhile(lambda slot: slot.at_s <= scenario.start_s + t, slots)

    for event in facts.history:
        if event["event"] == "step" and event["do"] == "zone":
            asked_zone = event["zone"]
        elif event["event"] == "ack" and (event["do"] == "zone" or event.get("routine") == spec.name):
            yield from until(event["t"])
            if event["do"] == "remove":
                return
            since_s, zone = event["t"], asked_zone if event["do"] == "zone" else zone
            active = {"add": True, "resume": True, "pause": False}.get(event["do"], active)
    yield from until(facts.end_s)
