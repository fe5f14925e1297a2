"""A connected group with a replica has a holder within grace + max(N - 2, 0) staggers + a heartbeat + relay time.

A machine that is asked to stop does so, whatever becomes of its hand-over.
"""

from uberbot.core.timetext import format_duration
from uberbot.core.timing import STOP_S
from uberbot.sim.checks.facts import Broken, Era, Facts, Group, counted, listed


def check(facts: Facts) -> str:
    _every_stop_ends(facts)
    timing, judged = facts.timing, 0
    for era in facts.eras:
        staggers = max(len(era.replicas) - 2, 0)
        bound_s = timing.grace_s + staggers * timing.stagger_s + timing.heartbeat_s + facts.relay_s(era)
        if era.start_s + bound_s > era.end_s:
            continue
        for group in era.groups:
            if group & era.replicas:
                judged += 1
                if (t := _first_vacancy_s(facts, era, group, era.start_s + bound_s)) is not None:
                    what = (
                        f"no holder among {listed(group)}, {format_duration(round(t - era.start_s))} after the last"
                        f" fault or heal; the bound is {format_duration(round(bound_s))}"
                    )
                    raise Broken(t, group, what)
    if not judged:
        return "nothing to judge: no group was left alone for a whole grace"
    return f"{counted(judged, 'connected group')} each had a holder in time"


def _first_vacancy_s(facts: Facts, era: Era, group: Group, from_s: float) -> float | None:
    """The lease is in nobody's hands while a hand-over travels, so a gap as short as a sync is no vacancy."""
    held_until_s = from_s - facts.sync_s(era)
    for tenure in facts.tenures:
        if tenure.machine in group and tenure.start_s <= held_until_s + facts.sync_s(era):
            held_until_s = max(held_until_s, tenure.end_s)
    return held_until_s + facts.sync_s(era) if held_until_s + facts.sync_s(era) < era.end_s else None


def _every_stop_ends(facts: Facts) -> None:
    running, asked_s = set(facts.scenario.machines), dict[str, float]()

    def ended(machine: str, t: float) -> None:
        if (since_s := asked_s.pop(machine, t)) + STOP_S + facts.relay_s(facts.eras[-1]) < t:
            what = f"{machine} was still running {format_duration(round(t - since_s))} after it was asked to stop"
            raise Broken(t, [machine], what)

    for event in facts.history:
        if event["event"] == "step" and event["do"] == "stop" and event["machine"] in running:
            asked_s.setdefault(event["machine"], event["t"])
        elif event["event"] == "up":
            running.add(event["machine"])
        elif event["event"] == "down" and event["how"] != "disk":
            running.discard(event["machine"])
            ended(event["machine"], event["t"])
    for machine in list(asked_s):
        ended(machine, facts.end_s)
