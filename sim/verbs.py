"""A method for each `do`, shared by a running `World` and by `Scenario.at`."""

from collections.abc import Callable
from typing import Concatenate, Generic, ParamSpec, TypeVar

from uberbot.sim import disk_faults, membership, steps, talk, threads
from uberbot.sim.steps import Action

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

    partition = _verb(steps.Partition)
    cut = _verb(steps.Cut)
    degrade = _verb(steps.Degrade)
    heal = _verb(steps.Heal)
    crash = _verb(steps.Crash)
    kill = _verb(steps.Kill)
    stop = _verb(steps.Stop)
    restart = _verb(steps.Restart)
    sleep = _verb(steps.Sleep)
    wake = _verb(steps.Wake)
    skew = _verb(steps.Skew)
    fill = _verb(disk_faults.Fill)
    free = _verb(disk_faults.Free)
    backup = _verb(steps.Backup)
    restore = _verb(steps.Restore)
    remember = _verb(steps.Remember)
    forget = _verb(steps.Forget)
    edit = _verb(steps.Edit)
    home = _verb(steps.Home)
    zone = _verb(steps.Zone)
    join = _verb(steps.Join)
    leave = _verb(membership.Leave)
    demote = _verb(membership.Demote)
    promote = _verb(membership.Promote)
    unlink = _verb(membership.Unlink)
    link = _verb(membership.Link)
    copy = _verb(membership.Copy)
    report = _verb(threads.Report)
    answer = _verb(threads.Answer)
    add = _verb(steps.Add)
    pin = _verb(steps.Pin)
    reword = _verb(steps.Reword)
    pause = _verb(steps.Pause)
    resume = _verb(steps.Resume)
    remove = _verb(steps.Remove)
    say = _verb(talk.Say)
    cancel = _verb(talk.Cancel)
    model = _verb(talk.Model)
    post = _verb(talk.Post)
    open = _verb(talk.Open)
