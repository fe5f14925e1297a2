import pytest

from uberbot import BadInput
from uberbot.core.timetext import format_instant, parse_instant
from uberbot.core.when import parse_when

TUESDAY_NOON = parse_instant("2027-01-05T11:00:00Z")


@pytest.mark.parametrize(
    ("text", "instant"),
    [
        ("in 3s", "2027-01-05T11:00:03Z"),
        ("In an hour", "2027-01-05T12:00:00Z"),
        ("in 1 hour and 30 minutes", "2027-01-05T12:30:00Z"),
        ("20m", "2027-01-05T11:20:00Z"),
        ("tomorrow 9am", "2027-01-06T08:00:00Z"),
        ("tomorrow at 9", "2027-01-06T08:00:00Z"),
        ("9:30 p.m. tomorrow", "2027-01-06T20:30:00Z"),
        ("9am", "2027-01-06T08:00:00Z"),
        ("12am", "2027-01-05T23:00:00Z"),
        ("17:30", "2027-01-05T16:30:00Z"),
        ("tonight at 8:00", "2027-01-05T19:00:00Z"),
        ("Friday at noon", "2027-01-08T11:00:00Z"),
        ("tue 9:00", "2027-01-12T08:00:00Z"),
        ("next monday 9am", "2027-01-11T08:00:00Z"),
        ("in 2 days at 9am", "2027-01-07T08:00:00Z"),
        ("July 4th, 2027 9:00", "2027-07-04T07:00:00Z"),
        ("2 Jan 9:00", "2028-01-02T08:00:00Z"),
        ("29 Feb 9:00", "2028-02-29T08:00:00Z"),
        ("25/12/2027 9:00", "2027-12-25T08:00:00Z"),
        ("2027-03-04 9am UTC", "2027-03-04T09:00:00Z"),
        ("2027-03-04 09:00", "2027-03-04T08:00:00Z"),
        ("2027-03-04T09:00:00+05:30", "2027-03-04T03:30:00Z"),
    ],
)
def test_a_time_is_read_as_it_was_meant(text, instant):
    assert format_instant(parse_when(text, TUESDAY_NOON, "Europe/Berlin")) == instant


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("03/04/2027 9am", "3 April or 4 March"),
        ("03/04/2027", "3 April or 4 March"),
        ("next friday 9am", "2027-01-08 or 2027-01-15"),
        ("2027-10-31 02:30", "comes twice"),
        ("2027-03-28 02:30", "skip"),
        ("tomorrow", "no time of day"),
        ("monday 8 jan 9am", "another day of the week"),
        ("13pm", "1 to 12"),
        ("31 feb 9am", "not a time"),
        ("9am EST", "not a time"),
        ("whenever", "not a time"),
        ("in 99999999999 days at 9am", "not a time"),
    ],
)
def test_a_time_that_is_unclear_is_refused_with_the_reason(text, reason):
    with pytest.raises(BadInput, match=reason):
        parse_when(text, TUESDAY_NOON, "Europe/Berlin")
