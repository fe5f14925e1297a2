"""Every stored message is answered or shown as ended without an answer, and once while machines are connected.

A turn begins only on a machine that holds, and never on one that knew of an earlier turn. After calm, connected
machines show one transcript and the same rooms, and one line for each duplicate run.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations

from uberbot.core.entries import ENDINGS
from uberbot.core.limits import ATTEMPTS_MAX
from uberbot.sim.checks.facts import Broken, Facts, Group, counted, listed
from uberbot.sim.history import Event
from uberbot.sim.script import takes_s
from uberbot.sim.steps.talk import Cancel, Model, Open, Post, Say


def check(facts: Facts) -> str:
    texts = {said["message"]: said["text"] for said in facts.events["said"]}
    turns = _follow_the_turns(facts, texts)
    for message, rivals in turns.items():
        for first, second in combinations(rivals, 2):
            if _connected(facts, first, second):
                machines = {first["machine"], second["machine"]}
                what = f"{listed(machines)}, though connected, each began to answer {texts.get(message, message)!r}"
                raise Broken(second["t"], machines, what)
    groups = [group for group in facts.calm_groups() if _has_had_time(facts, group)]
    for group in groups:
        _all_are_ended(facts, group)
        _all_show_the_same(facts, group)
        _duplicates_are_noted(facts, group)
    if not texts:
        return "nothing was said"
    twice = sum(len(rivals) > 1 for rivals in turns.values())
    rest = f", {twice} begun more than once as allowed" if twice else ", none begun twice"
    return counted(len(texts), "message") + rest + ("" if groups else "; too little calm to expect every answer")


def _follow_the_turns(facts: Facts, texts: dict[str, str]) -> dict[str, list[Event]]:
    """Checks each event against those before it, and returns the turns that began, by message."""
    turns: dict[str, list[Event]] = defaultdict(list)
    known: dict[str, set[str]] = defaultdict(set)
    """By machine, the messages that its disk says have had a turn."""
    backups: dict[str, set[str]] = {}
    live: dict[str, set[str]] = {}
    """By holder, the turns that it began in this tenure and has not ended."""
    ceased: dict[str, tuple[Event, set[str]]] = {}
    answers: set[tuple[str, str]] = set()
    holds_ahead = Counter((hold["machine"], hold["t"]) for hold in facts.events["hold"])
    for event in facts.history:
        machine, message, wrong = event.get("machine", ""), event.get("message", ""), None
        if event["event"] == "turn" and holds_ahead[machine, event["t"]]:
            live.setdefault(machine, set())  # One batch can do both, and what it stores is recorded first.
        match event["event"]:
            case "hold":
                holds_ahead[machine, event["t"]] -= 1
                released, turns_then = ceased.pop(machine, (event, set()))
                live.setdefault(machine, set()).update(turns_then if _only_napped(facts, released, event) else ())
            case "release":
                ceased[machine] = event, live.pop(machine)
            case "step" if event["do"] == "backup":
                backups[machine] = set(known[machine])
            case "up" if event["how"] == "restore":
                known[machine] = set(backups[machine])
            case "turn" if machine not in live:
                wrong = "did not hold, and began to answer"
            case "turn" if message in known[machine]:
                wrong = "knew of an earlier turn, and began another for"
            case "turn":
                turns[message].append(event)
                known[machine].add(message)
                live[machine].add(message)
            case "copy-turn":  # Until a copied home folder is found out, it answers too.
                turns.setdefault(message, [])
            case "taken":
                known[machine].add(message)
            case "prompt" if message not in turns:
                wrong = "asked its model, with no turn on any disk, about"
            case "prompt":
                answers.add((message, event["answer"].strip()))
            case "entry" if event["role"] in ("tool", "assistant", "failed") and message not in live.get(machine, ()):
                wrong = f"had no turn running, and added a {event['role']} entry to"
            case "entry" if event["role"] == "assistant" and (message, event["text"]) not in answers:
                wrong = f"gave the answer {event['text']!r}, which no model did, to"
            case "entry" if event["role"] == "interrupted" and message not in turns:
                wrong = "showed as interrupted a turn that never began, for"
            case "entry" if event["role"] in ENDINGS:
                live.get(machine, set()).discard(message)
        if wrong:
            raise Broken(event["t"], [machine], f"{machine} {wrong} {texts.get(message, message)!r}")
    return turns


def _only_napped(facts: Facts, release: Event, hold: Event) -> bool:
    """A sleep that is too short to notice ends no turn. A frozen process notices only by an alarm that is overdue."""
    timing, machine = facts.timing, hold["machine"]
    return hold["t"] - release["t"] <= timing.unnoticed_s + timing.heartbeat_s and any(
        (up["machine"], up["how"], up["t"]) == (machine, "wake", hold["t"]) for up in facts.events["up"]
    )


def _connected(facts: Facts, first: Event, second: Event) -> bool:
    """A new holder syncs with its neighbours before it answers, so between those not even a new ballot is an excuse."""
    a, b, t = first["machine"], second["machine"], second["t"]
    era = facts.era(t)
    if facts.restored(a, first["t"], t) or t - era.start_s < facts.settle_s(era):
        return False
    return bool({(a, b), (b, a)} & era.paths) or any(
        {a, b} <= group and any(start_s <= t < end_s for start_s, end_s in facts.settled(era, group))
        for group in era.groups
    )


def answering_s(relay_s: float, texts: Iterable[str]) -> float:
    """The longest that the scripted model and its retries may take over these messages."""
    return sum(ATTEMPTS_MAX * (takes_s(text.split(" ")) + 2 * relay_s + ATTEMPTS_MAX) for text in texts)


def _has_had_time(facts: Facts, group: Group) -> bool:
    """Whether one machine has held the group for long enough to try every message, one after another."""
    last = facts.eras[-1]
    held_s = [h.start_s for h in facts.tenures if h.machine in group and h.end_s > facts.end_s]
    asked_s = [t for t, action in facts.steps if isinstance(action, Say | Cancel | Model | Post | Open)]
    work_s = answering_s(facts.relay_s(last), (said["text"] for said in facts.events["said"]))
    if any(isinstance(action, Model) for _, action in facts.steps):  # A lender's silence takes time to show.
        work_s += facts.timing.quiet_s + 2 * facts.timing.deadline_s
    return len(held_s) == 1 and max(last.start_s, *held_s, *asked_s) + facts.settle_s(last) + work_s < facts.end_s


def _all_are_ended(facts: Facts, group: Group) -> None:
    for machine in sorted(group):
        talk = facts.views[machine]["talk"]
        shown, ended = {entry["id"] for entry in talk}, {entry["about"] for entry in talk if entry["role"] in ENDINGS}
        for said in facts.events["said"]:
            if said["machine"] not in group or facts.restored(said["machine"], said["t"]):
                continue
            if said["message"] not in shown & ended:
                what = "no answer and no interruption for" if said["message"] in shown else "nothing of"
                raise Broken(facts.end_s, [machine], f"{machine} shows {what} {said['text']!r}")


def _all_show_the_same(facts: Facts, group: Group) -> None:
    first, *others = sorted(group)
    for other in others:
        for part, name in ("talk", "conversations"), ("rooms", "rooms"):
            if facts.views[first][part] != facts.views[other][part]:
                raise Broken(facts.end_s, [first, other], f"{first} and {other} show different {name}")


def _duplicates_are_noted(facts: Facts, group: Group) -> None:
    recent_s = facts.end_s - 2 * facts.sync_s(facts.eras[-1])
    recent = {(claim["routine"], claim["slot_id"]) for claim in facts.events["claim"] if claim["t"] > recent_s}
    for machine in sorted(group & facts.finals.keys()):
        view = facts.finals[machine]
        for duplicate in view["duplicates"]:
            name, slot = duplicate["routine"], duplicate["slot"]
            lines = sum(f"duplicate run: {name} ran for {slot}" in note for note in view["notes"])
            if lines != 1 and (name, duplicate["slot_id"]) not in recent:
                what = f"{machine} shows {counted(lines, 'line')} for the duplicate run of {name} for {slot}"
                raise Broken(facts.end_s, [machine], what)
