from uberbot.core.lease import Ballot, patience_s, successor
from uberbot.core.members import reachable
from uberbot.core.stamps import Stamp
from uberbot.core.timing import Timing


def test_a_higher_term_beats_a_later_stamp():
    assert Ballot(2, Stamp(1, 0, "a.1"), "a", "silence") > Ballot(1, Stamp(9, 0, "b.1"), "b", "silence")


def test_within_a_term_the_later_stamp_wins():
    assert Ballot(2, Stamp(9, 0, "a.1"), "a", "silence") > Ballot(2, Stamp(1, 0, "b.1"), "b", "silence")


def test_ranks_take_turns_with_the_holder_left_out():
    assert [patience_s(me, "b", set("abcd"), Timing(), gone=False) for me in "acd"] == [600, 630, 660]
    assert [patience_s(me, "b", set("abcd"), Timing(), gone=True) for me in "acd"] == [0, 1, 2]


def test_the_heartbeat_is_a_minute_unless_the_grace_is_short():
    assert [Timing(grace_s).heartbeat_s for grace_s in (3600, 600, 20)] == [60, 60, 5]


def test_a_hand_over_prefers_the_chosen_home_and_then_a_direct_link():
    assert successor(set("abc"), "c", linked={"b"}, reachable=set("abc")) == "c"
    assert successor(set("abc"), "c", linked={"b"}, reachable=set("ab")) == "b"
    assert successor(set("abc"), None, linked={"x"}, reachable={"x"}) is None


def test_an_absent_machine_vouches_for_nobody():
    published = {"relay": ["me", "far"], "absent": ["me", "stranded"]}
    assert reachable("me", ["relay"], published) == {"me", "relay", "far"}
