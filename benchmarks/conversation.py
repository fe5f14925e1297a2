"""Our share of a turn: from `say` on one real machine to the first token there, with the holder on another.

The model is a server on loopback that answers at once, through the OpenAI SDK. Its own time is counted as ours.
"""

import tempfile
import time

from benchmarks.inputs import Prose, pair_with_a_past
from benchmarks.rows import Row
from tests.machines import Fleet
from tests.mock_model import MockModel

TURNS = 40
PAUSE_S = 0.1
BUDGET_MS = 20


def _first_token_ms(machine, text):
    time.sleep(PAUSE_S)
    start_s = time.perf_counter()
    said = machine.call("say", text=text)
    feed = machine.follow(said.cursor)
    while not (any(each.draft for each in feed.pending) or any(each.about == said.id for each in feed.entries)):
        feed = machine.follow(feed.cursor)
    took_s = time.perf_counter() - start_s
    ending = machine.await_ending(said)
    assert ending.role == "assistant" and ending.machine != machine.name, ending
    return took_s * 1000


def _turns_ms(count):
    with tempfile.TemporaryDirectory() as folder, Fleet(folder) as fleet, MockModel() as server:
        desk, laptop = pair_with_a_past(fleet, prose := Prose(), memories=count, entries=count)
        desk.home("here")
        desk.set_model("openai", url=server.url, model="m")
        _first_token_ms(laptop, "This imports the SDK.")
        return [_first_token_ms(laptop, prose.text(10)) for _ in range(TURNS)]


def rows():
    for count in 10, 100_000:
        case = f"say to first token on another machine, {count:,} entries and memories"
        yield Row.within(case, "ms", _turns_ms(count), BUDGET_MS)
