"""After calm, connected machines show one status plane, and it is true.

Each shows the threads that the others last put on their disks, and none of an absent machine's. No thread runs in a
process that is over, and an answer has reached its thread. A machine that was restored or copied has no one last
word, so of its threads the planes need only agree. What changed too near the end to have travelled is left out.
"""

from collections.abc import Iterator
from itertools import product
from typing import TypeAlias

from uberbot.core.threads import NEED, RUN
from uberbot.sim.checks.facts import Broken, Facts, Group, counted
from uberbot.sim.history import Event
from uberbot.sim.steps.membership import Copy

_Name: TypeAlias = tuple[str, str]
"""A thread's machine and id."""


def check(facts: Facts) -> str:
    groups = facts.calm_groups() if facts.knows_who_is_away else []
    if not groups:
        return "nothing to compare: the run does not end in calm"
    last = _last_words(facts)
    fresh_s = facts.end_s - 2 * facts.sync_s(facts.eras[-1])
    recent = {name for name, event in last.items() if event["t"] > fresh_s}
    forked = {action.machine for _, action in facts.steps if isinstance(action, Copy)}
    forked |= set(filter(facts.restored, facts.scenario.machines))
    for group in groups:
        settled = {name: event for name, event in last.items() if name[0] in group - forked and name not in recent}
        _agree(facts, group, settled, recent, forked)
        _agree_on_bots(
            facts, group, group - forked - {ack["machine"] for ack in facts.events["ack"] if ack["t"] > fresh_s}
        )
        for name, what in _stale(facts, group - forked, settled, fresh_s):
            raise Broken(facts.end_s, [name[0]], f"the thread {name[1]} of {name[0]} {what}")
    return f"the planes of {counted(sum(map(len, groups)), 'machine')} agree on {counted(len(last), 'thread')}"


def _last_words(facts: Facts) -> dict[_Name, Event]:
    """What each thread's machine last stored, or acknowledged without storing it.

    A batch acknowledges a report only after all that it stores, which may include the report's answer.
    """
    last: dict[_Name, Event] = {}
    replaced: set[tuple[object, ...]] = set()
    for event in facts.history:
        if event["event"] in ("thread", "report"):
            name = event["machine"], event["thread"]
            before = last.get(name, {})
            if event["event"] == "thread":
                replaced.add((name, event["t"], before.get("state"), before.get("title")))
            elif (name, event["t"], event["state"], event["title"]) in replaced:
                continue
            last[name] = before | event
    return last


def _agree(facts: Facts, group: Group, settled: dict[_Name, Event], recent: set[_Name], forked: set[str]) -> None:
    true = {name: [event["state"], event["title"]] for name, event in settled.items() if event["state"] in NEED + RUN}
    first = min(group)
    true |= {name: row for name, row in _rows(facts, first).items() if name[0] in group & forked}
    for viewer in sorted(group):
        shown = _rows(facts, viewer)
        for name in sorted((shown.keys() | true.keys()) - recent):
            if shown.get(name) != true.get(name):
                what = f"{viewer} shows the thread {name[1]} of {name[0]} as {shown.get(name)}, not {true.get(name)}"
                raise Broken(facts.end_s, [viewer, name[0]], what)


def _agree_on_bots(facts: Facts, group: Group, owners: Group) -> None:
    for viewer, owner in product(sorted(group), sorted(owners)):
        if (ours := _bots(facts, viewer, owner)) != (theirs := _bots(facts, owner, owner)):
            raise Broken(facts.end_s, [viewer, owner], f"{viewer} lists the bots of {owner} as {ours}, not {theirs}")


def _rows(facts: Facts, viewer: str) -> dict[_Name, list[str]]:
    return {(machine, thread): row for machine, thread, *row in facts.views[viewer]["threads"]}


def _bots(facts: Facts, viewer: str, owner: str) -> list[str]:
    return [name for machine, name in facts.views[viewer]["bots"] if machine == owner]


def _stale(facts: Facts, group: Group, settled: dict[_Name, Event], fresh_s: float) -> Iterator[tuple[_Name, str]]:
    started_s = {event["machine"]: event["t"] for event in facts.events["up"] if event["how"] != "wake"}
    for name, event in settled.items():
        if event.get("in_process") and event["t"] < started_s[name[0]]:
            yield name, f"is still {event['state']} in a process that has ended"
        # Answers that are given on two machines share a key, and only the later one is heard.
        answers = [answer for answer in facts.events["answer"] if (answer["of"], answer["thread"]) == name]
        if event["state"] in NEED and len({answer["machine"] for answer in answers}) == 1:
            answer = answers[-1]
            if answer["subject"] == event.get("subject") and answer["machine"] in group and answer["t"] < fresh_s:
                yield name, f"still waits, though it was answered on {answer['machine']}"
