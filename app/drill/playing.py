"""Plays a scenario in real time, and has it judged.

Steps apply one after another, and the history has the time at which each really did. One that is slow, such as a
restart, delays the rest of the story by as much. However a drill ends, its processes end with it.
"""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import trio

from uberbot.app.drill import traces
from uberbot.app.drill.homes import furnish
from uberbot.app.drill.lag import Lag
from uberbot.app.drill.paths import Paths, State
from uberbot.app.drill.process import PATIENCE_S, POLL_S, Process
from uberbot.app.drill.steps import playable, request_of
from uberbot.core.errors import BadInput, Refused
from uberbot.core.limits import PAGE_KEYS_MAX
from uberbot.sim import steps
from uberbot.sim.checks import Verdict, judge
from uberbot.sim.clock import Wall
from uberbot.sim.cluster import Cluster
from uberbot.sim.history import Event
from uberbot.sim.result import Result
from uberbot.sim.scenario import Scenario
from uberbot.sim.steps import bot_asks, machine_faults, membership, network_faults, talk

_STARTS_MAX = 5


def play(scenario: Scenario, root: Path) -> Result:
    """`root` is an empty folder, which is left with each machine's home, log and trace."""
    for number, step in enumerate(scenario.steps, 1):
        if not playable(step.action):
            raise BadInput(f"step {number} ({step.action}) can only be simulated; leave it out, or use `sim run`")
    lag = Lag(scenario)
    for number in range(1, _STARTS_MAX + 1):
        (folder := root / f"start-{number}").mkdir()
        try:
            outcome = trio.run(_play, scenario, folder, lag)
        except* Refused as refusals:
            raise _first(refusals) from None
        if outcome:
            break
    else:
        raise Refused("a grace went by before the drill could begin; use a longer one, or a quieter host")
    history, end_s = outcome
    judged = replace(lag.applied(), duration=end_s, page_keys=PAGE_KEYS_MAX)
    return Result(judged, history, [*judge(judged, history), _health(history, lag)], deliveries=0)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _health(history: list[Event], lag: Lag) -> Verdict:
    """In the simulator, an actor that raises ends the run."""
    for event in history:
        if event["event"] == "error":
            what = f"the {event['actor']} actor of {event['machine']} raised {event['error']}; see its log"
            return Verdict("health", False, what, event["t"], (event["machine"],))
    return Verdict("health", True, f"no actor raised; {lag}")


async def _play(scenario: Scenario, root: Path, lag: Lag) -> tuple[list[Event], float] | None:
    """The history and its length, or None after a false start."""
    async with trio.open_nursery() as nursery:
        drill = _Drill(scenario, root, Paths(scenario, nursery))
        try:
            if not await drill.begin():
                return None
            nursery.start_soon(lag.measure)
            at_s = 0.0
            for step in scenario.steps:
                await trio.sleep(step.at - at_s)
                await drill.take(step)
                at_s = step.at
            await lag.sleep(scenario.end_s - at_s)
            outcome = await drill.conclude()
        finally:
            drill.close()
            nursery.cancel_scope.cancel()
    return outcome


