"""Which slots a group was bound to run, worked out from the scenario and not from the replicas."""

from collections.abc import Iterator
from itertools import takewhile
from math import inf

from uberbot.core.schedules import Once, Schedule, Slot
from uberbot.sim.checks.facts import Era, Facts, Group
from uberbot.sim.routine_spec import RoutineSpec
from uberbot.sim.steps.routine_asks import Add, OnRoutine, Pause, Pin, Remove


class Duty:
    def __init__(self, facts: Facts, spec: RoutineSpec) -> None:
        self.spec = spec
        self._facts = facts
        self.changes = [(t, a) for t, a in facts.steps if isinstance(a, OnRoutine) and a.routine == spec.name]
        self._made_s, self._since_s, self._maker = 0.0, facts.scenario.start_s, ""
        for t, action in facts.steps:
            if isinstance(action, Add) and action.routine.name == spec.name:
                self._made_s, self._maker = t, action.machine
                self._since_s = facts.era(t).walls[action.machine].read_s(t)
        self.schedule: Schedule = spec.schedule(self._since_s)
        # Whoever added it may not have heard of a join or a departure, so every doubt counts against a majority.
        rosters = [era.replicas for era in (facts.during(0, self._made_s) if self._maker else facts.eras[:1])]
        self._voters, self._sure_voters = frozenset.union(*rosters), frozenset.intersection(*rosters)
        for event in facts.events["revoked"]:  # A machine that its maker had revoked got no vote.
            if event["machine"] == self._maker and event["t"] <= self._made_s + facts.scenario.actor_delay:
                self._sure_voters -= set(event["peers"])
        # An interval counts from its maker's clock, which is in doubt if that was set in the same instant.
        self.certain = not self._maker or (
            len(facts.during(self._made_s, self._made_s)) == 1
            and any(ack["do"] == "add" and ack["routine"] == spec.name for ack in facts.events["ack"])
        )

    def zone(self, machine: str, t: float) -> str:
        zones = (
            event["zone"]
            for event in reversed(self._facts.events["zone"])
            if event["machine"] == machine and event["t"] <= t
        )
        return self.spec.zone or next(zones)

    def owed(self, era: Era, group: Group, start_s: float, end_s: float) -> Iterator[Slot]:
        """The slots that fell due while the group was settled, by the clock of whichever machine may have run them."""
        facts = self._facts
        slack_s = 4 * facts.sync_s(era)
        if self.spec.too_late and self.spec.too_late < slack_s:  # A vote may take longer than that.
            return
        changes_s = [t for t, _ in self.changes] + [event["t"] for event in facts.events["zone"]] + [self._made_s]
        inside_s = sorted(t for t in changes_s if start_s - slack_s < t < end_s)
        for from_s, until_s in zip([start_s, *(t + slack_s for t in inside_s)], [*inside_s, end_s], strict=True):
            from_s, until_s = max(from_s, start_s), until_s - slack_s
            if from_s < until_s and (runners := self._runners(era, group, from_s)):
                yield from self._due(era, runners, from_s, until_s)

    def _due(self, era: Era, runners: Group, from_s: float, until_s: float) -> Iterator[Slot]:
        zone = self.zone(min(runners), from_s)
        first_s = max(era.walls[machine].read_s(from_s) for machine in runners)
        last_s = min(era.walls[machine].read_s(until_s) for machine in runners)
        slots = list(takewhile(lambda slot: slot.at_s <= last_s, self.schedule.forwards(first_s, zone)))
        # The slot that was already due runs late. Votes for it may have been split before the group met.
        current = {self.schedule.latest(era.walls[machine].read_s(from_s), zone) for machine in runners}
        if len(current) == 1 and not self.spec.never_twice:
            slots += (slot for slot in current if slot and first_s - slot.at_s < (self.spec.too_late or inf))
        return (slot for slot in slots if slot.at_s > self._since_s or isinstance(self.schedule, Once))

    def _runners(self, era: Era, group: Group, t: float) -> Group:
        """One of these had to run the routine at `t`. Empty if the group was not bound to."""
        facts, spec, nobody = self._facts, self.spec, frozenset[str]()
        changes = [action for at_s, action in self.changes if at_s <= t]
        if not self.certain or t < self._made_s or any(isinstance(action, Pause | Remove) for action in changes):
            return nobody
        if self._maker and (self._maker not in group or facts.restored(self._maker, self._made_s, t)):
            return nobody
        holders = frozenset(h.machine for h in facts.tenures if h.machine in group and h.start_s <= t < h.end_s)
        if not holders and not spec.pin:
            return nobody
        if spec.never_twice:
            sure = self._sure_voters & group & era.replicas
            return holders if 2 * len(sure) > len(self._voters) else nobody
        unpinned = spec.pin and any(left_s <= t for left_s in facts.departures_s(spec.pin))
        if unpinned or any(isinstance(action, Pin) for action in changes):
            everyone = all(earlier.replicas <= group & era.replicas for earlier in facts.during(0, t))
            return era.replicas if everyone and holders else nobody
        return group & era.replicas & {spec.pin} if spec.pin else holders
