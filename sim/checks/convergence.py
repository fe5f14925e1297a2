"""After calm, connected machines show the same state, also through a relay.

What was changed too near the end to have travelled is left out of the comparison, key by key.
"""

from collections.abc import Iterator

from uberbot.sim.checks.facts import Broken, Facts, Group, counted
from uberbot.sim.history import Event
from uberbot.sim.steps.bot_asks import Edit, Forget, Home, Remember, Zone
from uberbot.sim.steps.routine_asks import Add, OnRoutine

_TABLES = ("memory", "conflicts", "profile", "profile_conflicts", "routines")


def check(facts: Facts) -> str:
    groups = [group for group in facts.calm_groups() if len(group) > 1]
    if not groups:
        return "nothing to compare: no two machines end the run connected and calm"
    recent = set(_recent(facts))
    for group in groups:
        # A replica shows more than a bare member does, so one goes first if there is one.
        first, *others = sorted(group, key=lambda machine: (machine not in facts.finals, machine))
        for other in others:
            _compare(facts.views[first], facts.views[other], recent)
        _reach(facts, group)
    return f"{counted(sum(map(len, groups)), 'connected machine')} show the same state"


def _recent(facts: Facts) -> Iterator[str]:
    sync_s = facts.sync_s(facts.eras[-1])
    for t, action in facts.steps:
        match action:
            case Remember(_, key) | Forget(_, key) | Edit(_, key) if t > facts.end_s - sync_s:
                yield key
            case Home() | Zone() if t > facts.end_s - sync_s:
                yield "chosen" if isinstance(action, Home) else "zone"
            # A pin takes four trips to move: the wish, two rounds of consent, and the grant.
            case OnRoutine(_, name) if t > facts.end_s - 4 * sync_s:
                yield name
            case Add(_, spec) if t > facts.end_s - 2 * sync_s:
                yield spec.name


def _compare(ours: Event, theirs: Event, recent: set[str]) -> None:
    pairs: list[tuple[str, str, object, object]] = [
        (key, key, ours[key], theirs[key]) for key in ("zone", "chosen") if key in theirs
    ]
    for table in _TABLES:
        if table in theirs and ours[table] != theirs[table]:
            keys = sorted(ours[table].keys() | theirs[table].keys())
            pairs += [(key, f"{table} {key!r}", ours[table].get(key), theirs[table].get(key)) for key in keys]
    for key, label, left, right in pairs:
        if left != right and key not in recent:
            a, b = ours["machine"], theirs["machine"]
            raise Broken(ours["t"], [a, b], f"{a} and {b} differ on {label}: {left!r} against {right!r}")


def _reach(facts: Facts, group: Group) -> None:
    """Each replica knows which machines are away, once a stalled link has had time to show itself."""
    if not facts.knows_who_is_away:
        return
    for machine in sorted(group & facts.finals.keys()):
        if (reachable := facts.finals[machine]["reachable"]) != sorted(group):
            what = f"{machine} takes {reachable} to be reachable, though {sorted(group)} are"
            raise Broken(facts.end_s, group, what)
