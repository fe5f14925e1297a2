from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from uberbot.core.limits import IDLE_ROWS_MAX, PLANE_ROWS_MAX
from uberbot.core.plane import BotCard, Counts, Scene, key, listed, plane, tally
from uberbot.core.plane_rows import MachineRow, RoomRow, RoutineRow
from uberbot.core.plane_text import plane_text
from uberbot.core.stamps import Stamp
from uberbot.core.threads import NEED, RUN, STATES, Answer, Desk, Thread, answered, lapsed, turn_id

NOW_S, DAY_S = 1_800_000_000, 86400
NAMES = ["desk", "laptop", "nas"]

threads = st.builds(
    Thread,
    st.sampled_from("abcdef"),
    st.sampled_from(STATES),
    st.sampled_from([0, 1, 30, DAY_S - 30, DAY_S, DAY_S + 1, 8 * DAY_S]).map(lambda age_s: NOW_S - age_s),
    st.text(max_size=4),
)
writes = st.lists(st.tuples(st.sampled_from(NAMES), st.integers(0, 5), st.none() | threads), max_size=40)
absent = st.sets(st.sampled_from(NAMES[1:]))


def scene(written, away=(), **rest):
    desks = {}
    for tick, (machine, place, thread) in enumerate(written):
        desks.setdefault(machine, Desk()).put(place, Stamp(0, tick, machine), thread)
    machines = [MachineRow(name, name in away, name, "", True, True, None) for name in NAMES]
    return Scene("desk", machines, desks, rest.pop("bots", {}), **rest)


def on(machine, *found):
    return [(machine, place, thread) for place, thread in enumerate(found)]


def by_hand(written):
    """Each machine's threads, found with no index."""
    places = {}
    for machine, place, thread in written:
        places.pop((machine, place), None)
        places[machine, place] = thread
    return {(machine, thread.id): thread for (machine, _), thread in places.items() if thread}


@given(writes, absent)
def test_the_plane_is_what_sorting_every_thread_would_give(written, away):
    shown, kept = plane(scene(written, away), NOW_S), by_hand(written)

    def ids(wanted, sign):
        found = [(STATES.index(t.state), sign * t.at_s, sign * NAMES.index(m), m, t.id) for (m, _), t in kept.items()]
        found = sorted(found, key=lambda row: (*row[:3], sign * ord(row[4])))
        return [name if m == "desk" else f"{m}~{name}" for *_, m, name in found if wanted(m, kept[m, name])]

    def is_rest(machine, thread):
        age_s = NOW_S - thread.at_s
        return age_s <= DAY_S if thread.state == "idle" else machine in away and age_s <= 7 * DAY_S

    assert [row.id for row in shown.need] == ids(lambda m, thread: m not in away and thread.state in NEED, 1)
    assert [row.id for row in shown.run] == ids(lambda m, thread: m not in away and thread.state in RUN, 1)
    assert [row.id for row in shown.idle] == ids(is_rest, -1)
    assert shown.idle_n == len(shown.idle)
    assert [row.away for row in shown.idle] == [row.machine in away for row in shown.idle]


@given(writes, absent)
def test_the_counts_agree_with_the_rows(written, away):
    known = scene(written, away)
    shown, counts = plane(known, NOW_S), tally(known.desks, set(NAMES) - away)
    assert counts == (len(shown.need), len(shown.run)) == (shown.need_n, shown.run_n)
    assert str(counts) == shown.counts


@given(writes, absent, st.none() | st.sampled_from(NAMES))
def test_the_list_form_is_the_plane_without_its_idle_threads_and_never_touches_them(written, away, only):
    known = scene(written, away)
    whole = plane(known, NOW_S, only)
    for desk in known.desks.values():
        del desk.in_state["idle"]
    assert listed(known, only) == replace(whole, idle=[], idle_n=0)
    assert {row.machine for row in whole.need + whole.run + whole.idle} <= ({only} if only else set(NAMES))


@given(writes, st.data())
def test_planes_with_one_key_are_one_plane(written, data):
    moments = st.tuples(st.integers(max(len(written) - 1, 0), len(written)), absent, st.integers(NOW_S, NOW_S + 119))
    planes = {}
    for head, away, now_s in data.draw(st.lists(moments, min_size=12, max_size=12)):
        shown = plane(scene(written[:head], away), now_s)
        assert planes.setdefault(key(head, frozenset(away), now_s), shown) == shown


