import pytest

from uberbot import Refused
from uberbot.app import runtime, startup
from uberbot.app.folder import Folder
from uberbot.core.timing import Timing
from uberbot.transport.endpoints import Endpoint


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: data[:4096] + bytes(2048) + data[6144:]])
def test_a_machine_does_not_start_on_a_damaged_store_or_write_to_it(home, contents, spoil, monkeypatch):
    monkeypatch.setattr(startup.os, "umask", lambda _: None)
    monkeypatch.setattr(runtime.trio, "run", lambda *_: pytest.fail("it started"))
    folder = Folder(home)
    folder.store.write_bytes(spoil(folder.store.read_bytes()))
    before = contents(home)
    with pytest.raises(Refused, match=r"is damaged.*uberbot doctor"):
        startup.run(folder, startup.Options(None, Endpoint("127.0.0.1", 0), None, {}, Timing()))
    assert contents(home) == before
