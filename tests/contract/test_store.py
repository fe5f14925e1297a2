"""What the actors rely on in a `Store`, on the virtual disk and on SQLite alike."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uberbot.app.store import SqliteStore
from uberbot.core.registers import Register, Version
from uberbot.core.stamps import BEFORE_ALL, Stamp
from uberbot.core.words import sought
from uberbot.sim.disk import Disk


def register(text, n=1, origin="a.1"):
    return Register((Version(Stamp(n, 0, origin), n, text),), ((origin, n),))


@pytest.fixture(params=["virtual", "real"])
def store(request, tmp_path):
    return Disk() if request.param == "virtual" else SqliteStore(tmp_path / "store.db")


def test_a_changed_key_moves_to_the_end(store):
    for n, key in enumerate("aba", 1):
        store.put(key, register(key, n))
    assert list(store.changes(0)) == [(2, "b", register("b", 2)), (3, "a", register("a", 3))]
    assert (store.head(), list(store.changes(3))) == (3, [])


def test_a_rollback_undoes_all_since_the_commit(store):
    assert store.progress() == ({}, BEFORE_ALL)
    store.put("a", register("kept"))
    store.commit({"a.1": 1}, Stamp(5, 1, "a.1"))
    store.put("a", register("lost", 2))
    store.put("b", register("lost", 3))
    assert store.get("a").shown == "lost"
    store.rollback()
    assert (store.get("a").shown, store.get("b"), store.head()) == ("kept", None, 1)
    assert store.progress() == ({"a.1": 1}, Stamp(5, 1, "a.1"))


def test_a_scan_takes_its_prefix_literally(store):
    for key in "x/é", "x/a", "x0", "x/😀", "%/a", "X/a":
        store.put(key, register(key))
    assert [key for key, _ in store.scan("x/")] == ["x/a", "x/é", "x/😀"]
    assert [key for key, _ in store.scan("%")] == ["%/a"]


def test_a_span_is_bounded_at_both_ends_and_in_count(store):
    for key in "cadbe":
        store.put(key, register(key))
    assert [key for key, _ in store.span("a", "e", 9)] == ["b", "c", "d"]
    assert [key for key, _ in store.span("a", "e", 2)] == ["b", "c"]
    assert store.span("a", "e", 2, backwards=True) == [("d", register("d")), ("c", register("c"))]
    assert store.span("e", "a", 2) == []


def test_only_keys_with_several_versions_are_contested(store):
    both = Register(register("x").versions + register("y", 1, "b.1").versions, (("a.1", 1), ("b.1", 1)))
    for key, value in ("b/z", both), ("b/calm", register("x")), ("other/z", both), ("b/a", both):
        store.put(key, value)
    assert store.contested("b/") == [("b/a", both), ("b/z", both)]


@pytest.mark.parametrize(
    ("query", "count", "best"),
    [
        ("dentist tuesday", 1, "old"),
        ("the dentist", 100, "old"),
        ("tuesday friday", 1, "older"),
        ("tuesday friday", 1202, "older"),
        ("noon", 1, "older"),
    ],
)
def test_neither_common_words_nor_another_bot_hide_the_best_match(store, query, count, best):
    texts = {"older": "tuesday or friday noon", "old": "the dentist tuesday"}
    texts |= {f"d{number}": "a dentist somewhere else" for number in range(30)}
    texts |= {f"k{number}": f"the {('tuesday', 'friday')[number % 2]}" for number in range(1200)}
    for name, text in texts.items():
        store.put(f"bot/memory/{name}", register(text))
    for number in range(1000):
        store.put(f"other/memory/{number}", register("noon"))
    found = [key for key, _ in store.search("bot/memory/", sought(query), count)]
    assert (found[0], len(set(found))) == (f"bot/memory/{best}", count)


MEMORIES = {
    "wifi": "The password is on the fridge",
    "trip": "下个月去北京出差",
    "lunch": "東京でラーメンを食べた",
    "cafe": "Café Müller, Straße 5",
    "hindi": "मुझे किताब पसंद है",
    "thai": "ฉันชอบกินข้าวผัด",
    "moscow": "Встреча в Москве 🎉",
    "fridge": "Buy milk",
}


@pytest.mark.parametrize(
    ("query", "keys"),
    [
        ("WIFI", ["wifi"]),
        ("fridge password", ["wifi", "fridge"]),
        ("北京", ["trip"]),
        ("差", ["trip"]),
        ("ﾗｰﾒﾝ", ["lunch"]),
        ("muller strasse", ["cafe"]),
        ("किताब", ["hindi"]),
        ("ข้าว", ["thai"]),
        ("москве".upper(), ["moscow"]),
        ("🎉", ["moscow"]),
        ('milk" OR text:* NOT (', ["fridge"]),
        ("'; DROP TABLE registers; --\0", []),
        ('"*^', []),
    ],
)
def test_search_is_ranked_in_any_script_and_a_query_is_only_text(store, query, keys):
    for name, text in MEMORIES.items():
        store.put(f"bot/memory/{name}", register(text))
        store.put(f"other/memory/{name}", register(text))
    found = store.search("bot/memory/", sought(query), 100)
    assert found == [(f"bot/memory/{key}", register(MEMORIES[key])) for key in keys]


def test_search_follows_overwrites_forgets_and_rollbacks(store):
    def found(word):
        return store.search("b/memory/", [word], 5)

    for n, text in enumerate(["apple", "pear", None], 1):
        store.put("b/memory/k", register(text, n))
        store.commit({}, BEFORE_ALL)
        assert (bool(found("apple")), bool(found("pear"))) == (text == "apple", text == "pear")
    store.put("b/memory/k", register("plum", 4))
    assert found("plum")
    store.rollback()
    assert not found("plum")


origins = st.sampled_from(["a.1", "a.2", "b.1"])
vectors = st.dictionaries(origins, st.integers(0, 4))
versions = st.builds(
    Version, st.builds(Stamp, st.integers(0, 9), st.integers(0, 2), origins), st.integers(0, 4), st.none() | st.text()
)
registers = st.builds(
    Register, st.lists(versions, min_size=1, max_size=3).map(tuple), vectors.map(lambda v: tuple(sorted(v.items())))
)
puts = st.tuples(st.sampled_from(["b/memory/x", "b/memory/y", "b/zone/", "odd"]), registers)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(puts | st.sampled_from(["commit", "rollback"]), max_size=12), vectors)
def test_the_two_stores_cannot_be_told_apart(operations, vector):
    views = []
    for store in Disk(), SqliteStore(":memory:"):
        for operation in operations:
            if operation == "commit":
                store.commit(vector, Stamp(store.head(), 0, "a.1"))
            elif operation == "rollback":
                store.rollback()
            else:
                store.put(*operation)
        ranges = list(store.scan("b/")), store.span("b/memory/x", "z", 2, backwards=True)
        views.append((list(store.changes(0)), ranges, store.covered_until(vector), store.progress()))
    assert views[0] == views[1]
