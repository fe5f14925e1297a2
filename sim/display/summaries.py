"""What Jupyter shows for each of the simulator's values. However large the value, its summary is bounded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from uberbot.core.timetext import format_duration
from uberbot.sim.display.markup import Content, Table, element, heading, html
from uberbot.sim.display.wording import clock, roughly, setting, shortened, state

if TYPE_CHECKING:
    from uberbot.sim.result import Result
    from uberbot.sim.scenario import Scenario
    from uberbot.sim.snapshot import Snapshot
    from uberbot.sim.sweeping import Sweep
    from uberbot.sim.world import World


def of_scenario(scenario: Scenario) -> str:
    machines = [name + " (no replica)" * (name in scenario.no_replica) for name in scenario.machines]
    links = "every pair" if scenario.links is None else ", ".join(f"{a} to {b}" for a, b in scenario.links) or "none"
    routines = [
        (
            spec.name,
            f"{spec.schedule(scenario.start_s)} {spec.zone or ''}",
            f"pinned to {spec.pin}" if spec.pin else "never twice" if spec.never_twice else "unpinned",
        )
        for spec in scenario.routines
    ]
    steps = [(format_duration(step.at), clock(scenario, step.at), str(step.action)) for step in scenario.steps]
    return html(
        heading("Scenario", *setting(scenario)),
        *([element("p", scenario.about)] if scenario.about else []),
        element("p", f"Machines: {shortened(', '.join(machines), 400)}. Links: {shortened(links, 400)}."),
        *_tables(Table(("routine", "schedule", "runs"), routines), Table(("at", "time", "step"), steps)),
    )


def of_world(world: World) -> str:
    scenario = world.cluster.scenario
    rows = [
        (
            seen.name,
            state(seen.state),
            _lease(seen),
            str(len(seen.memory)),
            str(len(seen.conflicts)),
            _error(world, seen),
        )
        for seen in map(world.machine, scenario.machines)
    ]
    now = f"{clock(scenario, world.now_s)} {scenario.zone}, {roughly(world.now_s)} in"
    return html(
        heading("World", now, f"seed {world.seed}", f"{world.engine} engine"),
        Table(("machine", "state", "lease", "memories", "conflicts", "clock"), rows).element(),
    )


def of_snapshot(seen: Snapshot) -> str:
    memory = [(key, _text(seen, key)) for key in sorted({*seen.memory, *seen.conflicts})]
    mailboxes = [
        (
            address,
            str(box.waiting),
            ", ".join(box.in_flight),
            ", ".join(box.stalled),
            "" if box.alarm_in_s is None else f"in {roughly(box.alarm_in_s)}",
        )
        for address, box in seen.mailboxes.items()
    ]
    return html(
        heading(seen.name, state(seen.state), _lease(seen), f"its clock says {seen.clock:%Y-%m-%d %H:%M:%S} UTC"),
        *_tables(
            Table(("key", "text"), memory), Table(("mailbox", "waiting", "in flight", "stalled", "alarm"), mailboxes)
        ),
    )


def of_result(result: Result) -> str:
    rows = [("✓ pass" if check.ok else "✗ FAIL", check.name, check.detail) for check in result.checks]
    return html(heading(verdict(result), *setting(result.scenario)), Table(("", "check", "detail"), rows).element())


def of_sweep(found: Sweep) -> str:
    failures = [(str(f.seed), f.check, str(len(f.scenario.steps)), f.detail) for f in found.failures]
    reached = Table(("situation", "seeds"), [(name, f"{count:,}") for name, count in found.situations.items()])
    return html(
        heading("Sweep", *_tally(found), *["interrupted"] * found.interrupted),
        *_tables(Table(("seed", "fails", "steps when shrunk", "detail"), failures, 10)),
        element("details", element("summary", "Rare situations reached"), reached.element()),
    )


def of_progress(found: Sweep) -> str:
    return html(element("progress", value=str(found.seeds), max=str(found.planned)), " ", " · ".join(_tally(found)))


def verdict(result: Result) -> str:
    failed = [check.name for check in result.checks if not check.ok]
    return f"Fails {', '.join(failed)}" if failed else "Every check passes"


def differences(ours: Sequence[Snapshot], theirs: Sequence[Snapshot], names: tuple[str, str]) -> Table:
    rows = []
    for a, b in zip(ours, theirs, strict=True):
        keys = sorted({*a.memory, *a.conflicts, *b.memory, *b.conflicts})
        pairs = [("state", state(a.state), state(b.state)), ("lease", _lease(a), _lease(b))]
        pairs += [(f"memory {key!r}", _text(a, key), _text(b, key)) for key in keys]
        rows += [(a.name, *pair) for pair in pairs if pair[1] != pair[2]]
    return Table(("machine", "differs in", *names), rows)


def _tables(*tables: Table) -> list[Content]:
    return [table.element() for table in tables if table.rows]


def _tally(found: Sweep) -> list[str]:
    hours = f"{found.simulated_s / 3600:,.0f} simulated hours"
    return [f"{found.seeds:,} of {found.planned:,} seeds", hours, f"{len(found.failures):,} failed"]


def _lease(seen: Snapshot) -> str:
    if not (lease := seen.lease):
        return "knows of no holder"
    return f"holds term {lease.term}" if lease.acting else f"knows of {lease.holder} in term {lease.term}"


def _text(seen: Snapshot, key: str) -> str:
    shown = repr(seen.memory[key]) if key in seen.memory else "nothing"
    return shown + (f", in conflict with {', '.join(map(repr, others))}" if (others := seen.conflicts.get(key)) else "")


def _error(world: World, seen: Snapshot) -> str:
    error_s = round(seen.clock.timestamp() - world.cluster.scenario.start_s - world.now_s, 3)
    return f"{roughly(abs(error_s))} {'ahead' if error_s > 0 else 'behind'}" if error_s else "right"
