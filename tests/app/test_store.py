import sqlite3
from contextlib import closing

import pytest

from tests.contract.test_store import register
from uberbot import Refused
from uberbot.app.store import FORMAT, SqliteStore
from uberbot.core.stamps import BEFORE_ALL


def write(store, name, text):
    store.put(f"b/memory/{name}", register(text, store.head() + 1))
    store.commit({"a.1": store.head()}, BEFORE_ALL)


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


@pytest.mark.parametrize("forgotten", [True, False])
def test_text_leaves_every_file_at_a_forget_and_in_the_lull_after_an_overwrite(tmp_path, forgotten):
    store = SqliteStore(tmp_path / "db")
    for number in range(300):
        write(store, number, f"filler {number} " * 10)
        if number % 100 == 50:
            write(store, "safe", f"zqxjkv{number} " * (number * 4))
            assert store.search("b/memory/", [f"zqxjkv{number}"], None)
    assert b"qxjkv" in stored(tmp_path)
    write(store, "safe", None if forgotten else "other")
    while not forgotten and store.untidy:
        store.tidy()
    assert b"qxjkv" not in stored(tmp_path)
    assert len(store.search("b/memory/", ["filler"], None)) == 300


def test_search_finds_other_forms_and_beginnings_of_a_word(tmp_path):
    store = SqliteStore(tmp_path / "db")
    write(store, "k", "meetings with the dentist")
    assert all(store.search("b/memory/", [word], None) for word in ("meeting", "meet", "dent"))


@pytest.mark.parametrize(
    ("script", "message"),
    [(f"PRAGMA user_version = {FORMAT + 1}", "upgrade uberbot"), ("CREATE TABLE t (x)", "not an uberbot store")],
)
def test_a_newer_or_foreign_store_is_refused_and_left_alone(tmp_path, script, message):
    with closing(sqlite3.connect(tmp_path / "db")) as db:
        db.executescript(script)
    before = stored(tmp_path)
    with pytest.raises(Refused, match=message):
        SqliteStore(tmp_path / "db")
    assert stored(tmp_path) == before


def test_finding_where_a_peer_is_behind_does_not_read_the_store(tmp_path):
    store = SqliteStore(tmp_path / "db")
    for n in range(1, 5001):
        store.put(f"b/memory/{n}", register("text", n))
    steps = []
    store._db.set_progress_handler(lambda: steps.append(1), 1)
    assert store.covered_until({"a.1": 4998}) == 4998
    assert len(steps) < 500
