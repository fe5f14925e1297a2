"""After calm, each machine's account of a routine matches what happened: every slot up to the latest claim is there,
every run has its true outcome, and every duplicate is reported."""

from collections import defaultdict
from itertools import takewhile

from uberbot.core.limits import RUNS_LISTED_MAX
from uberbot.core.schedules import Cron
from uberbot.core.timetext import format_instant
from uberbot.sim.checks.duties import Duty
from uberbot.sim.checks.facts import Broken, Facts, Group, counted, listed
from uberbot.sim.history import Event


class _Truth:
    """What the simulator saw of one routine's claims."""

    def __init__(self, facts: Facts, duty: Duty) -> None:
        self.facts = facts
        self.duty = duty
        self.name = duty.spec.name
        self.recent_s = facts.end_s - facts.sync_s(facts.eras[-1])
        self.claims: dict[int, dict[str, Event]] = defaultdict(dict)
        """By slot, the first record of each origin's claim."""
        for claim in facts.events["claim"]:
            if claim["routine"] == self.name:
                self.claims[claim["slot_id"]].setdefault(claim["origin"], claim)
        self.finishes = {(e["slot_id"], e["machine"]): e for e in facts.events["finish"] if e["routine"] == self.name}
        self.copies = {claim["origin"] for claim in facts.events["copy-claim"]}
        """Until a copied home folder is found out it runs slots too, and those are rightly shown."""
        self.copy_finishes = {
            (e["slot_id"], e["machine"]): e for e in facts.events["copy-finish"] if e["routine"] == self.name
        }

    def known_to(self, group: Group, slot_id: int) -> list[Event]:
        """The claims that the group cannot have failed to learn of."""
        return [
            claim
            for claim in self.claims.get(slot_id, {}).values()
            if claim["machine"] in group
            and claim["t"] < self.recent_s
            and not self.facts.restored(claim["machine"], claim["t"])
        ]

    def states(self, claim: Event) -> set[str]:
        """How a claim that is known may be shown."""
        machine = claim["machine"]
        if claim["origin"] in self.copies:  # Its outcome may not have left it before it was refused.
            end = self.copy_finishes.get((claim["slot_id"], machine))
            return {"interrupted"} | ({"failed" if end["failed"] else "ran"} if end else set())
        downs = self.facts.events["down"]
        died_s = next(
            (e["t"] for e in downs if e["machine"] == machine and e["t"] >= claim["t"] and e["how"] != "sleep"), None
        )
        finish = self.finishes.get((claim["slot_id"], machine))
        if finish and finish["t"] < claim["t"]:  # It ended an earlier run, whose claim a restore erased.
            finish = None
        unfinished = {"running"} if died_s is None else {"interrupted"}
        if died_s == claim["t"]:  # It may have been the process before this one that died.
            unfinished.add("running")
        # A run is cut off, too, when its machine gives up the replica.
        left_s = next((t for t in self.facts.departures_s(machine) if t >= claim["t"]), None)
        if left_s is not None and not (finish and finish["t"] < left_s):
            unfinished = {"interrupted"} | (unfinished if left_s == claim["t"] else set())
            died_s = finish["t"] if finish else died_s
        if not finish:
            return unfinished
        recorded = finish["t"] < self.recent_s and finish["t"] != died_s
        return {"failed" if finish["failed"] else "ran"} | (set() if recorded else unfinished)


def check(facts: Facts) -> str:
    groups, judged = facts.calm_groups(), 0
    for spec in facts.scenario.all_routines:
        truth = _Truth(facts, Duty(facts, spec))
        for machine, view in facts.finals.items():
            if spec.name not in view["runs"]:
                continue
            _invents_nothing(truth, view)
            for group in groups:
                if machine in group:
                    _omits_nothing(truth, view, group)
                    judged += 1
    if not judged:
        return "nothing to judge: no replica ends the run calm with a routine"
    runs = [(name, run) for view in facts.finals.values() for name, runs in view["runs"].items() for run in runs]
    missed = {(name, run["slot_id"]) for name, run in runs if run["state"] == "missed"}
    doubled = {(d["routine"], d["slot_id"]) for view in facts.finals.values() for d in view["duplicates"]}
    return f"every slot is accounted for: {len(missed):,} missed, {counted(len(doubled), 'duplicate')} reported"


