"""The rare situations that a sweep is meant to reach. One that it never reaches is a blind spot."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, get_args

from uberbot.sim.history import Event, by_kind
from uberbot.sim.node import Moment

_Events: TypeAlias = Mapping[str, Sequence[Event]]


def _any(event: str, **fields: object) -> Callable[[_Events], bool]:
    return lambda events: any(fields.items() <= found.items() for found in events[event])


def _shown(events: _Events, table: str) -> Iterator[Any]:
    return (value for final in events["final"] for value in final[table].values())


def _state(state: str) -> Callable[[_Events], bool]:
    return lambda events: any(run["state"] == state for runs in _shown(events, "runs") for run in runs)


def _differ(event: str, on: str, *within: str) -> Callable[[_Events], bool]:
    """Whether two events agree on the fields `within`, and differ `on` another."""

    def found(events: _Events) -> bool:
        distinct = {(tuple(found[field] for field in within), found[on]) for found in events[event]}
        return any(count > 1 for count in Counter(same for same, _ in distinct).values())

    return found


SITUATIONS: dict[str, Callable[[_Events], bool]] = {
    "takeover after the grace": _any("ballot", reason="silence"),
    "fast takeover": _any("ballot", reason="holder-gone"),
    "hand-over on a clean stop": _any("ballot", reason="hand-over"),
    "a chosen home's return": _any("ballot", reason="homecoming"),
    "two holders of one term": _differ("hold", "machine", "term"),
    "a stalled connection": _any("link", why="it stopped answering"),
    "a failed commit": _any("down", how="disk"),
    "a restore": _any("up", how="restore"),
    "a late join": _any("ack", do="join"),
    "a replica that leaves": _any("ack", do="leave"),
    "a demotion": _any("ack", do="demote"),
    "a second uberbot": _any("ack", do="promote"),
    "a revocation": _any("ack", do="unlink"),
    "a new invite": _any("ack", do="link"),
    "a conflict": lambda events: any(len(store["texts"]) > 1 for store in events["store"]),
    "a forget in a conflict": lambda events: any(
        len(store["texts"]) > 1 and None in store["texts"].values() for store in events["store"]
    ),
    "a routine in conflict": lambda events: any(routine["conflicts"] for routine in _shown(events, "routines")),
    "an answer from another machine": lambda events: any(found["of"] != found["machine"] for found in events["answer"]),
    "a late run": _any("run", late=True),
    "a run too late to start": lambda events: any(
        "was skipped" in note for final in events["final"] for note in final["notes"]
    ),
    "a duplicate": _differ("claim", "origin", "routine", "slot_id"),
    "a missed slot": _state("missed"),
    "an interrupted run": _state("interrupted"),
    "an absent claimant": _state("away"),
    "a pin that moved": _differ("run", "mode", "routine"),
    "a pin left pending": lambda events: any(routine["pending"] for routine in _shown(events, "routines")),
    "rival bids for a slot": _differ("bid", "machine", "routine", "slot_id"),
    "a split vote": _differ("vote", "candidate", "routine", "slot_id"),
    "a tool call": _any("entry", role="tool"),
    "an interrupted turn": _any("entry", role="interrupted"),
    "a cancelled turn": _any("entry", role="cancelled"),
    "a failed turn": _any("entry", role="failed"),
    "a message begun on both sides": _differ("turn", "machine", "message"),
    "a borrowed model": lambda events: bool(
        {prompt["machine"] for prompt in events["prompt"]} - {turn["machine"] for turn in events["turn"]}
    ),
    "an unread post": lambda events: any(room["unread"] for room in _shown(events, "rooms")),
    **{f"a death aimed at {moment}": _any("strike", moment=moment) for moment in get_args(Moment)},
}


def reached(history: Sequence[Event]) -> list[str]:
    events = by_kind(history)
    return [name for name, found in SITUATIONS.items() if found(events)]
