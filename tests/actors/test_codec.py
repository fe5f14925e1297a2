import pytest
from hypothesis import given
from hypothesis import strategies as st

from uberbot.actors import codec
from uberbot.actors.frames import Ack, Beat, Borrow, Broadcast, Hello, Homecoming, Lent, Page, Tokens, Withdraw
from uberbot.actors.kinds import GRANT, ROUTINE
from uberbot.core.completions import Failure, Message, Order, Prompt, Reply, ToolCall, ToolSpec
from uberbot.core.lease import Ballot
from uberbot.core.pins import Grant
from uberbot.core.registers import Register, Version
from uberbot.core.routines import Routine
from uberbot.core.schedules import Cron, Every, Once
from uberbot.core.slots import SlotRange
from uberbot.core.stamps import Stamp

counts = st.integers(0, 2**53)
vectors = st.dictionaries(st.text(), counts, max_size=3)
stamps = st.builds(Stamp, counts, counts, st.text())
ballots = st.builds(Ballot, stamp=stamps, term=counts)


def tuples(items):
    return st.lists(items, max_size=3).map(tuple)


registers = st.builds(
    Register, tuples(st.builds(Version, stamps, counts, st.none() | st.text())), tuples(st.tuples(st.text(), counts))
)
calls = tuples(st.builds(ToolCall))
prompts = st.builds(Prompt, messages=tuples(st.builds(Message, calls=calls)), tools=tuples(st.builds(ToolSpec)))
news = st.one_of(
    st.builds(Beat, ballots),
    st.builds(Homecoming, ballots),
    st.builds(Tokens),
    st.builds(Borrow, order=st.builds(Order, prompts)),
    st.builds(Withdraw),
    st.builds(Lent, reply=st.builds(Reply, calls=calls, failure=st.none() | st.builds(Failure))),
)
frames = st.one_of(
    st.builds(Hello, st.text(), counts, vectors),
    st.builds(Page, tuples(st.tuples(st.text(), registers)), st.none() | vectors, counts, counts),
    st.builds(Ack),
    st.builds(Broadcast, st.text(), counts, st.text(), news),
)


@given(frames)
def test_a_frame_survives_the_wire(frame):
    assert repr(codec.decode(codec.encode(frame))) == repr(frame)


@given(st.builds(Routine, schedule=st.builds(Cron) | st.builds(Every) | st.builds(Once), voters=tuples(st.text())))
def test_a_routine_survives_the_store(routine):
    assert ROUTINE.decode(ROUTINE.encode(routine)) == routine


@given(st.builds(Grant, wish=stamps, claimed=tuples(st.builds(SlotRange))))
def test_a_grant_survives_the_store(grant):
    assert GRANT.decode(GRANT.encode(grant)) == grant


@pytest.mark.parametrize("data", [b"", b"\xff", b"[]", b'{"frame":"Nope"}', b'{"frame":"Page"}', b"[" * 100_000])
def test_garbage_is_garbled(data):
    with pytest.raises(codec.Garbled):
        codec.decode(data)
