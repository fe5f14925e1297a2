from datetime import datetime
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from uberbot.core.errors import BadInput
from uberbot.core.schedules import Cron, Every, Once
from uberbot.core.timetext import format_instant, parse_instant


def slots(cron, zone, after, count):
    return [format_instant(slot.at_s) for slot in islice(Cron.parse(cron).forwards(parse_instant(after), zone), count)]


@pytest.mark.parametrize(
    ("zone", "cron", "after", "expected"),
    [
        ("Europe/Helsinki", "30 * * * *", "2017-10-29T00:00Z", "2017-10-29T00:30 2017-10-29T01:30 2017-10-29T02:30"),
        ("Europe/Helsinki", "30 3 * * *", "2017-10-28T12:00Z", "2017-10-29T00:30 2017-10-30T01:30"),
        ("Europe/Helsinki", "30 3 * * *", "2017-10-29T01:10Z", "2017-10-30T01:30"),
        ("Europe/Berlin", "0 9 * * 1-5", "2026-10-23T09:00+02:00", "2026-10-26T08:00"),
        ("America/New_York", "0 2 * * *", "2013-03-10T00:00Z", "2013-03-10T07:00 2013-03-11T06:00"),
        (
            "America/New_York",
            "*/30 2,3 * * *",
            "2013-03-10T00:00Z",
            "2013-03-10T07:00 2013-03-10T07:30 2013-03-11T06:00",
        ),
        ("Australia/Lord_Howe", "15 2 * * *", "2027-10-02T12:00Z", "2027-10-02T15:30 2027-10-03T15:15"),
        ("Australia/Lord_Howe", "45 * * * *", "2027-10-02T15:00Z", "2027-10-02T15:15 2027-10-02T15:45"),
        ("Pacific/Apia", "0 9 * * *", "2011-12-29T20:00Z", "2011-12-30T10:00 2011-12-30T19:00"),
        ("UTC", "0 0 29 2 *", "2096-03-01T00:00Z", "2104-02-29T00:00"),
    ],
)
def test_slots_across_a_change_of_the_clocks(zone, cron, after, expected):
    assert slots(cron, zone, after, len(expected.split())) == [f"{instant}:00Z" for instant in expected.split()]


CHANGES = [
    ("Europe/Berlin", "2027-03-28T01:00Z"),
    ("Europe/Berlin", "2027-10-31T01:00Z"),
    ("America/Santiago", "2027-04-04T03:00Z"),
    ("America/Havana", "2027-03-14T05:00Z"),
    ("Australia/Lord_Howe", "2027-04-03T15:00Z"),
    ("Australia/Lord_Howe", "2027-10-02T15:30Z"),
    ("Antarctica/Troll", "2027-10-31T01:00Z"),
    ("Asia/Kathmandu", "2027-01-01T00:00Z"),
]
MINUTES = {"0": [0], "15,45": [15, 45], "*/30": [0, 30]}
HOURS = {"*": range(24), "*/2": range(0, 24, 2), "2": [2], "1-3": [1, 2, 3], "0,23": [0, 23]}


def by_watching_the_clock(minute, hour, zone, start_s, end_s):
    """Looks at the zone's wall clock every quarter of an hour, as a person with a list of times would."""

    def local(t):
        return int(t + datetime.fromtimestamp(t, ZoneInfo(zone)).utcoffset().total_seconds())

    def matches(local_s):
        return local_s // 60 % 60 in MINUTES[minute] and local_s // 3600 % 24 in HOURS[hour]

    latest = local(start_s)
    for t in range(start_s + 900, end_s + 1, 900):
        if matches(local(t)) if hour.startswith("*") else any(map(matches, range(latest + 900, local(t) + 1, 900))):
            yield t
        latest = max(latest, local(t))


@given(st.sampled_from(CHANGES), st.sampled_from(list(MINUTES)), st.sampled_from(list(HOURS)), st.integers(-9000, 9000))
def test_cron_agrees_with_a_watched_clock_from_any_instant_in_either_direction(change, minute, hour, offset_s):
    zone, change_s = change[0], int(parse_instant(change[1]))
    cron, now_s, first_s, last_s = (
        Cron(f"{minute} {hour} * * *"),
        change_s + offset_s,
        change_s - 86400,
        change_s + 86400,
    )
    ahead = takewhile(lambda slot: slot.at_s <= last_s, cron.forwards(now_s, zone))
    behind = takewhile(lambda slot: slot.at_s > first_s, cron.backwards(now_s, zone))
    found = [*reversed(list(behind)), *ahead]
    assert [slot.at_s for slot in found] == list(by_watching_the_clock(minute, hour, zone, first_s, last_s))
    assert [slot.id for slot in found] == sorted({slot.id for slot in found})
    assert all(cron.instant_s(slot.id, zone) == slot.at_s for slot in found)


def test_fixed_hours_name_one_slot_in_every_zone():
    noon_s = parse_instant("2027-06-01T14:00Z")
    berlin, york = (Cron("0 9 * * *").latest(noon_s, zone) for zone in ("Europe/Berlin", "America/New_York"))
    assert berlin.id == york.id
    assert york.at_s - berlin.at_s == 6 * 3600


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("@daily", "0 0 * * *"),
        (" @Weekly ", "0 0 * * 7"),
        ("0  9\t* Jan,JUL Mon-fri", "0 9 * 1,7 1-5"),
        ("0 9 * * Saturday-Sunday", "0 9 * * 0,6"),
        ("0 9 * * sun-tue", "0 9 * * 0-2"),
        ("00 09 1-31/10 * *", "0 9 1,11,21,31 * *"),
    ],
)
def test_cron_accepts_what_crontab_does(typed, plain):
    assert slots(typed, "UTC", "2027-01-01", 40) == slots(plain, "UTC", "2027-01-01", 40)


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("0 0 31 2 *", "never comes"),
        ("0 0 31 apr,jun *", "never comes"),
        ("61 * * * *", "bad minute"),
        ("0 0 1 13 *", "bad month"),
        ("0 0 9 * * *", "five fields"),
        ("@reboot", "five fields"),
    ],
)
def test_a_bad_cron_is_refused_with_the_reason(typed, why):
    with pytest.raises(BadInput, match=why):
        Cron.parse(typed)


def test_an_interval_counts_from_its_creation():
    assert [slot.at_s for slot in islice(Every.starting(900, 100.7).forwards(100.7, "UTC"), 2)] == [1000, 1900]


def test_a_one_time_schedule_has_one_slot_for_ever():
    assert (
        [slot.at_s for slot in Once(50).forwards(0, "UTC")]
        == [slot.at_s for slot in Once(50).backwards(1e9, "UTC")]
        == [50]
    )
