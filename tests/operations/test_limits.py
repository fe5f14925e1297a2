"""Past a limit there is a refusal, from a machine whose memory is capped, and the others are still served."""

import json
import resource
import socket
import sys
import threading
from contextlib import ExitStack, suppress

import pytest

import uberbot
from tests.machines import PATIENCE_S, Fleet, until
from uberbot import BadInput, Refused
from uberbot.core import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap another process's memory")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("limits")) as fleet:
        (desk,) = fleet.up("desk")
        resource.prlimit(desk.process.pid, resource.RLIMIT_DATA, (512 << 20, 512 << 20))
        desk.new_bot("Ada")
        yield desk
        assert "Traceback" not in desk.log.read_text()


def connect(desk):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(PATIENCE_S)
    with desk.folder.socket_address() as address:
        client.connect(address)
    return client


@pytest.mark.parametrize(
    ("verb", "arguments", "sized", "limit"),
    [
        ("remember", {"text": "text"}, "key", limits.KEY_BYTES_MAX),
        ("remember", {"key": "key"}, "text", limits.TEXT_BYTES_MAX),
        ("edit_bot", {}, "page", limits.TEXT_BYTES_MAX),
        ("say", {}, "text", limits.MESSAGE_BYTES_MAX),
        ("add_routine", {"every": "1d", "remind": "text"}, "name", limits.NAME_BYTES_MAX),
    ],
)
def test_a_size_at_its_limit_is_taken_and_one_more_byte_is_not(desk, verb, arguments, sized, limit):
    desk.call(verb, **arguments, **{sized: "é" * (limit // 2)})
    with pytest.raises(BadInput, match=f"limit of {limit:,}"):
        desk.call(verb, **arguments, **{sized: "é" * (limit // 2) + "x"})


@pytest.mark.parametrize(
    ("piece", "count", "why"),
    [(b"[", 5000, "one line of JSON"), (b"[[],", 8_000_000, "values"), (b" ", limits.REQUEST_BYTES_MAX + 1, "limit")],
)
def test_a_request_too_deep_or_too_long_is_refused(desk, piece, count, why):
    with connect(desk) as client:
        with suppress(BrokenPipeError):
            client.sendall(piece * count + b"\n")
        assert why in json.loads(client.makefile().readline())["bad_input"]
    assert desk.status().machine == "desk"


def test_stalled_deaf_and_flooding_clients_starve_nobody(desk):
    desk.remember("large", "x" * limits.TEXT_BYTES_MAX)
    stalled, deaf, flooding, answers = connect(desk), connect(desk), connect(desk), []
    stalled.sendall(b'{"verb": "sta')
    deaf.sendall(b'{"verb": "get", "key": "large"}\n' * 1000)  # A gigabyte of answers, were they all made.

    def flood():
        with suppress(OSError):
            while True:
                flooding.sendall(b"nonsense\n" * 1000)

    def drain():
        with suppress(OSError):
            while data := flooding.recv(1 << 20):
                answers.append(len(data))

    threads = [threading.Thread(target=work) for work in (flood, drain)]
    for thread in threads:
        thread.start()
    try:
        until(lambda: answers)
        desk.remember("served", "yes")
        assert desk.get("served") == "yes"
    finally:
        flooding.shutdown(socket.SHUT_RDWR)
        for thread in threads:
            thread.join()
        for client in stalled, deaf, flooding:
            client.close()


def test_commas_and_brackets_in_a_text_are_not_values(desk):
    text = '\\", [{' * limits.REQUEST_VALUES_MAX + "\\"
    desk.remember("json", text)
    assert desk.get("json") == text


def test_a_client_past_the_limit_is_told_so_and_served_once_there_is_room(tmp_path):
    with Fleet(tmp_path) as fleet:  # A machine of its own, where no earlier client's session lingers.
        (desk,) = fleet.up("desk")
        desk.new_bot("Ada")
        desk.remember("large", "x" * limits.TEXT_BYTES_MAX)
        with uberbot.connect(desk.folder.path) as late:
            with ExitStack() as crowd:
                for number in range(limits.CLIENTS_MAX - 1):
                    client = crowd.enter_context(connect(desk))
                    # One leaves a long answer unread, and must still count as only one.
                    client.sendall(b'{"verb": "status"}\n' if number else b'{"verb": "get", "key": "large"}\n')
                    assert client.recv(16).startswith(b'{"result"')
                with pytest.raises(Refused, match="clients are connected"):
                    late.status()
                assert desk.status().machine == "desk"
            assert until(late.status).machine == "desk"