def _broken(view: Event, what: str) -> Broken:
    return Broken(view["t"], [view["machine"]], f"{view['machine']} {what}")


def _when(truth: _Truth, view: Event, slot_id: int) -> str:
    zone = truth.duty.spec.zone or view["zone"]
    return f"{truth.name} for {format_instant(truth.duty.schedule.instant_s(slot_id, zone))}"


def _invents_nothing(truth: _Truth, view: Event) -> None:
    copied = [claim["slot_id"] for claim in truth.facts.events["copy-claim"] if claim["routine"] == truth.name]
    finished = truth.finishes.keys() | truth.copy_finishes.keys()
    for run in view["runs"][truth.name]:
        if run["state"] in ("ran", "failed") and (run["slot_id"], run["machine"]) not in finished:
            what = (
                f"shows {truth.name} for {run['slot']} as {run['state']} on {run['machine']}, which never finished it"
            )
            raise _broken(view, what)
    for duplicate in view["duplicates"]:
        if (
            duplicate["routine"] == truth.name
            and len(truth.claims.get(duplicate["slot_id"], ())) + copied.count(duplicate["slot_id"]) < 2
        ):
            raise _broken(view, f"reports {truth.name} for {duplicate['slot']} as a duplicate, which it is not")


def _omits_nothing(truth: _Truth, view: Event, group: Group) -> None:
    runs = view["runs"][truth.name]
    shown: dict[int, dict[str | None, set[str]]] = defaultdict(lambda: defaultdict(set))
    for run in runs:
        shown[run["slot_id"]][run["machine"]].add(run["state"])
    oldest = runs[0]["slot_id"] if len(runs) == RUNS_LISTED_MAX else None
    reported = {d["slot_id"]: d["machines"] for d in view["duplicates"] if d["routine"] == truth.name}
    latest = None
    for slot_id in truth.claims:
        known = truth.known_to(group, slot_id)
        claimants = {claim["machine"] for claim in known}
        if len(known) > 1 and not claimants <= set(reported.get(slot_id, ())):
            raise _broken(view, f"does not report that {listed(claimants)} both ran {_when(truth, view, slot_id)}")
        for claim in known if oldest is None or slot_id > oldest else ():
            latest = max(slot_id, latest or slot_id)
            states, expected = shown[slot_id][claim["machine"]], truth.states(claim)
            if not states & expected:
                what = f"shows {_when(truth, view, slot_id)} on {claim['machine']} as {listed(states or ['nothing'])}"
                raise _broken(view, f"{what}, but it is {' or '.join(sorted(expected))}")
    if latest is not None and oldest is None:
        _lists_every_slot(
            truth, view, {slot_id for slot_id, machines in shown.items() if any(machines.values())}, latest
        )


def _lists_every_slot(truth: _Truth, view: Event, shown: set[int], latest: int) -> None:
    facts, duty, definition = truth.facts, truth.duty, view["routines"][truth.name]
    moved = len({event["zone"] for event in facts.events["zone"]}) > 1
    # Such a schedule has other slots in another zone, and those from before a move were never due.
    if definition["paused"] or not duty.certain or (moved and isinstance(duty.schedule, Cron)):
        return
    zone, now_s = duty.spec.zone or view["zone"], facts.eras[-1].walls[view["machine"]].read_s(facts.end_s)
    due = takewhile(lambda slot: slot.at_s > definition["since"], duty.schedule.backwards(now_s - 1e-3, zone))
    for count, slot in enumerate(due, 2):
        if count >= RUNS_LISTED_MAX:
            return
        if slot.id <= latest and slot.id not in shown:
            raise _broken(view, f"has no account of {_when(truth, view, slot.id)}")
