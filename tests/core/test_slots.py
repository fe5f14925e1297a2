from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from uberbot.core import accounts, slots, votes
from uberbot.core.routines import Active, Routine
from uberbot.core.schedules import Cron, Every
from uberbot.core.slots import SlotRange

MINUTELY = Every(60, 0)


def claims_of(origin, runs):
    """Claims each (minute, outcome) in turn, as a runner would."""
    claims, last = {}, None
    for minute, outcome in runs:
        last = replace(slots.claim(last, MINUTELY, minute * 60, "UTC", origin, late=False), outcome=outcome)
        claims[last.slots.first] = last
    return list(claims.values())


def account(claims, now_s):
    options = {"unfinished": lambda _: "interrupted", "refused": lambda _: False, "count": 1000}
    return accounts.runs(MINUTELY, Active(0), claims, "UTC", now_s, **options)


RUNS = st.dictionaries(st.integers(1, 12), st.sampled_from(["ran", "ran", "failed", "running"]))


@given(RUNS, RUNS)
def test_ranges_lose_no_slot_outcome_or_duplicate(on_a, on_b):
    claims = claims_of("a.1", on_a.items()) + claims_of("b.1", sorted(on_b.items()))
    expected = {(minute, None, "missed") for minute in range(1, 13) if minute not in on_a | on_b} | {(13, None, "due")}
    for machine, runs in (("a", on_a), ("b", on_b)):
        expected |= {(minute, machine, outcome.replace("running", "interrupted")) for minute, outcome in runs.items()}
    assert {(run.slot.id // 60, run.machine, run.state) for run in account(claims, 13 * 60)} == expected
    assert [found.slot.id // 60 for found in accounts.duplicates(MINUTELY, claims)] == sorted(on_a.keys() & on_b.keys())


def test_an_unbroken_series_is_one_range_whether_it_runs_or_fails():
    assert len(claims_of("a.1", [(minute, "ran") for minute in range(1000)])) == 1
    assert len(claims_of("a.1", [(minute, "failed") for minute in range(1000)])) == 1


def test_a_range_has_only_the_slots_of_its_own_zone():
    hourly = Cron("0 * * * *")
    assert SlotRange(0, 7200, "UTC").has(hourly, 3600)
    assert not SlotRange(0, 7200, "UTC").has(hourly, hourly.next(0, "Asia/Kolkata").id)


def test_a_candidate_casts_its_own_vote_last():
    routine = Routine("pay", MINUTELY, "prompt", "", voters=("a", "b", "c"))
    assert not votes.should_vote("a", routine, {}, "a")
    assert votes.should_vote("a", routine, {"b": "a"}, "a")
    assert not votes.should_vote("b", routine, {"b": "a"}, "c")
    assert not votes.should_vote("latecomer", routine, {}, "a")


def test_votes_are_deadlocked_only_when_nobody_can_win():
    routine = Routine("pay", MINUTELY, "prompt", "", voters=("a", "b", "c", "d"))
    assert not votes.deadlocked(routine, {"a": "b", "c": "d"})
    assert votes.deadlocked(routine, {"a": "b", "b": "b", "c": "d", "d": "d"})
