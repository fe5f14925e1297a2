"""A method for each `do`, shared by a running `World` and by `Scenario.at`."""

from collections.abc import Callable
from typing import Concatenate, Generic, ParamSpec, TypeVar

from uberbot.sim.steps import Action, bot_asks, machine_faults, membership, network_faults, routine_asks, talk, threads

P = ParamSpec("P")
R = TypeVar("R")


def _verb(action: Callable[P, Action]) -> Callable[Concatenate["Verbs[R]", P], R]:
    def method(self: "Verbs[R]", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.do(action(*args, **kwargs))

    method.__doc__ = action.__doc__
    return method


class Verbs(Generic[R]):
    def do(self, action: Action) -> R:
        raise NotImplementedError

    partition = _verb(network_faults.Partition)
    cut = _verb(network_faults.Cut)
    degrade = _verb(network_faults.Degrade)
    heal = _verb(network_faults.Heal)
    crash = _verb(machine_faults.Crash)
    kill = _verb(machine_faults.Kill)
    stop = _verb(machine_faults.Stop)
    restart = _verb(machine_faults.Restart)
    sleep = _verb(machine_faults.Sleep)
    wake = _verb(machine_faults.Wake)
    skew = _verb(machine_faults.Skew)
    fill = _verb(machine_faults.Fill)
    free = _verb(machine_faults.Free)
    backup = _verb(machine_faults.Backup)
    restore = _verb(machine_faults.Restore)
    remember = _verb(bot_asks.Remember)
    forget = _verb(bot_asks.Forget)
    edit = _verb(bot_asks.Edit)
    home = _verb(bot_asks.Home)
    zone = _verb(bot_asks.Zone)
    join = _verb(bot_asks.Join)
    leave = _verb(membership.Leave)
    demote = _verb(membership.Demote)
    promote = _verb(membership.Promote)
    unlink = _verb(membership.Unlink)
    link = _verb(membership.Link)
    copy = _verb(membership.Copy)
    report = _verb(threads.Report)
    answer = _verb(threads.Answer)
    add = _verb(routine_asks.Add)
    pin = _verb(routine_asks.Pin)
    reword = _verb(routine_asks.Reword)
    pause = _verb(routine_asks.Pause)
    resume = _verb(routine_asks.Resume)
    remove = _verb(routine_asks.Remove)
    say = _verb(talk.Say)
    cancel = _verb(talk.Cancel)
    model = _verb(talk.Model)
    post = _verb(talk.Post)
    open = _verb(talk.Open)
