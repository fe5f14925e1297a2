"""No machine claims a term once the holder that it knows has been reachable for two heartbeats plus relay time,
except by request, by hand-over, for a chosen home's return, or from a holder that it knows is revoked."""

from collections import defaultdict
from math import inf

from uberbot.core.stamps import machine_of
from uberbot.sim.checks.facts import Broken, Facts, components, counted
from uberbot.sim.hesitation import WAITS_PER_HOP
from uberbot.sim.history import Event

_DEPARTURES = ("stop", "leave", "demote")


def check(facts: Facts) -> str:
    known: dict[str, Event] = {}
    made: set[str] = set()
    asked: dict[str, Event] = {}
    revoked_until_s: dict[str, dict[str, float]] = defaultdict(dict)
    claims, prompt_s = 0, 1 + facts.scenario.actor_delay
    for event in facts.history:
        machine = event.get("machine", "")
        if event["event"] == "step" and event["do"] in ("home", *_DEPARTURES):
            asked[f"{event['do']} {machine}"] = event
        elif event["event"] == "revoked":
            ended_s = {peer: min(until_s, event["t"]) for peer, until_s in revoked_until_s[machine].items()}
            revoked_until_s[machine] = ended_s | dict.fromkeys(event["peers"], inf)
        elif event["event"] == "ballot":
            stamp = str(event["stamp"])
            if stamp not in made and not event["loaded"] and machine_of(event["stamp"][2]) == machine:
                claims += 1
                if event["holder"] != machine:
                    _hand_over(event, known[machine], asked)
                elif event["t"] < revoked_until_s[machine].get(known[machine]["holder"], -inf) + _turn_s(facts):
                    pass
                elif not ((request := asked.get(f"home {machine}")) and event["t"] - request["t"] < prompt_s):
                    _claim(facts, event, known[machine]["holder"])
            made.add(stamp)
            known[machine] = event
    return f"{counted(claims, 'new term')}, none taken from a holder within reach"


def _turn_s(facts: Facts) -> float:
    """From a revocation until the last replica in rank acts on it, by when the machine may have been linked again."""
    scenario = facts.scenario
    return len(scenario.machines) * min(facts.timing.stagger_s, 1.0) + WAITS_PER_HOP * scenario.actor_delay


def _hand_over(ballot: Event, previous: Event, asked: dict[str, Event]) -> None:
    machine, heir = ballot["machine"], ballot["holder"]
    if previous["holder"] != machine or not asked.keys() & {f"home {heir}", *(f"{do} {machine}" for do in _DEPARTURES)}:
        raise Broken(ballot["t"], [machine, heir], f"{machine} gave term {ballot['term']} to {heir} for no reason")


def _claim(facts: Facts, ballot: Event, holder: str) -> None:
    t, machine = ballot["t"], ballot["machine"]
    since_s = t - 2 * facts.timing.heartbeat_s - facts.relay_s(facts.era(t))
    eras = facts.during(since_s, t)
    if not all({machine, holder} <= era.awake & era.replicas for era in eras):
        return
    lasting = frozenset.intersection(*(era.paths for era in eras))
    if any({machine, holder} <= group for group in components([machine, holder], lasting)):
        what = (
            f"{machine} took term {ballot['term']}, though the holder {holder} had been within its reach for two beats"
        )
        raise Broken(t, [machine, holder], what)
