from functools import reduce

from hypothesis import given
from hypothesis import strategies as st

from uberbot.core.registers import EMPTY, Register, Version, merge, overwrite
from uberbot.core.stamps import Stamp, next_stamp

ORIGINS = ["a.1", "b.1", "c.1"]


def version(origin, n, value="", wall_ms=None):
    """A tag always stands for one write, so everything else follows from it unless a test says otherwise."""
    wall_ms = (n * 7 + ord(origin[0])) % 5 if wall_ms is None else wall_ms
    return Version(Stamp(wall_ms, n, origin), n, (None if n == 2 else f"{origin}{n}") if value == "" else value)


@st.composite
def registers(draw):
    if draw(st.integers(0, 4)) == 0:
        return Register((version(draw(st.sampled_from(ORIGINS)), draw(st.integers(1, 3))),))
    seen = draw(st.dictionaries(st.sampled_from(ORIGINS), st.integers(1, 3)))
    versions = [version(origin, n) for origin, most in seen.items() for n in range(1, most + 1) if draw(st.booleans())]
    return Register(tuple(sorted(versions, key=lambda v: v.stamp)), tuple(sorted(seen.items())))


@given(registers(), registers())
def test_merging_is_commutative(a, b):
    assert merge(a, b) == merge(b, a)


@given(registers(), registers(), registers())
def test_merging_is_associative(a, b, c):
    assert merge(merge(a, b), c) == merge(a, merge(b, c))


@given(registers(), registers())
def test_merging_is_idempotent(a, b):
    assert merge(a, a) == a
    assert merge(merge(a, b), b) == merge(a, b)


def written(*versions):
    return reduce(overwrite, versions, EMPTY)


def test_a_write_replaces_what_it_saw_even_with_an_earlier_stamp():
    old = written(version("a.1", 1, "old", wall_ms=9))
    merged = merge(old, overwrite(old, version("b.1", 1, "new", wall_ms=1)))
    assert (merged.shown, merged.conflicts) == ("new", [])


def test_concurrent_texts_stay_in_conflict_until_the_next_write():
    merged = merge(written(version("a.1", 1, "first", 1)), written(version("b.1", 1, "second", 2)))
    assert (merged.shown, merged.conflicts) == ("second", ["first"])
    assert merge(merged, overwrite(merged, version("c.1", 1, "settled", 3))).conflicts == []


def test_equal_concurrent_texts_are_no_conflict():
    assert merge(written(version("a.1", 1, "same")), written(version("b.1", 1, "same"))).conflicts == []


def test_a_forget_erases_the_text_that_it_saw():
    old = written(version("a.1", 1, "secret", 1))
    assert "secret" not in repr(merge(old, overwrite(old, version("b.1", 1, None, 2))))


def test_a_forget_hides_an_earlier_text_that_it_had_not_seen():
    merged = merge(written(version("a.1", 1, "earlier", 1)), written(version("b.1", 1, None, 2)))
    assert (merged.shown, merged.conflicts) == (None, ["earlier"])


def test_a_forget_yields_to_a_later_text_that_it_had_not_seen():
    merged = merge(written(version("a.1", 1, "later", 3)), written(version("b.1", 1, None, 2)))
    assert (merged.shown, merged.conflicts) == ("later", [])


@given(st.lists(st.floats(0, 4e9), max_size=20))
def test_stamps_rise_whatever_the_wall_clock_does(walls_s):
    latest = Stamp(1_000, 3, "z.1")
    for wall_s in walls_s:
        previous, latest = latest, next_stamp(latest, wall_s, "a.1")
        assert latest > previous
