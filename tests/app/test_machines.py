"""Real processes on loopback, through faults."""

import shutil
import signal
import threading
from itertools import count

import pytest

from tests.machines import PATIENCE_S, until
from uberbot import Refused


def agreed_holder(*machines):
    homes = {(machine.home().holder, machine.home().term) for machine in machines}
    return homes.pop() if len(homes) == 1 else (None, None)


def ran_on(machine, routine):
    return {run.machine for run in machine.runs(routine) if run.state == "ran"}


def test_a_holder_that_is_killed_or_stopped_is_replaced_without_waiting_out_the_grace(fleet):
    desk, laptop = fleet.joined("desk", "laptop", grace="1h")
    desk.add_routine("tick", every="1s", remind="stretch")
    until(lambda: ran_on(laptop, "tick") == {"desk"})

    desk.end(signal.SIGKILL)
    until(lambda: "laptop" in ran_on(laptop, "tick"))
    assert laptop.sees(desk).away
    laptop.remember("while", "desk was dead")

    desk.start()
    until(lambda: desk.get("while") == "desk was dead")
    until(lambda: agreed_holder(desk, laptop) == ("laptop", 2))
    until(lambda: laptop.sees(desk).direct)

    assert laptop.end() == 0
    assert desk.home() == {"holder": "desk", "term": 3, "chosen": None}
    until(lambda: "holding term 3 (hand-over)" in desk.log.read_text())
    assert "Reminder (tick): stretch" in laptop.log.read_text()


def test_a_frozen_holder_is_replaced_and_reruns_nothing_when_it_thaws(fleet):
    desk, laptop = fleet.joined("desk", "laptop", grace="2s")
    desk.add_routine("tick", every="1s", remind="stretch")
    until(lambda: ran_on(laptop, "tick"))
    frozen, other = (desk, laptop) if until(lambda: agreed_holder(desk, laptop)[0]) == "desk" else (laptop, desk)

    frozen.process.send_signal(signal.SIGSTOP)
    until(lambda: other.home().holder == other.name and other.runs("tick")[-1].machine == other.name)
    assert other.home().term > 1
    frozen.process.send_signal(signal.SIGCONT)

    until(lambda: agreed_holder(desk, laptop)[0] and other.name in ran_on(frozen, "tick"))
    assert not [run for run in frozen.runs("tick") if run.duplicate]


def test_a_chain_of_three_relays_and_a_revocation_travels_along_it(fleet):
    nowhere = fleet.port().address
    desk, relay, laptop = fleet.add("desk"), fleet.add("relay"), fleet.add("laptop")
    for machine in desk.launch(f"--dial=laptop={nowhere}"), relay.launch(), laptop.launch(f"--dial=desk={nowhere}"):
        machine.ready()
    relay.link(desk.invite().invite)
    laptop.link(relay.invite().invite)
    desk.new_bot("Ada")
    desk.promote("Ada")
    until(laptop.join)
    laptop.remember("via", "the relay")
    until(lambda: desk.get("via") == "the relay")
    until(lambda: not desk.sees(laptop).away)
    assert not desk.sees(laptop).direct
    assert relay.status().uberbot is None

    desk.unlink("laptop")
    until(lambda: "unlinked" in (laptop.sees(relay).problem or ""))
    assert relay.sees(laptop) is None
    desk.remember("secret", "for members")
    laptop.remember("graffiti", "from outside")
    relay.join()
    until(lambda: relay.get("secret"))
    assert (laptop.get("secret"), relay.get("graffiti")) == (None, None)

    laptop.link(relay.invite().invite)
    until(lambda: laptop.get("secret") and desk.sees(laptop))


def test_no_acknowledged_write_is_lost_when_writers_are_killed_mid_stream(fleet):
    machines = fleet.joined("desk", "laptop")
    acknowledged, numbers = [], count()

    def write(machine):
        with pytest.raises(Refused):
            while True:
                key = f"{machine.name}-{next(numbers)}"
                machine.remember(key, key * 20)
                acknowledged.append(key)

    for _ in range(2):
        writers = [threading.Thread(target=write, args=[machine]) for machine in machines]
        for writer in writers:
            writer.start()
        for machine, writer in zip(machines, writers, strict=True):
            goal = len(acknowledged) + 150
            until(lambda goal=goal: len(acknowledged) > goal)
            machine.end(signal.SIGKILL)
            writer.join()
        for machine in [machine.launch() for machine in machines]:
            machine.ready()

    expected = {(key, key * 20) for key in acknowledged}
    for machine in machines:
        until(lambda machine=machine: expected <= {(each.key, each.text) for each in machine.recall()})


def test_machines_that_were_apart_merge_at_a_new_address_and_forget_together(fleet):
    desk, laptop = fleet.joined("desk", "laptop")
    desk.remember("safe", "zebracorn combination")
    until(lambda: laptop.recall("zebracorn") and desk.recall("zebracorn"))
    laptop.end()
    desk.remember("lunch", "soup")
    desk.forget("safe")
    assert b"zebracorn" not in desk.stored_bytes()
    desk.end()
    laptop.port = fleet.port()
    laptop.start().remember("lunch", "salad")
    assert b"zebracorn" in laptop.stored_bytes()
    desk.start()

    for machine in desk, laptop:
        assert until(machine.conflicts) == [{"kind": "memory", "key": "lunch", "shown": "salad", "others": ["soup"]}]
    assert desk.sees(laptop).address == laptop.port.address
    until(lambda: laptop.get("safe") is None)
    assert b"zebracorn" not in laptop.stored_bytes()
    desk.remember("lunch", "both")
    until(lambda: not laptop.conflicts())


def test_a_copied_home_is_refused_and_the_original_carries_on(fleet):
    desk, laptop = fleet.joined("desk", "laptop")
    copy = fleet.add("laptop", folder="copy")
    laptop.end()
    shutil.copytree(laptop.folder.path, copy.folder.path)
    laptop.start().remember("before", "the copy starts")
    until(lambda: desk.get("before"))

    assert copy.launch().process.wait(PATIENCE_S) == 1
    assert "must be a copy" in copy.log.read_text()
    laptop.remember("after", "the copy ended")
    until(lambda: desk.get("after") and desk.sees(laptop).address == laptop.port.address)


def test_an_invite_admits_one_machine_before_it_expires(fleet):
    desk, laptop, third = fleet.up("desk", "laptop", "third")
    invite = desk.invite().invite
    with pytest.raises(Refused, match="this machine's own"):
        desk.link(invite)
    laptop.link(f" '{invite[:40]}\n{invite[40:]}' ")
    with pytest.raises(Refused, match="has been used"):
        third.link(invite)
    with pytest.raises(Refused, match="has expired"):
        third.link(desk.invite("0s").invite)
    assert [row.name for row in desk.status().machines] == ["desk", "laptop"]
    invite = desk.invite().invite
    desk.end()
    with pytest.raises(Refused, match="nothing listens"):
        third.link(invite)
