"""Makes one history of the machines' traces and of what the drill did to them. All were timed by one true clock."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from uberbot.core.stamps import MachineId
from uberbot.sim.history import Event


def read(trace: Path, ids: Mapping[str, MachineId], starts: Sequence[str]) -> Iterator[Event]:
    """Up to the machine's last word, with a name wherever there was an id."""
    names = {machine: json.dumps(name)[1:-1] for name, machine in ids.items()}
    hows = iter(starts)
    for line in re.sub("|".join(names), lambda found: names[found[0]], trace.read_text()).splitlines():
        event = json.loads(line)
        yield event | {"how": next(hows)} if event["event"] == "up" else event
        if event["event"] in ("final", "member"):
            return


def merged(events: Iterable[Event], began_s: float, end_s: float) -> list[Event]:
    """Setting up counts as t = 0, and reading the machines as t = `end_s`.

    A frozen or dead process cannot record that it has ceased to hold, so that is added. One that is thawed holds as
    before, until it says otherwise.
    """
    history: list[Event] = []
    terms: dict[str, int] = {}
    frozen: dict[str, int] = {}
    for event in sorted(events, key=lambda event: (event["event"] in ("final", "member"), event["t"])):
        kind, machine, early = event["event"], event.get("machine", ""), event["t"] < began_s
        t = end_s if kind in ("final", "member") else min(max(round(event["t"] - began_s, 6), 0.0), end_s)
        if kind == "hold":
            terms[machine] = event["term"]
        elif kind == "release":
            del terms[machine]
        elif kind == "down" and machine in terms:
            history.append({"t": t, "event": "release", "machine": machine, "term": terms[machine]})
            frozen[machine] = terms.pop(machine)
        if not (early and kind == "link"):
            history.append(event | {"t": t})
        if kind == "up" and (term := frozen.pop(machine, None)) and event["how"] == "wake":
            terms[machine] = term
            history.append({"t": t, "event": "hold", "machine": machine, "term": term})
    return history
