from math import inf
from types import SimpleNamespace

import trio

from uberbot.app.clock import RealClock, WatchfulCell


async def test_a_closed_lid_and_an_overdue_alarm_each_count_once_as_a_sleep(mock_clock):
    lid_s = 0
    clock = RealClock(gap_s=60, since_boot_s=lambda: trio.current_time() + lid_s)
    clock.alarm(1000, object())
    mock_clock.jump(1059)
    assert not clock.slept()
    lid_s += 3600
    assert [clock.slept(), clock.slept()] == [True, False]
    mock_clock.jump(61)
    assert [clock.slept(), clock.slept()] == [True, False]


async def test_a_wall_clock_that_leaps_is_no_sleep():
    clock = RealClock(gap_s=60)
    clock.read_wall_s = lambda: 4e9
    assert not clock.slept()


async def test_a_batch_that_is_frozen_part_way_does_not_see_the_time_that_it_slept(mock_clock):
    clock, seen = RealClock(gap_s=60, since_boot_s=trio.current_time), []
    clock.read_wall_s = trio.current_time

    def settle():
        mock_clock.jump(3600)
        seen.append(clock.wall_s())
        return inf

    ports = SimpleNamespace(clock=clock, scheduler=SimpleNamespace(ready=None))
    host = SimpleNamespace(ports=ports, ledger=SimpleNamespace(dirty=False), ailment=None)
    WatchfulCell(host, "replica", lambda *_: SimpleNamespace(settle=settle), "bot").run()
    assert (seen, clock.wall_s()) == ([0], 3600)
