"""A history as a story that a newcomer can read."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from uberbot.core.timetext import format_duration
from uberbot.sim.checks.facts import counted, listed
from uberbot.sim.history import Event
from uberbot.sim.result import Result
from uberbot.sim.steps import Ask

_REASONS = {
    "promotion": "",
    "silence": ", having heard no beat for the grace",
    "holder-gone": " at once: the holder's port refuses",
    "request": ", as asked",
    "hand-over": ", handed over",
    "homecoming": ", handed back to the chosen home",
}
_PROMPT_S = 5.0
"""A write that arrives within this long is not news."""
_REPEATS_SHOWN = 4


@dataclass(frozen=True, slots=True)
class Line:
    t: float
    tone: Literal["fault", "person", "lease", "run", "merge", "warning"]
    text: str
    repeats: str | None = None
    """Neighbouring lines with a value here are routine, and may be summed up under it."""


class Narrator:
    def __init__(self, result: Result) -> None:
        self._result = result
        self._zone = ZoneInfo(result.scenario.zone)
        self._actions = (step.action for step in result.scenario.steps)
        self._ballots: dict[str, Event] = {}
        self._held: dict[str, int] = {}
        self._runners: dict[tuple[str, int], list[str]] = defaultdict(list)
        self._written_s: dict[str, float] = {}

    def clock(self, t: float) -> str:
        """True time, in the person's zone."""
        return f"{datetime.fromtimestamp(self._result.scenario.start_s + t, self._zone):%a %d %b %H:%M:%S}"

    def timeline(self) -> list[Line]:
        lines: list[Line] = []
        merges: dict[str, tuple[int, dict[str, str]]] = {}
        for event in self._result.history:
            if event["event"] == "store" and (merged := self._merged(event)):
                # One line for all that a machine learns in one sync.
                index, keys = merges.get(event["machine"], (-1, {}))
                if index < 0 or event["t"] - lines[index].t > _PROMPT_S:
                    index, keys = merges[event["machine"]] = (len(lines), {})
                    lines.append(Line(event["t"], "merge", ""))
                keys[event["key"]] = merged
                what = ", ".join(keys.values()) if len(keys) <= 4 else counted(len(keys), "key")
                lines[index] = Line(lines[index].t, "merge", f"{event['machine']} merges {what}")
            elif line := self._line(event):
                lines.append(line)
        return list(_summed(lines))

    def ending(self) -> Iterator[str]:
        """What the replicas show at the end. Those that agree are told of together."""
        agreeing: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for final in self._result.history:
            if final["event"] == "final":
                agreeing[tuple(self._view(final))].append(final["machine"])
        for view, machines in agreeing.items():
            yield f"At the end, {listed(machines)} show{'s' * (len(machines) == 1)}:"
            yield from (f"  {line}" for line in view)

    def _view(self, final: Event) -> Iterator[str]:
        yield f"{final['holder']} holds term {final['term']}"
        keys = sorted(final["memory"].keys() | final["conflicts"].keys())
        for key in keys[:8]:
            others = final["conflicts"].get(key)
            shown = f"{key} = {final['memory'][key]!r}" if key in final["memory"] else f"{key} is forgotten"
            yield shown + (f", in conflict with {', '.join(map(repr, others))}" if others else "")
        if len(keys) > 8:
            yield f"and {counted(len(keys) - 8, 'more key')}"
        for name, runs in final["runs"].items():
            slots: dict[str, set[int]] = defaultdict(set)
            for run in runs:
                slots[run["state"]].add(run["slot_id"])
            states = ", ".join(f"{len(slots[state])} {state}" for state in sorted(slots, reverse=True))
            doubled = sum(duplicate["routine"] == name for duplicate in final["duplicates"])
            yield f"{name}: {states or 'not yet due'}" + (f", {counted(doubled, 'duplicate')}" if doubled else "")

    def _line(self, event: Event) -> Line | None:
        t, machine = event["t"], event.get("machine", "")
        match event["event"]:
            case "step":
                action = next(self._actions)
                writes = f"{machine} writes to memory" if event["do"] in ("remember", "forget") else None
                return Line(t, "person" if isinstance(action, Ask) else "fault", str(action), writes)
            case "strike":
                return Line(t, "fault", f"{machine} goes down at its {event['moment']} moment")
            case "down" | "up" if event["how"] == "disk":
                return Line(
                    t, "fault", f"{machine} {'rejoins' if event['event'] == 'up' else 'cannot write, and withdraws'}"
                )
            case "refused":
                return Line(t, "warning", f"{machine} refuses: {event['why']}")
            case "copy":
                return Line(t, "warning", f"{event['refused_by']} hears two processes of {machine}, and refuses one")
            case "ballot":
                self._ballots[machine] = event
            case "hold":
                again = self._held.get(machine) == event["term"]
                self._held[machine] = event["term"]
                why = " again" if again else _REASONS[self._ballots[machine]["reason"]]
                return Line(t, "lease", f"{machine} holds term {event['term']}{why}")
            case "release" if (known := self._ballots[machine])["holder"] != machine:
                return Line(t, "lease", f"{machine} steps down: {known['holder']} has term {known['term']}")
            case "run":
                return self._run(event)
            case "entry" if event["role"] == "assistant":
                return Line(t, "run", f"{machine} answers {event['text']!r}")
            case "entry" if event["role"] == "tool":
                return Line(t, "run", f"{machine} uses a tool: {event['text']}")
            case "entry":
                return Line(t, "warning", f"{machine} ends a turn: {event['text']}")
        return None

    def _run(self, run: Event) -> Line:
        t, text = run["t"], f"{run['machine']} runs {run['routine']}"
        earlier = self._runners[run["routine"], run["slot_id"]]
        off_s = self._result.scenario.start_s + t - datetime.fromisoformat(run["slot"]).timestamp()
        notes = []
        if abs(off_s) > 60:
            off = f"{format_duration(round(abs(off_s)))} {'late' if off_s > 0 else 'early'}"
            notes.append(off if run["late"] else f"{off} by its wrong clock")
        if earlier:
            notes.append(f"a duplicate of the run on {listed(set(earlier))}")
        line = Line(
            t, "warning" if earlier else "run", ", ".join([text, *notes]), text + " (duplicate)" * bool(earlier)
        )
        earlier.append(run["machine"])
        return Line(t, line.tone, line.text) if run["late"] else line

    def _merged(self, store: Event) -> str | None:
        oldest_s = min(self._written_s.setdefault(stamp, store["t"]) for stamp in store["texts"])
        if store["t"] - oldest_s <= _PROMPT_S:
            return None
        texts = list(store["texts"].values())
        note = " (a conflict)" if len(set(texts)) > 1 else " (forgotten)" if texts[-1] is None else ""
        return f"{store['key']}{note}"


def _summed(lines: list[Line]) -> Iterator[Line]:
    """Replaces the middle of each long stretch of routine lines by their counts."""
    stretch: list[Line] = []
    for line in [*lines, None]:
        if line and line.repeats:
            stretch.append(line)
            continue
        if len(stretch) > 2 * _REPEATS_SHOWN:
            middle: dict[str | None, int] = defaultdict(int)
            for repeat in stretch[2:-2]:
                middle[repeat.repeats] += 1
            summary = "; ".join(f"{what} {counted(count, 'time')}" for what, count in middle.items())
            stretch[2:-2] = [Line(stretch[2].t, "run", f"from here, {summary}")]
        yield from stretch
        stretch = []
        if line:
            yield line
