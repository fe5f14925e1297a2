"""Callers that must be turned away, by a real machine that goes on serving its member."""

import socket
from contextlib import suppress

import ifaddr
import pytest
import trio
from trio_websocket import ConnectionClosed, ConnectionRejected, connect_websocket

from tests.machines import PATIENCE_S, Fleet, until
from uberbot import BadInput, Refused
from uberbot.core.limits import FRAME_BYTES_MAX, HANDSHAKES_MAX, PAIRING_BYTES_MAX
from uberbot.transport import websockets
from uberbot.transport.calling import reach
from uberbot.transport.endpoints import Endpoint, address_of
from uberbot.transport.identity import Identity, calling_context, new_identity
from uberbot.transport.invites import Invite
from uberbot.transport.websockets import PROTOCOL, Unreachable


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("refusals")) as fleet:
        yield fleet.joined("desk", "laptop")


@pytest.fixture
def desk(pair, request):
    desk, laptop = pair
    yield desk
    laptop.remember("after", request.node.name)
    until(lambda: desk.get("after") == request.node.name)
    assert [row.name for row in desk.status().machines] == ["desk", "laptop"]
    assert "Traceback" not in desk.log.read_text()


def converse(desk, context, path, message=None, protocol=PROTOCOL):
    """The rejection, or else how the machine ended the conversation."""

    async def attempt():
        try:
            async with trio.open_nursery() as nursery:
                connection = await connect_websocket(
                    nursery, "127.0.0.1", desk.port.number, path, use_ssl=context, subprotocols=[protocol]
                )
                with trio.fail_after(PATIENCE_S):
                    await connection.send_message(message)
                    await connection.get_message()
                raise AssertionError("it answered")
        except* (ConnectionRejected, ConnectionClosed) as ends:
            end = ends.exceptions[0]
        return end

    return trio.run(attempt)


def test_a_stranger_with_a_key_of_its_own_is_refused(desk, tmp_path):
    (tmp_path / "key").write_bytes(new_identity())

    async def attempt():
        _, stream = await reach(desk.sees(desk).id, desk.port.address, Identity(tmp_path / "key").dialling)
        await websockets.call(stream, "/link", pytest.fail)

    with pytest.raises(Unreachable, match="hung up"):
        trio.run(attempt)


def test_a_stranger_with_no_key_is_refused(desk):
    assert converse(desk, calling_context(), "/link").status_code == 403


def test_another_protocol_version_is_told_so(pair, desk):
    rejection = converse(desk, Identity(pair[1].folder.identity).dialling, "/link", protocol="uberbot.999")
    assert (rejection.status_code, b"same version" in rejection.body) == (426, True)


@pytest.mark.parametrize(
    ("path", "message"),
    [("/pair", b"\xff"), ("/pair", PAIRING_BYTES_MAX), ("/link", '{"frame": "Page"}'), ("/link", FRAME_BYTES_MAX)],
)
def test_garbage_or_an_oversized_frame_ends_its_connection(pair, desk, path, message):
    context = calling_context() if path == "/pair" else Identity(pair[1].folder.identity).dialling
    # Sound but for its size, so that only the limit can refuse it.
    oversized = isinstance(message, int) and b'{"frame": "Ack"}'.ljust(message + 1)
    assert isinstance(converse(desk, context, path, oversized or message), ConnectionClosed)


@pytest.mark.parametrize("secured", [False, True])
def test_bytes_that_are_no_handshake_end_their_connection(desk, secured):
    raw = socket.create_connection(("127.0.0.1", desk.port.number), PATIENCE_S)
    with calling_context().wrap_socket(raw) if secured else raw as caller:
        caller.sendall(b"\x00nonsense\r\n\r\n")
        with suppress(ConnectionResetError):
            assert b" 101 " not in caller.makefile("rb").read()


def test_stalled_handshakes_make_room_for_a_real_caller(pair, desk):
    stalled = [socket.create_connection(("127.0.0.1", desk.port.number), PATIENCE_S) for _ in range(HANDSHAKES_MAX + 5)]
    assert pair[1].link(desk.invite().invite).machine == "desk"
    assert any(caller.recv(1) == b"" for caller in stalled)
    for caller in stalled:
        caller.close()


def test_an_invite_is_not_shown_to_an_impostor_and_a_guess_admits_nobody(pair, desk):
    invite = Invite.parse(desk.invite().invite)
    with pytest.raises(Refused, match="another machine answers"):
        pair[1].link(Invite("x" * 26, invite.address, invite.secret).line())
    with pytest.raises(Refused, match="is not that machine's"):
        pair[1].link(Invite(invite.machine, invite.address).line())
    assert invite.secret.encode() not in desk.stored_bytes() + desk.log.read_bytes()


def test_of_several_endpoints_the_one_with_the_right_key_is_used(pair, desk):
    address = f"{pair[1].port.address},{desk.port.address}"
    assert str(trio.run(reach, desk.sees(desk).id, address, calling_context())[0]) == desk.port.address


def test_an_invite_with_any_character_missing_is_refused():
    line = Invite("m" * 26, "10.0.0.1:7433", "secret").line()
    for index in range(len(line)):
        with pytest.raises(BadInput):
            Invite.parse(line[:index] + line[index + 1 :])


@pytest.mark.parametrize(
    ("text", "endpoint"),
    [("desk.lan", "desk.lan:7433"), ("9000", "0.0.0.0:9000"), (":9000", "0.0.0.0:9000"), (" [::1]:1 ", "[::1]:1")],
)
def test_an_address_is_read_as_people_write_it(text, endpoint):
    assert str(Endpoint.parse(text)) == endpoint


@pytest.mark.parametrize(
    ("ips", "address"),
    [(["192.168.1.5", "169.254.0.9", "10.0.0.2", ("fe80::1", 0, 1)], "10.0.0.2:7,192.168.1.5:7"), ([], "127.0.0.1:7")],
)
def test_a_listener_on_every_interface_advertises_those_that_others_can_reach(monkeypatch, ips, address):
    adapter = ifaddr.Adapter("net", "net", [ifaddr.IP(ip, 24, "net") for ip in ["127.0.0.1", *ips]])
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [adapter])
    assert address_of(Endpoint("0.0.0.0", 7)) == address
