"""Our share of a turn: from `say` on one real machine to the first token there, with the holder on another.

The model is a server on loopback that answers at once, through the OpenAI SDK. Its own time is counted as ours.
"""

import tempfile
import time
from contextlib import closing
from types import SimpleNamespace

from benchmarks.rows import Row
from tests.machines import Fleet, until
from tests.mock_model import MockModel
from uberbot.actors.conversation import Conversation
from uberbot.actors.kinds import MEMORY
from uberbot.actors.ledger import Ledger
from uberbot.app.store import SqliteStore
from uberbot.core.stamps import origin_of

TURNS = 40
PAUSE_S = 0.1
BUDGET_MS = 20


def _fill(machine, count):
    """`count` entries and `count` memories, as a past of use would have left them."""
    status = machine.status()
    uid, me = status.uberbot.uid, next(row.id for row in status.machines if row.name == machine.name)
    machine.end()
    with closing(SqliteStore(machine.folder.store)) as store:
        ledger = Ledger(store, SimpleNamespace(wall_s=time.time), origin_of(me, 1))
        conversation = Conversation(ledger, uid)
        for number in range(count // 2):
            message = conversation.say(f"What is on the list for day {number}?")
            conversation.end(message, "assistant", "Nothing much is on the list for that day. " * 3)
        for number in range(count):
            ledger.write(MEMORY, uid, f"note {number}", f"What is on the list for day {number} is a walk in the park.")
        ledger.commit()
    machine.start()


def _first_token_ms(machine, number):
    time.sleep(PAUSE_S)
    start_s = time.perf_counter()
    said = machine.call("say", text=f"What is on the list for day {number}?")
    feed = machine.follow(said.cursor)
    while not (any(each.draft for each in feed.pending) or any(each.about == said.id for each in feed.entries)):
        feed = machine.follow(feed.cursor)
    took_s = time.perf_counter() - start_s
    ending = machine.await_ending(said)
    assert ending.role == "assistant" and ending.machine != machine.name, ending
    return took_s * 1000


def _turns_ms(count):
    with tempfile.TemporaryDirectory() as folder, Fleet(folder) as fleet, MockModel() as server:
        desk, laptop = fleet.joined("desk", "laptop")
        _fill(desk, count)
        until(lambda: laptop.get(f"note {count - 1}"))
        desk.home("here")
        desk.set_model("openai", url=server.url, model="m")
        for machine in desk, laptop:
            machine.recall("park", limit=1)  # Builds the search index, as the first lull would have.
        _first_token_ms(laptop, 0)  # Imports the SDK.
        return [_first_token_ms(laptop, number) for number in range(TURNS)]


def rows():
    for count in 10, 100_000:
        case = f"say to first token on another machine, {count:,} entries and memories"
        yield Row.within(case, "ms", _turns_ms(count), BUDGET_MS)