@given(writes)
def test_a_new_thread_takes_a_place_that_is_free(written):
    for machine, desk in scene(written).desks.items():
        held = {place: thread for owner, place, thread in written if owner == machine}
        assert held.get(desk.vacancy()) is None
        assert desk.vacancy() in held or None not in held.values()


@given(writes)
def test_the_text_has_one_line_of_five_fields_for_each_row_and_need_comes_first(written):
    shown = plane(scene(written), NOW_S)
    lines = plane_text(shown, NOW_S, idle=True, machines=False).splitlines()
    rows = [line.removeprefix("- ").split(" · ") for line in lines if line.startswith("- ")]
    assert [row[:2] for row in rows] == [[row.id, row.state] for row in shown.need + shown.run + shown.idle]
    assert all(len(row) == 5 for row in rows)


def test_the_text_reads_as_specified():
    written = on("nas", Thread("j", "failed", NOW_S - 7300, "Back up\n- x · y", "/srv"), Thread("k", "idle", NOW_S))
    assert plane_text(plane(scene(written, ["laptop"]), NOW_S), NOW_S, idle=False, machines=True).splitlines() == [
        "Needs you:",
        "- nas~j · failed · Back up - x y · /srv · 2h",
        "Running: none",
        "Bots: none",
        "Rooms with unread posts: none",
        "Routines: none",
        "Idle threads today: 1",
        "Machines: desk (this machine), laptop (away), nas (linked)",
    ]


def test_long_sections_are_cut_and_counted_whole():
    found = [Thread(f"{state}{n}", state, NOW_S - n) for state in ("idle", "queued") for n in range(600)]
    shown = plane(scene(on("desk", *found)), NOW_S)
    assert (len(shown.idle), shown.idle_n, shown.idle[0].id) == (IDLE_ROWS_MAX, 600, "idle0")
    assert (len(shown.run), shown.run_n) == (PLANE_ROWS_MAX, 600)


def test_the_counts_in_words():
    said = [str(Counts(*counts)) for counts in [(3, 7), (1, 0), (0, 2), (0, 0)]]
    assert said == ["3 need you · 7 running", "1 needs you", "2 running", "Nothing needs you"]


def test_bots_rooms_and_routines():
    def routine(name, state, *upcoming):
        return RoutineRow(name, name, "Ada", "", "UTC", "remind", "", "unpinned", None, None, state, [*upcoming], 0, 0)

    known = scene(
        on("nas", Thread(turn_id(".b"), "working", NOW_S)),
        ["laptop"],
        bots={"nas": [BotCard(".b", "Bo", "")], "laptop": [BotCard(".c", "Cy", "")], "gone": [BotCard(".d", "Di", "")]},
        rooms=[RoomRow("read", 0, 1, "", []), RoomRow("news", 2, 2, "", [])],
        routines=[routine("a", "paused"), routine("b", "waiting", "2"), routine("c", "waiting", "1")],
    )
    shown = plane(replace(known, routines=[*known.routines, routine("d", "running", "3")]), NOW_S)
    assert [(b.id, b.state, b.away) for b in shown.bots] == [("laptop~.c", "idle", True), ("nas~.b", "working", False)]
    assert ([room.name for room in shown.rooms], [row.name for row in shown.routines]) == (["news"], list("dcba"))


def test_what_time_and_a_restart_make_of_a_thread():
    def after(seconds, state, **fields):
        thread = lapsed(Thread("t", state, NOW_S, **fields), NOW_S + seconds, "now")
        return thread and (thread.state, thread.ask)

    assert [after(DAY_S + n, "idle") for n in (0, 1)] == [("idle", ""), None]
    assert [after(7 * DAY_S + n, "failed") for n in (0, 1)] == [("failed", ""), None]
    assert [after(DAY_S, "working", pid=pid) for pid in (0, 7)] == [("failed", ""), ("working", "")]
    assert [after(1, "working", origin=origin) for origin in ("now", "old")] == [("working", ""), ("failed", "")]
    assert after(1, "approval", origin="old", ask="code") == ("approval", "")
    assert lapsed(Thread("t", "idle", NOW_S + 99 * DAY_S), NOW_S, "now").at_s == NOW_S


def test_an_answer_applies_only_to_what_the_person_saw():
    asked = Thread("t", "approval", NOW_S, ask="second")
    assert answered(asked, Answer("first", "allow"), NOW_S) is asked
    assert answered(asked, Answer("second", "allow"), NOW_S).state == "working"
