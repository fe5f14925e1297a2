"""What the bots need of the machines: a model within reach, and the machine of each pinned routine."""

import os
import shutil
from collections.abc import Iterator, Set
from pathlib import Path
from shlex import quote

from uberbot.actors.kinds import MODEL, OPEN, SHARED
from uberbot.actors.ledger import Ledger
from uberbot.actors.roster import Roster, is_ordinary
from uberbot.actors.timetable import Timetable
from uberbot.app import settings
from uberbot.app.doctor.findings import Finding
from uberbot.app.folder import Folder
from uberbot.app.settings import Model
from uberbot.core.errors import Refused
from uberbot.core.stamps import MachineId

_SET_A_MODEL = "run `uberbot model set`"


def _own_model(folder: Folder) -> Finding | None:
    try:
        model: Model | None = settings.load(folder.model, Model)
    except Refused as refusal:
        return Finding.of("model", refusal)
    if not model:
        return None
    if model.argv and not shutil.which(Path(model.folder, model.argv[0]) if "/" in model.argv[0] else model.argv[0]):
        detail = f"the model's command, {model.argv[0]}, is missing"
        return Finding("model", "fault", detail, f"install it, or {_SET_A_MODEL}")
    if model.key_env and not model.key and not os.environ.get(model.key_env):
        detail = f"the model's key comes from {model.key_env}, which is not set here"
        return Finding("model", "note", detail, f"see that `uberbot up` has it, or export it and {_SET_A_MODEL} again")
    return Finding("model", "ok", f"this machine has the model {model.label}")


class Needs:
    def __init__(self, ledger: Ledger, roster: Roster) -> None:
        """Reads all that it will need, so that the store is not held while peers are called."""
        self._roster = roster
        self._models = ledger.table(MODEL, SHARED).keys() - {roster.me}
        self._names = {bot: roster.bot_name(bot) for bot in roster.bots}
        self._waiting = {bot for bot in roster.bots if ledger.table(OPEN, bot)}
        self._entries = [
            (bot, entry)
            for bot in roster.bots
            for entry in Timetable(ledger, bot).entries()
            if entry.active.paused_s is None
        ]

    def model(self, folder: Folder, present: Set[MachineId]) -> Finding:
        """A bot that only remembers and reminds needs none."""
        roster = self._roster
        if own := _own_model(folder):
            return own
        lenders = roster.replicas(roster.uberbot) & present & self._models if roster.uberbot else set()
        wants = [(bot, "a message") for bot in sorted(self._waiting)]
        wants += [(bot, f"the routine {e.routine.name!r}") for bot, e in self._entries if e.routine.action == "prompt"]
        for bot, what in wants:
            if is_ordinary(bot) or not lenders:
                detail = f"no model is within reach of {self._names[bot]}, and {what} needs one"
                return Finding("model", "fault", detail, _SET_A_MODEL)
        if lenders:
            return Finding("model", "ok", f"the uberbot can borrow the model of {roster.name(min(lenders))}")
        return Finding("model", "note", "no model is set, so no message would be answered", _SET_A_MODEL)

    def pins(self, present: Set[MachineId]) -> Iterator[Finding]:
        for bot, entry in self._entries:
            owner, name = entry.grant.owner, entry.routine.name
            if entry.grant.pinned and owner not in present & self._roster.replicas(bot):
                machine = self._roster.name(owner)
                detail = f"the routine {name!r} is pinned to {machine}, which is absent, so it is not running"
                remedy = f"start {machine}, or move it with `uberbot routine pin {quote(name)} here --force`"
                yield Finding("routine", "fault", detail, remedy)
