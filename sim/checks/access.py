"""Only members read or write. A revoked machine is refused by everyone who knows of the revocation.

A copied home folder is no member either, and a machine that has merely restarted is never taken for one.
"""

from collections import defaultdict

from uberbot.sim.checks.facts import Broken, Facts, counted


def check(facts: Facts) -> str:
    _only_copies_are_refused_as_copies(facts)
    if not facts.events["revoked"]:
        return "nothing to judge: no machine was revoked"
    known: dict[str, set[str]] = defaultdict(set)
    sealed: dict[str, tuple[str, set[str]]] = {}
    """For each write, its writer and the machines that were then shut out by everyone else."""
    for event in facts.history:
        kind, machine = event["event"], event.get("machine", "")
        if kind == "revoked":
            known[machine] = set(event["peers"])
            sealed = {stamp: (writer, shut & _shut_out(facts, known)) for stamp, (writer, shut) in sealed.items()}
        elif (kind == "heard" or (kind == "link" and event["up"])) and event["peer"] in known[machine]:
            deed = "took a frame from" if kind == "heard" else "opened a link with"
            what = f"{machine} {deed} {event['peer']}, though its disk says that {event['peer']} is revoked"
            raise Broken(event["t"], [machine, event["peer"]], what)
        elif kind == "store":
            for stamp in event["texts"]:
                writer, shut = sealed.setdefault(stamp, (machine, _shut_out(facts, known)))
                if writer != machine and (outsiders := shut & {writer, machine}):
                    what = f"{event['key']} passed from {writer} to {machine}, though all had revoked {min(outsiders)}"
                    raise Broken(event["t"], [writer, machine], what)
    revoked = {peer for event in facts.events["revoked"] for peer in event["peers"]}
    return f"{counted(len(revoked), 'revoked machine')}, refused by all who knew"


def _shut_out(facts: Facts, known: dict[str, set[str]]) -> set[str]:
    machines = facts.scenario.machines
    return {machine for machine in machines if all(machine in known[other] for other in machines if other != machine)}


def _only_copies_are_refused_as_copies(facts: Facts) -> None:
    copied: set[str] = set()
    for event in facts.history:
        if event["event"] == "step" and event["do"] == "copy":
            copied.add(event["machine"])
        elif event["event"] == "copy" and event["machine"] not in copied:
            raise Broken(event["t"], [event["machine"]], f"{event['machine']} was refused as a copy, and it has none")
