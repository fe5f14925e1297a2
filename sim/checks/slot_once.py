"""No machine runs a slot twice, and connected, settled machines run it exactly once between them. A slot runs at most
once anywhere if every runner knew its routine as pinned, or every runner as never-twice. None runs later than
its routine allows, by its runner's clock.

The exceptions are a forced pin, a restore that may have erased a claim, a vote or a release, and an undetected copy.
"""

from collections import defaultdict
from itertools import combinations

from uberbot.core.timetext import format_duration, format_instant, parse_instant
from uberbot.sim.checks.duties import Duty
from uberbot.sim.checks.facts import Broken, Facts, counted, listed
from uberbot.sim.history import Event
from uberbot.sim.steps.routine_asks import Pin


def check(facts: Facts) -> str:
    runs: dict[tuple[str, int], list[Event]] = defaultdict(list)
    for run in facts.events["run"]:
        runs[run["routine"], run["slot_id"]].append(run)
    for rivals in runs.values():
        for first, second in combinations(rivals, 2):
            if why := _forbidden(facts, first, second):
                machines = {first["machine"], second["machine"]}
                what = f"{first['routine']} ran twice for {first['slot']}, on {listed(machines)}, {why}"
                raise Broken(second["t"], machines, what)
    _none_ran_too_late(facts)
    _every_due_slot_ran(facts)
    doubled = sum(len(rivals) > 1 for rivals in runs.values())
    return f"{counted(len(runs), 'slot')} ran" + (
        f", {doubled} more than once as allowed" if doubled else ", each once"
    )


def _forbidden(facts: Facts, first: Event, second: Event) -> str | None:
    a, b, t = first["machine"], second["machine"], second["t"]
    if facts.restored(a, first["t"], t):
        return None
    if a == b:
        return "which had the first run on its disk"
    pins = [(at_s, pin) for at_s, pin in facts.steps if isinstance(pin, Pin) and pin.routine == first["routine"]]
    if any(pin.force for at_s, pin in pins if at_s <= t):
        return None
    machines = facts.scenario.machines
    lost_release = pins and any(facts.restored(machine, pins[0][0], t) for machine in machines)
    if first["mode"] == second["mode"] == "pinned" and not lost_release:
        return "though each knew it as pinned"
    if first["mode"] == "never-twice" and not any(
        _lost_vote(facts, machine, second) or _copy_voted_otherwise(facts, machine, first, second)
        for machine in machines
    ):
        return "though it is never-twice"
    era = facts.era(t)
    for group in era.groups:
        if {a, b} <= group and any(start_s <= t < end_s for start_s, end_s in facts.settled(era, group)):
            return "which were connected and settled"
    return None


def _lost_vote(facts: Facts, machine: str, run: Event) -> bool:
    return any(
        (vote["machine"], vote["routine"], vote["slot_id"]) == (machine, run["routine"], run["slot_id"])
        and facts.restored(machine, vote["t"], run["t"])
        for vote in facts.events["vote"]
    )


def _copy_voted_otherwise(facts: Facts, machine: str, first: Event, second: Event) -> bool:
    """The machine voted for one runner, and a copy of its home folder for the other."""
    vote = (machine, first["routine"], first["slot_id"])
    own, copied = (
        {e["candidate"] for e in facts.events[kind] if (e["machine"], e["routine"], e["slot_id"]) == vote}
        for kind in ("vote", "copy-vote")
    )
    a, b = first["machine"], second["machine"]
    return (a in own and b in copied) or (b in own and a in copied)


def _none_ran_too_late(facts: Facts) -> None:
    limits_s = {spec.name: spec.too_late for spec in facts.scenario.all_routines}
    for run in facts.events["run"]:
        if limit_s := limits_s[run["routine"]]:
            # A real run is recorded a moment after it is decided on, and a clock may be set in that moment.
            decided_s = run["t"] - facts.era(run["t"]).latency_s
            wall_s = min(era.walls[run["machine"]].read_s(decided_s) for era in facts.during(decided_s, run["t"]))
            if wall_s - parse_instant(run["slot"]) > limit_s + 0.001:
                what = f"{run['machine']} ran {run['routine']} for {run['slot']}, over {format_duration(limit_s)} late"
                raise Broken(run["t"], [run["machine"]], what)


def _every_due_slot_ran(facts: Facts) -> None:
    taken = {(event["routine"], event["slot_id"]) for event in facts.events["claim"] + facts.events["run"]}
    candidates: dict[tuple[str, int], set[str]] = defaultdict(set)
    for vote in facts.events["vote"]:
        candidates[vote["routine"], vote["slot_id"]].add(vote["candidate"])
    duties = [Duty(facts, spec) for spec in facts.scenario.all_routines]
    for era in facts.eras if duties else ():
        if era.end_s - era.start_s < facts.settle_s(era):
            continue
        for group in era.groups:
            for start_s, end_s in facts.settled(era, group):
                holders = {h.machine for h in facts.tenures if h.machine in group and h.start_s <= start_s < h.end_s}
                for duty in duties:
                    for slot in duty.owed(era, group, start_s, end_s):
                        key = (duty.spec.name, slot.id)
                        # An earlier holder with a fast clock may have used up the votes.
                        if key not in taken and candidates[key] <= holders:
                            what = f"{listed(group)} never ran {duty.spec.name} for {format_instant(slot.at_s)}"
                            t = min(max(slot.at_s - facts.scenario.start_s, start_s), end_s)
                            raise Broken(t, group, f"{what}, though connected and settled")
