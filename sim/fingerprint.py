"""A digest of everything that decides a cluster's future and its verdicts.

It walks the live objects and takes every attribute, so state that is added to an actor is covered with no change
here. It leaves out only what is named below.
"""

import hashlib
from collections import deque
from dataclasses import fields, is_dataclass
from types import FunctionType, MethodType
from typing import Any

from uberbot.actors.host import Parts, Settings
from uberbot.actors.ports import Ports
from uberbot.core.timing import Timing
from uberbot.sim.agenda import Agenda, Stream
from uberbot.sim.cluster import Cluster
from uberbot.sim.engine import StepEngine
from uberbot.sim.history import History
from uberbot.sim.network import Network

_SHARED = (Agenda, Cluster, History, Network, Parts, Ports, Settings, StepEngine, Stream, Timing)
"""The same in every branch, or taken apart below."""
_CACHE_MARKS = {
    "revision",
    "generation",
    "_generation",
    "_due_s",
    "_announced",
    "_supervised",
    "_surveyed",
    "_seen",
    "_common",
    "_tended",
    "_from_s",
    "_last_s",
}
"""They only say whether a cache is fresh or a time has passed, and between events the answer is always yes."""


def fingerprint(cluster: Cluster) -> bytes:
    names: dict[int, int] = {}

    def walk(value: Any) -> object:
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, tuple | list | deque):
            return [walk(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, dict):
            by_name = all(isinstance(key, str) for key in value)
            return [(walk(key), walk(value[key])) for key in (sorted(value) if by_name else value)]
        if isinstance(value, MethodType):
            return value.__name__, walk(value.__self__)
        if isinstance(value, type | FunctionType):
            return value.__name__
        if isinstance(value, _SHARED):
            return None
        if not hasattr(value, "__dict__"):
            if is_dataclass(value):  # Its `repr` would show a set in an order that a copy need not keep.
                return type(value).__name__, [walk(getattr(value, field.name)) for field in fields(value)]
            return value
        if id(value) in names:
            return "@", names[id(value)]
        names[id(value)] = len(names)
        return [walk(item) for name, item in vars(value).items() if name not in _CACHE_MARKS]

    machines = walk(cluster.nodes)
    due = [(at_s, repr(walk(happen)), repr(walk(subject))) for at_s, _, happen, subject in sorted(cluster.agenda.heap)]
    due.sort(key=lambda entry: entry[:2] if "arrive" in entry[1] else entry)  # A connection keeps its order.
    # No check reads link events, or depends on the order of two machines' events within one instant.
    past = [event for event in cluster.history.events if event["event"] != "link"]
    past.sort(key=lambda event: (event["t"], event.get("machine", "")))
    return hashlib.blake2b(repr((cluster.agenda.now_s, machines, due, past)).encode(), digest_size=16).digest()
