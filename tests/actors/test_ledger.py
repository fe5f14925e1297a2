from uberbot.actors.kinds import LOCAL, MEMORY, ZONE, Kind
from uberbot.actors.ledger import Ledger
from uberbot.core.limits import PAGE_BYTES_MAX
from uberbot.sim.agenda import Agenda
from uberbot.sim.clock import VirtualClock
from uberbot.sim.disk import Disk


def ledger(origin):
    return Ledger(Disk(), VirtualClock(Agenda(), 1e9), origin)


def sync(sender, receiver, keys_max=1000, pages_max=1000):
    """Returns how many rows travelled."""
    cursor, theirs, sent = sender.store.covered_until(receiver.vector), dict(receiver.vector), 0
    for _ in range(pages_max):
        rows, vector, cursor, _ = sender.missing(cursor, theirs, keys_max)
        receiver.absorb(rows, vector)
        receiver.commit()
        sent += len(rows)
        if vector is not None:
            break
    return sent


def test_storage_and_catch_up_follow_the_live_keys_and_not_the_writes():
    a, b = ledger("a.1"), ledger("b.1")
    for count in range(3000):
        a.write(MEMORY, "bot", f"key{count % 3}", f"text{count}")
        a.commit()
    assert len(list(a.store.scan(""))) == sync(a, b) == 3
    assert "text2996" not in repr(vars(a.store))
    assert b.read(MEMORY, "bot", "key2") == "text2999"
    assert sync(a, b) == 0


def test_taking_a_peers_change_makes_no_write_of_ours():
    a, b = ledger("a.1"), ledger("b.1")
    a.write(MEMORY, "bot", "key", "text")
    sync(a, b)
    assert b.vector == {"a.1": 1}
    assert sync(b, a) == 0


def test_a_sync_cut_short_vouches_for_nothing_and_its_rows_still_travel_on():
    a, b, c = ledger("a.1"), ledger("b.1"), ledger("c.1")
    for key in "xyz":
        a.write(MEMORY, "bot", key, key)
    sync(a, b, keys_max=1, pages_max=2)
    sync(b, c)
    assert b.vector == c.vector == {}
    assert [key for key, _ in c.registers(MEMORY, "bot")] == ["x", "y"]


def test_a_page_is_bounded_in_bytes():
    a = ledger("a.1")
    for key in "xyz":
        a.write(MEMORY, "bot", key, "é" * (PAGE_BYTES_MAX // 3))
    assert len(a.missing(0, {}, 1000).rows) == 2


def test_a_kind_from_a_later_version_is_stored_and_forwarded():
    future = Kind("hologram", str, "conflict")
    a, relay, b = ledger("a.1"), ledger("relay.1"), ledger("b.1")
    a.write(future, "bot", "x", "3d")
    sync(a, relay)
    sync(relay, b)
    assert b.read(future, "bot", "x") == "3d"


def test_a_local_key_is_neither_sent_nor_accepted():
    a, b = ledger("a.1"), ledger("b.1")
    a.write(MEMORY, f"{LOCAL}bot", "key", "private")
    assert sync(a, b) == 0
    b.absorb(a.store.scan(""), None)
    assert list(b.store.scan("")) == []


def test_a_rollback_undoes_the_store_the_vector_and_the_tables():
    a = ledger("a.1")
    table = a.table(ZONE, "bot")
    a.write(ZONE, "bot", "", "UTC")
    a.commit()
    a.write(ZONE, "bot", "", "Asia/Tokyo")
    a.rollback()
    assert (table[""], a.read(ZONE, "bot"), a.vector) == ("UTC", "UTC", {"a.1": 1})
