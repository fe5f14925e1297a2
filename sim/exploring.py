"""The pictures and frames of a run, shared by a finished `Result` and by a `World` so far.

Each imports its library when it is called. A moment is a duration since the start, or an instant.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING

from uberbot.core.errors import BadInput, unknown
from uberbot.core.timetext import format_duration
from uberbot.sim.analysis.lags import Lag, lags
from uberbot.sim.analysis.messages import Message
from uberbot.sim.analysis.slots import SlotFate, slot_fates
from uberbot.sim.checks.facts import Tenure
from uberbot.sim.files import save
from uberbot.sim.scenario import When

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from uberbot.sim.display.markup import Table
    from uberbot.sim.result import Result


class Explorable:
    def _judged(self) -> Result:
        raise NotImplementedError

    def timeline(self, start: When = 0, end: When | None = None, *, ax: Axes | None = None) -> Figure:
        """A lane for each machine and routine: terms, outages, runs, duplicates and missed slots."""
        from uberbot.sim.pictures import timeline

        result = self._judged()
        return timeline.draw(result, *_window(result, start, end), ax)

    def topology(self, at: When | None = None, *, ax: Axes | None = None) -> Figure:
        """The machines and their paths at a moment, by default the last."""
        from uberbot.sim.pictures import topology

        result = self._judged()
        return topology.draw(result, _moment(result, "at", at), ax)

    def sequence(
        self,
        start: When = 0,
        end: When | None = None,
        *,
        machines: Collection[str] | None = None,
        kinds: Collection[str] | None = None,
        rows: int = 40,
        ax: Axes | None = None,
    ) -> Figure:
        """The first `rows` messages of a window, with the lost ones. It plays the run again up to there."""
        from uberbot.sim.analysis.replay import messages
        from uberbot.sim.pictures import sequence

        result = self._judged()
        window, columns = _window(result, start, end), _chosen("machine", machines, result.scenario.machines)
        if rows < 1:
            raise BadInput(f"rows: {rows} is too few; ask for at least one")
        sent = messages(result, *window)
        wanted = _chosen("kind of message in this window", kinds, {message.kind for message in sent})
        shown = [m for m in sent if m.kind in wanted and m.sender in columns and m.receiver in columns]
        return sequence.draw(result, *window, columns, shown, rows, ax)

    def lag(self, start: When = 0, end: When | None = None, *, ax: Axes | None = None) -> Figure:
        """For each machine, the age of the oldest write that it lacks."""
        from uberbot.sim.pictures import lag

        result = self._judged()
        return lag.draw(result, *_window(result, start, end), ax)

    def story(self) -> Table:
        """What `uberbot sim run` tells."""
        from uberbot.sim.display.story import story

        return story(self._judged())

    def to_frame(self) -> DataFrame:
        """The history, a row to an event."""
        from uberbot.sim.analysis import frames

        result = self._judged()
        return frames.timed(frames.of_tables(result.history), result.scenario)

    def terms(self) -> DataFrame:
        """A row for each stretch in which a machine acted as holder."""
        from uberbot.sim.analysis import frames

        result = self._judged()
        tenures = (replace(held, end_s=min(held.end_s, result.simulated_s)) for held in result.facts.tenures)
        return frames.timed(frames.of_values(Tenure, tenures), result.scenario, "start_s")

    def slots(self) -> DataFrame:
        """A row for each slot of each routine, with what became of it."""
        from uberbot.sim.analysis import frames

        result = self._judged()
        return frames.timed(frames.of_values(SlotFate, slot_fates(result.facts)), result.scenario)

    def lags(self) -> DataFrame:
        """A row for each write and each other machine, with how long it took to get there."""
        from uberbot.sim.analysis import frames

        result = self._judged()
        return frames.timed(frames.of_values(Lag, lags(result.facts)), result.scenario)

    def messages(self, start: When = 0, end: When | None = None) -> DataFrame:
        """A row for each message sent in a window. It plays the run again up to there."""
        from uberbot.sim.analysis import frames, replay

        result = self._judged()
        sent = replay.messages(result, *_window(result, start, end))
        return frames.timed(frames.of_values(Message, sent), result.scenario)

    def save_report(self, path: str | PathLike[str]) -> None:
        """Writes the page of `uberbot sim run --html`."""
        from uberbot.sim.report import page

        save(path, page(self._judged()).encode())


def _moment(result: Result, label: str, when: When | None) -> float:
    t = result.simulated_s if when is None else result.scenario.seconds(when, label)
    if t > result.simulated_s:
        raise BadInput(f"{label}: {when} is after the end; the run lasts {format_duration(result.simulated_s)}")
    return t


def _window(result: Result, start: When, end: When | None) -> tuple[float, float]:
    """One that runs past the end of the run stops there."""
    start_s = _moment(result, "start", start)
    end_s = result.simulated_s if end is None else result.scenario.seconds(end, "end")
    if end is not None and end_s <= start_s:
        raise BadInput(f"end: {end} is not after the start, {start}; both count from the start of the run")
    return start_s, min(end_s, result.simulated_s)


def _chosen(what: str, wanted: Collection[str] | None, known: Collection[str]) -> list[str]:
    names = list(dict.fromkeys(known if wanted is None else [wanted] if isinstance(wanted, str) else wanted))
    for name in names:
        if name not in known:
            raise BadInput(unknown(what, name, known))
    return names