class _Drill:
    def __init__(self, scenario: Scenario, root: Path, paths: Paths) -> None:
        self._scenario = scenario
        self._paths = paths
        self._events: list[Event] = []
        self._began_s = time.time()
        self._walls = dict.fromkeys(scenario.machines, Wall(scenario.start_s))
        self._ids: dict[str, str] = {}
        self._processes: dict[str, Process] = {}
        scenario.save(script := root / "script.toml")
        for number, name in enumerate(scenario.machines, 1):
            detours = [f"--dial={b}={port.address}" for (a, b), port in paths.proxies.items() if a == name]
            options = [f"--name={name}", "--listen", paths.ports[name].address, f"--script={script}", *detours]
            label = f"{number}-{''.join(filter(str.isalnum, name))[:20]}"
            self._processes[name] = Process(root, label, options, scenario.grace)

    def close(self) -> None:
        for process in self._processes.values():
            process.kill()
        self._paths.close()

    async def begin(self) -> bool:
        """The wall clocks stand still until all is linked, and no machine counts silence while another starts.

        Returns False if the host was so slow that the first holder lost its term even so.
        """
        folders = {name: process.folder for name, process in self._processes.items()}
        self._ids = furnish(self._scenario, folders, {name: port.address for name, port in self._paths.ports.items()})

        async def start(process: Process) -> None:
            # Just past the start, so that rounding never puts the routines' making in the future.
            process.set_clock(Wall(self._scenario.start_s, 0.001, drift=-1), self._began_s)
            await process.start("start", ready=False)
            await process.freeze()

        async with trio.open_nursery() as nursery:
            for process in self._processes.values():
                nursery.start_soon(start, process)
        for process in self._processes.values():
            process.thaw()
        with trio.move_on_after(PATIENCE_S) as waiting:
            for name, process in self._processes.items():
                linked = {name, *self._paths.topology.graph[name]}
                while True:
                    status = await process.status()
                    if {row.name for row in status.machines if row.direct} == linked:
                        break
                    await trio.sleep(POLL_S)
                if status.home and status.home.term > 1:
                    return False
        if waiting.cancelled_caught:
            raise Refused("the machines did not link with each other; see their logs")
        self._began_s = time.time() - 0.002
        for name, process in self._processes.items():
            process.set_clock(self._walls[name], self._began_s)
        return True

    async def conclude(self) -> tuple[list[Event], float]:
        """The paths fall silent first, so that no machine shows what another did after its own last word."""
        up = [name for name, state in self._paths.states.items() if state == "up"]
        for name in up:
            self._paths.enter(name, "sleep")
        end_s = round(time.time() - self._began_s, 6)

        async def conclude(name: str) -> None:
            self._check_is_alive(name)
            await self._processes[name].ask("conclude", bot=Cluster.bot)

        async with trio.open_nursery() as nursery:
            for name in up:
                nursery.start_soon(conclude, name)
        for process in self._processes.values():
            process.kill()
            self._events += traces.read(process.trace, self._ids, process.starts)
        return traces.merged(self._events, self._began_s, end_s), end_s

    async def take(self, step: steps.Step) -> None:
        action = step.action
        if isinstance(action, machine_faults.Backup):
            async with (process := self._processes[action.machine]).between_commits():
                self._record("step", **step.to_event())
                await trio.to_thread.run_sync(process.back_up)
            return
        t = self._record("step", **step.to_event())
        if isinstance(action, network_faults.Reshape):
            self._paths.reshape(action)
        elif isinstance(action, steps.OnMachine):
            self._check_is_alive(action.machine)
            await self._affect(action.machine, action, t)

    async def _affect(self, name: str, action: steps.Action, t: float) -> None:
        process, state = self._processes[name], self._paths.states[name]
        match action:
            case machine_faults.Crash():
                await self._end(name, cast(State, action.verb()))
            case machine_faults.Stop() if state == "up":
                await process.stop()
                self._enter(name, "stop")
            case machine_faults.Stop():
                await self._end(name, "stop")
            case machine_faults.Restart():
                await self._end(name, "kill")
                await self._start(name, "restart")
            case machine_faults.Restore():
                await self._end(name, "crash")
                await trio.to_thread.run_sync(process.restore)
                if any(isinstance(step.action, membership.Unlink) for step in self._scenario.steps):
                    self._record("revoked", machine=name, peers=[])  # The process records those of the backup.
                await self._start(name, "restore")
            case machine_faults.Sleep() if state == "up":
                await process.freeze()
                self._enter(name, "sleep")
            case machine_faults.Wake() if state == "sleep":
                self._record("up", machine=name, how="wake")
                self._paths.enter(name, "up")
                process.thaw()
            case machine_faults.Skew(_, by_s, drift):
                self._walls[name] = self._walls[name].skewed(t, by_s, drift)
                process.set_clock(self._walls[name], self._began_s)
            case steps.Ask():
                await self._ask(name, action)

    async def _ask(self, name: str, action: steps.Ask) -> None:
        process, request = self._processes[name], request_of(action)
        assert request
        try:
            if self._paths.states[name] != "up":
                raise Refused("the machine is asleep" if process.exists else "the machine is down")
            if isinstance(action, bot_asks.Join):  # What a demotion left would be in the way.
                for bot in await process.ask("bots"):
                    await process.ask("remove_bot", name=bot.name)
            await process.ask(request[0], **request[1])
        except (BadInput, Refused) as refusal:
            self._record("refused", machine=name, do=action.verb(), why=str(refusal))
            return
        if isinstance(action, bot_asks.Edit):  # The answer has no stamp. The disk's own record of it is still judged.
            self._record("ack", machine=name, do=action.verb())
        elif not isinstance(action, bot_asks.Remember | bot_asks.Forget | talk.Say):  # The machine traces these.
            event, fields = action.acknowledged(None)
            self._record(event, machine=name, **fields)

    async def _start(self, name: str, how: str) -> None:
        await self._processes[name].start(how)
        self._paths.enter(name, "up")

    async def _end(self, name: str, death: State) -> None:
        process = self._processes[name]
        if process.exists or (death == "crash" and self._paths.states[name] != "crash"):
            await process.freeze()
            self._enter(name, death)
            process.kill()

    def _enter(self, name: str, state: State) -> None:
        self._record("down", machine=name, how=state)
        self._paths.enter(name, state)

    def _check_is_alive(self, name: str) -> None:
        if (process := self._processes[name]).died:
            raise Refused(f"{name} exited by itself; its log ends: {process.log.read_text()[-1000:]}")

    def _record(self, event: str, /, **fields: Any) -> float:
        self._events.append({"t": (now_s := time.time()), "event": event, **fields})
        return round(now_s - self._began_s, 6)
