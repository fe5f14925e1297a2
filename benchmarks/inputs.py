"""Inputs that are made afresh for each run, and a quick way to give a real machine a long past."""

import compileall
import os
import shutil
import string
import time
from contextlib import closing, contextmanager
from itertools import accumulate
from pathlib import Path
from random import Random
from types import SimpleNamespace

import uberbot
from tests.machines import until
from uberbot.actors.conversation import Conversation
from uberbot.actors.kinds import LOCAL, MEMBER, MEMORY, SELF, SHARED
from uberbot.actors.ledger import Ledger
from uberbot.app.store import SqliteStore
from uberbot.core.stamps import origin_of
from uberbot.transport.identity import Identity

_VOCABULARY = 50_000


class Prose:
    """Made-up words that are as unevenly common as English ones: the nth is used 1/n as often as the first."""

    def __init__(self):
        self.chance = Random()
        lengths = (self.chance.randint(*(2, 4) if rank < 100 else (4, 10)) for rank in range(_VOCABULARY))
        self._words = ["".join(self.chance.choices(string.ascii_lowercase, k=length)) for length in lengths]
        self._weights = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))

    def text(self, words=15):
        return " ".join(self.chance.choices(self._words, cum_weights=self._weights, k=words))

    def name(self):
        """A word as rare as a person's or a place's name."""
        return self.chance.choice(self._words[2000:])


def compile_package():
    """An installed package has its bytecode, and a checkout may not. Its dependencies get theirs on first use."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for package in Path(uberbot.__file__).parent, *Path(uberbot.__file__).parent.glob("*/"):
        compileall.compile_dir(package, quiet=1)


@contextmanager
def ledger_of(machine):
    """Stops a machine, to write on its store in one commit. Its search index is left as a lull would have left it."""
    machine_id = Identity(machine.folder.identity).id
    machine.end()
    with closing(SqliteStore(machine.folder.store)) as store:
        ledger = Ledger(store, SimpleNamespace(wall_s=time.time), origin_of(machine_id, Random().getrandbits(48)))
        yield ledger
        ledger.commit()
        while store.tidy():
            pass


def give_a_past(machine, prose, *, memories, entries=0, words=15):
    """The memories' keys are `note 0` and so on. The machine is left stopped."""
    uid = machine.status().uberbot.uid
    with ledger_of(machine) as ledger:
        conversation = Conversation(ledger, uid)
        for _ in range(entries // 2):
            conversation.end(conversation.say(prose.text(10)), "assistant", prose.text(25))
        for number in range(memories):
            ledger.write(MEMORY, uid, f"note {number}", prose.text(words))


def pair_with_a_past(fleet, prose, **past):
    """Two replicas in step. The second's store is a copy, because a sync of a million keys takes half a minute."""
    desk, laptop = fleet.joined("desk", "laptop")
    laptop_id = laptop.sees(laptop).id
    laptop.end()
    give_a_past(desk, prose, **past)
    shutil.copy(desk.folder.store, laptop.folder.store)
    with ledger_of(laptop) as ledger:
        ledger.write(SELF, LOCAL, "", ledger.read(MEMBER, SHARED, laptop_id))
    for machine in [desk.launch(), laptop.launch()]:
        machine.ready()
    until(lambda: desk.sees(laptop).direct)
    return desk, laptop
