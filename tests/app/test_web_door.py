import http.client
import json
import socket
import time
from urllib.parse import urlsplit

import pytest

from uberbot import BadInput
from uberbot.app.web.door import Door
from uberbot.app.web.serving import listen_by_default
from uberbot.transport.endpoints import Endpoint, parse_page_endpoint


def test_the_page_shows_nothing_and_does_nothing_for_anyone_but_the_person(fleet):
    port = fleet.port()
    desk = fleet.add("desk").start("--web", port.address)
    desk.new_bot("Ada")
    desk.report_thread("job", "failed", "The secret title")

    def ask(path, body=None, **headers):
        connection = http.client.HTTPConnection(port.address, timeout=60)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", path, body, headers)
        answer = connection.getresponse()
        answer.text = answer.read().decode()
        connection.close()
        return answer

    def sign_in(url, **headers):
        return ask(f"/sign-in?{urlsplit(url).query}", **headers).getheader("set-cookie")

    us, write = f"http://{port.address}", json.dumps({"key": "k", "text": "v"})
    for answer in [*map(ask, ["/", "/live", "/sandbox", "/nowhere"]), ask("/do/remember", write, origin=us)]:
        assert (answer.status, "secret" in answer.text, "desk" in answer.text) == (401, False, False)
    url = desk.json("web")["url"]
    assert sign_in("?code=guess") is None
    cookie = sign_in(url).partition(";")[0]
    assert sign_in(url) is None
    assert "The secret title" in ask("/", cookie=cookie).text
    assert ask("/", cookie=cookie[:-1] + "é").status == 401
    assert url.partition("=")[2] not in desk.log.read_text()

    assert ask("/", cookie=cookie, host="evil.example").status == 403
    assert ask("/live", cookie=cookie, sec_fetch_site="same-site").status == 403
    for origin in [{}, {"origin": "null"}, {"origin": "http://127.0.0.1:1"}, {"origin": "https://evil.example"}]:
        assert ask("/do/remember", write, cookie=cookie, **origin).status == 403
    for verb, body in [("invite", "{}"), ("remember", "[1"), ("remember", '{"key": 1}')]:
        assert ask(f"/do/{verb}", body, cookie=cookie, origin=us).status == 400
    assert desk.get("k") is None
    assert (ask("/do/remember", write, cookie=cookie, origin=us).status, desk.get("k")) == (204, "v")
    for query in ["tab=../app", "bot=Nobody", "room=none", "tab=chat&count=-1", "bot=Ada&tab=status", "tab=room"]:
        assert ask(f"/?{query}", cookie=cookie).status == 200

    upgrade = {"connection": "upgrade", "upgrade": "websocket", "sec_websocket_version": "13"}
    assert ask("/static/page.js", sec_websocket_key="AAAAAAAAAAAAAAAAAAAAAA==", **upgrade).status == 403

    phone = desk.web("https://desk.example.net").url
    assert "Secure" in sign_in(phone, host="desk.example.net", x_forwarded_proto="https")
    desk.web(sign_out=True)
    assert [ask("/", cookie=cookie, host=host).status for host in (port.address, "desk.example.net")] == [401, 403]


def test_codes_and_tickets_expire(tmp_path, monkeypatch):
    door = Door(tmp_path / "web.json", Endpoint("127.0.0.1", 1))
    used, unused = (door.invite(None).partition("=")[2] for _ in range(2))
    ticket, now_s = door.redeem(used), time.time()
    monkeypatch.setattr(time, "time", lambda: now_s + 601)
    assert (door.redeem(unused), door.admits(ticket)) == (None, True)
    monkeypatch.setattr(time, "time", lambda: now_s + 31 * 86400)
    assert not door.admits(ticket)
    with pytest.raises(BadInput):
        door.invite("desk.example.net/page")


def test_the_page_stays_on_loopback_and_a_busy_port_stops_no_second_machine():
    with listen_by_default() as first, listen_by_default() as second:
        assert first.getsockname() != second.getsockname()
        assert first.getsockname()[0] == second.getsockname()[0] == "127.0.0.1"
    typed = ["80", ":80", "localhost", "0.0.0.0:80"]
    assert [str(parse_page_endpoint(text)) for text in typed] == ["127.0.0.1:80"] * 2 + ["localhost:7434", "0.0.0.0:80"]


def test_a_chosen_port_that_is_taken_is_refused(fleet):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = fleet.add("desk").run("up", "--listen", fleet.port().address, "--web", str(taken.getsockname()[1]))
    assert (done.returncode, "another address with --web" in done.stderr) == (1, True)
