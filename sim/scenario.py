"""A scenario: some machines, their routines, and the story of what happens to them.

It is plain data, so a random one can be shrunk, saved, read and replayed like one that a person wrote.
A `Scenario` that exists is valid.
"""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

import tomli_w

from uberbot.core.errors import BadInput, unknown
from uberbot.core.limits import PAGE_KEYS_MAX, SCENARIO_BYTES_MAX
from uberbot.core.timetext import format_instant, parse_duration, parse_instant
from uberbot.core.timing import GRACE_S, Timing
from uberbot.sim.display import summaries
from uberbot.sim.fields import Duration, Fields, Instant, Latency, Name, Read, Text, Zone, items, within
from uberbot.sim.files import save
from uberbot.sim.routine_spec import RoutineSpec
from uberbot.sim.steps import Action, Step
from uberbot.sim.steps.routine_asks import Add
from uberbot.sim.topology import Topology
from uberbot.sim.validation import validate
from uberbot.sim.verbs import Verbs

When: TypeAlias = float | str | datetime
"""A duration since the start, or an instant."""

_BUNDLED = files("uberbot.sim") / "scenarios"


def _tables(label: str, from_table: Callable[[object], object]) -> Read:
    def read(tables: object) -> tuple[object, ...]:
        if isinstance(tables, dict):
            raise BadInput(f"{label}: write [[{label}]], with two pairs of brackets")
        with within(label):
            listed = items(tables)
        found = []
        for number, table in enumerate(listed, 1):
            with within(f"{label} {number}"):
                found.append(from_table(table))
        return tuple(found)

    return Read(read, lambda values: [value.to_table() for value in values])


@dataclass(frozen=True)
class Scenario(Fields):
    """Takes the fields of a scenario file, in the same spellings; `routines` and `steps` are lists of tables.

    >>> Scenario(machines=["desk", "laptop"], duration="2h").at("10m").crash("desk").at("1h").restart("desk")
    """

    machines: tuple[Name, ...]
    duration: Duration | None = None
    """A file must give it. In code it may be left out: the run then ends once all is calm after the last step."""
    about: Text = ""
    start: Instant = datetime(2027, 1, 1, tzinfo=UTC)
    seed: int = 0
    zone: Zone = "UTC"
    grace: Duration = GRACE_S
    links: tuple[tuple[Name, Name], ...] | None = None
    no_replica: tuple[Name, ...] = ()
    latency: Latency = (0.005, 0.05)
    actor_delay: Duration = 0.0
    wire: bool = False
    page_keys: int = PAGE_KEYS_MAX
    engine: Literal["step", "trio"] | None = None
    routines: Annotated[tuple[RoutineSpec, ...], _tables("routine", RoutineSpec.from_table)] = field(
        default=(), metadata={"label": "routine", "numbered": True}
    )
    steps: Annotated[tuple[Step, ...], _tables("step", Step.from_table)] = field(
        default=(), metadata={"label": "step", "numbered": True}
    )
    """In the order that they apply."""

    def __post_init__(self) -> None:
        super().__post_init__()
        validate(self)
        object.__setattr__(self, "steps", tuple(sorted(self.steps, key=lambda step: step.at)))

    @staticmethod
    def bundled() -> list[str]:
        return sorted(entry.name.removesuffix(".toml") for entry in _BUNDLED.iterdir() if entry.name.endswith(".toml"))

    @classmethod
    def load(cls, name_or_path: str | PathLike[str]) -> Self:
        """A bundled scenario by its name, or else a TOML file."""
        path = Path(name_or_path).expanduser()
        bundled = isinstance(name_or_path, str) and name_or_path.lower() in cls.bundled()
        try:
            with (_BUNDLED / f"{path.name.lower()}.toml" if bundled else path).open("rb") as file:
                data = file.read(SCENARIO_BYTES_MAX + 1)
        except FileNotFoundError:
            raise BadInput(f"no such file, and {unknown('bundled scenario', str(path), cls.bundled())}") from None
        except OSError as error:
            raise BadInput(f"cannot read {path}: {error.strerror}") from None
        with within(str(name_or_path)):
            if len(data) > SCENARIO_BYTES_MAX:
                raise BadInput(f"the file is over the limit of {SCENARIO_BYTES_MAX:,} bytes")
            try:
                table = tomllib.loads(data.decode("utf-8-sig"))
            except UnicodeDecodeError:
                raise BadInput("the file is not UTF-8 text; save it as UTF-8") from None
            except (ValueError, RecursionError) as error:
                raise BadInput(f"the file is not valid TOML: {error}") from None
            scenario = cls.from_table(table)
            if scenario.duration is None:
                raise BadInput("""the field 'duration' is missing; add a line such as duration = "1d\"""")
            return scenario

    def to_toml(self) -> str:
        table = {"machines": None, "duration": None} | replace(self, duration=self.end_s).to_table()
        tables = [(label, entry) for label in ("routine", "step") for entry in table.pop(label, None) or ()]
        return "\n".join([_lines(table), *(f"[[{label}]]\n{_lines(entry)}" for label, entry in tables)])

    def save(self, path: str | PathLike[str]) -> None:
        save(path, self.to_toml().encode())

    def at(self, when: When) -> "Verbs[Self]":
        """Each verb of the result returns this scenario with that step added."""
        at_s = self.seconds(when)
        return _At(lambda action: replace(self, steps=(*self.steps, Step(at_s, action))))

    def seconds(self, when: When, label: str = "at") -> float:
        """True seconds since the start. An error names the argument by `label`."""
        with within(label):
            if not (isinstance(when, datetime) or re.match(r"\s*\d{4}-", str(when))):
                return parse_duration(when)
            if (t := round(parse_instant(when, self.zone) - self.start_s, 6)) < 0:
                raise BadInput(f"{when} is before the start, {format_instant(self.start_s)}")
            return t

    @cached_property
    def timing(self) -> Timing:
        return Timing(self.grace)

    @cached_property
    def start_s(self) -> float:
        return parse_instant(self.start)

    @property
    def end_s(self) -> float:
        if self.duration is not None:
            return self.duration
        return max((step.at for step in self.steps), default=0) + self.grace * (2 + len(self.machines) // 10)

    @property
    def replicas(self) -> list[str]:
        return [machine for machine in self.machines if machine not in self.no_replica]

    @property
    def all_routines(self) -> list[RoutineSpec]:
        return [*self.routines, *(step.action.routine for step in self.steps if isinstance(step.action, Add))]

    def topology(self) -> Topology:
        return Topology(self.machines, self.links, self.latency)

    def _repr_html_(self) -> str:
        return summaries.of_scenario(self)


class _At(Verbs[Any]):
    def __init__(self, extend: Callable[[Action], Scenario]) -> None:
        self._extend = extend

    def do(self, action: Action) -> Scenario:
        return self._extend(action)


def _lines(table: dict[str, Any]) -> str:
    """One line to a field, as a person would write it. tomli-w gives every list item a line of its own."""

    def inline(value: object) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(inline, value))}]"
        if isinstance(value, datetime):
            return format_instant(parse_instant(value))
        if isinstance(value, dict):
            return f"{{ {', '.join(f'{key} = {inline(item)}' for key, item in value.items())} }}"
        return tomli_w.dumps({"": value}).removeprefix('"" = ').rstrip("\n")

    return "".join(f"{key} = {inline(value)}\n" for key, value in table.items())
