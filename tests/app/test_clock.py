import trio

from uberbot.app.clock import RealClock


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
    clock.wall_s = lambda: 4e9
    assert not clock.slept()
