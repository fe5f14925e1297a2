"""A machine acts only under a ballot of its own, and never once it has committed a higher one.
Connected machines settle on one holder and one term."""

from itertools import combinations

from uberbot.sim.checks.facts import Broken, Facts, counted, listed
from uberbot.sim.history import Event


def check(facts: Facts) -> str:
    _acts_under_its_own_ballot(facts)
    _one_holder_once_they_meet(facts)
    _agree_at_the_end(facts)
    terms = {tenure.term for tenure in facts.tenures}
    return f"{counted(len(terms), 'term')}; nobody acted on a ballot that it knew was beaten"


def _rank(ballot: Event) -> tuple[int, list[object]]:
    return ballot["term"], ballot["stamp"]


def _acts_under_its_own_ballot(facts: Facts) -> None:
    highest: dict[str, Event] = {}
    for event in facts.history:
        kind, machine = event["event"], event.get("machine", "")
        if kind == "up" and event["how"] == "restore":
            highest.pop(machine, None)  # It has none if it was alone and had left the bot.
        elif kind == "ballot":
            highest[machine] = max(highest.get(machine, event), event, key=_rank)
        elif kind in ("beat", "hold") or (kind == "run" and event["mode"] != "pinned"):
            known = highest[machine]
            own = event.get("term", known["term"]) == known["term"] and event.get("stamp") in (None, known["stamp"])
            if known["holder"] != machine or not own:
                deed = f"ran {event['routine']}" if kind == "run" else f"acted as holder of term {event['term']}"
                what = f"{machine} {deed}, though its disk says that {known['holder']} holds term {known['term']}"
                raise Broken(event["t"], [machine, known["holder"]], what)


def _one_holder_once_they_meet(facts: Facts) -> None:
    for a, b in combinations(facts.tenures, 2):
        if b.start_s >= a.end_s:
            continue
        end_s = min(a.end_s, b.end_s, facts.end_s)
        for era in facts.during(b.start_s, end_s):
            deadline_s = max(era.start_s + facts.settle_s(era), b.start_s + facts.sync_s(era))
            if deadline_s < min(end_s, era.end_s) and any({a.machine, b.machine} <= group for group in era.groups):
                what = f"{a.machine} (term {a.term}) and {b.machine} (term {b.term}) are connected, and both still hold"
                raise Broken(deadline_s, [a.machine, b.machine], what)


def _agree_at_the_end(facts: Facts) -> None:
    recent_s = facts.end_s - facts.sync_s(facts.eras[-1])
    for group in facts.calm_groups():
        if any(event["t"] > recent_s and event["machine"] in group for event in facts.events["ballot"]):
            continue
        views = [facts.finals[machine] for machine in sorted(group & facts.finals.keys())]
        if len({(view["holder"], view["term"]) for view in views}) > 1:
            beliefs = (f"{view['machine']} says {view['holder']} in term {view['term']}" for view in views)
            raise Broken(facts.end_s, group, f"connected machines disagree on the holder: {listed(beliefs)}")
