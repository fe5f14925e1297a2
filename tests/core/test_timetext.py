import pytest
from hypothesis import given
from hypothesis import strategies as st

from uberbot.core.errors import BadInput
from uberbot.core.timetext import format_duration, parse_duration, parse_instant, parse_offset, parse_zone


@pytest.mark.parametrize(
    "typed", [5400, 5400.0, "5400", "90m", "1h30m", "1H 30M", " 1.5 hours ", "+5400s", "1 h 30 min"]
)
def test_a_duration_reads_the_same_however_it_is_spelt(typed):
    assert parse_duration(typed) == 5400


@pytest.mark.parametrize(
    "typed", ["", "soon", "1h30", "1:30", "1 month", "-1h", -1, True, float("nan"), float("inf"), 10**400]
)
def test_what_is_no_duration_is_refused(typed):
    with pytest.raises(BadInput):
        parse_duration(typed)


@given(st.integers(-(10**15), 10**15))
def test_a_formatted_duration_reads_back(microseconds):
    assert parse_offset(format_duration(microseconds / 1e6)) == pytest.approx(microseconds / 1e6, abs=1e-6, rel=0)


@pytest.mark.parametrize(
    "typed", ["2027-03-26T00:00:00Z", "2027-03-26", "2027-03-26 01:00+01:00", "2027-03-26t00:00 utc"]
)
def test_an_instant_reads_the_same_however_it_is_spelt(typed):
    assert parse_instant(typed) == 1806019200


def test_an_instant_that_could_be_in_two_zones_is_refused():
    with pytest.raises(BadInput, match="could be in UTC or in Europe/Berlin"):
        parse_instant("2027-03-26 09:00", "Europe/Berlin")


def test_a_zone_is_found_in_any_case_and_a_misspelt_one_is_suggested():
    assert parse_zone("america/new york") == "America/New_York"
    with pytest.raises(BadInput, match="did you mean 'Europe/Berlin'"):
        parse_zone("Europe/Berlim")
