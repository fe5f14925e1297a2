"""The verbs that set this machine's model and notification targets. No answer of theirs has a secret in it."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import trio

from uberbot.actors.kinds import MODEL, SHARED
from uberbot.actors.requests import verb
from uberbot.actors.verbs.conversation import OfferModel
from uberbot.app import notifications, settings
from uberbot.app.models.calling import Caller
from uberbot.app.settings import Model
from uberbot.app.station import Errand, Station
from uberbot.core.errors import BadInput, Refused, unknown
from uberbot.core.limits import MODEL_CALL_S_MAX, MODEL_SILENCE_S, checked_name, checked_text
from uberbot.core.timetext import format_duration, parse_duration


@dataclass(frozen=True, slots=True)
class ModelRow:
    backend: str
    model: str
    url: str | None
    key_env: str | None
    timeout_s: float


@dataclass(frozen=True, slots=True)
class Models:
    here: ModelRow | None
    others: dict[str, str]
    """The models of the linked machines, by machine."""


async def offer_model(station: Station) -> None:
    caller = station.jobs.caller
    await station.ask(OfferModel(caller.model.label if caller else None))


async def _adopt(station: Station, model: Model | None) -> Models:
    settings.save(station.folder.model, model, Model)
    station.jobs.caller = Caller(model) if model else None
    await offer_model(station)
    return await ShowModel().run(station)


def _timeout_s(timeout: str | None, default_s: float) -> float:
    if not 0 < (timeout_s := default_s if timeout is None else parse_duration(timeout)) <= MODEL_CALL_S_MAX:
        raise BadInput(f"the timeout must be above zero and at most {format_duration(MODEL_CALL_S_MAX)}")
    return timeout_s


def _texts(what: str, values: list[object]) -> tuple[str, ...]:
    if not all(isinstance(value, str) and "\0" not in value for value in values):
        raise BadInput(f"each {what} must be text")
    return tuple(checked_text(what, str(value)) for value in values)


@verb("model")
@dataclass(frozen=True, slots=True)
class ShowModel(Errand[Models]):
    async def run(self, station: Station, /) -> Models:
        labels, roster, here = station.host.ledger.table(MODEL, SHARED), station.roster, None
        if station.jobs.caller:
            model = station.jobs.caller.model
            here = ModelRow(model.backend, model.name, model.url or None, model.key_env or None, model.timeout_s)
        return Models(here, {roster.name(peer): labels[peer] for peer in roster.peers if peer in labels})


@verb("set_model")
@dataclass(frozen=True, slots=True)
class SetModel(Errand[Models]):
    """`key` is the value of `key_env` where the client runs."""

    backend: str
    url: str
    model: str
    key_env: str | None = None
    key: str | None = field(default=None, repr=False)
    timeout: str | None = None
    max_tokens: int | None = None

    async def run(self, station: Station, /) -> Models:
        if self.backend not in ("openai", "anthropic"):
            raise BadInput(unknown("back end", self.backend, ["openai", "anthropic"]))
        if self.max_tokens is not None and self.max_tokens < 1:
            raise BadInput("the most tokens must be 1 or more")
        model = Model(
            "openai" if self.backend == "openai" else "anthropic",
            _timeout_s(self.timeout, MODEL_SILENCE_S),
            checked_name("model's name", self.model),
            self._url(),
            self.key_env or "",
            self._key_to_keep(),
            self.max_tokens,
        )
        return await _adopt(station, model)

    def _url(self) -> str:
        try:
            parts = urlsplit(checked_name("URL", self.url, 2000))
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
        except ValueError:
            sound = False
        if not sound:
            raise BadInput("the URL must look like http://127.0.0.1:8080/v1, with no password; see --key-env for a key")
        # Anthropic's SDK adds this itself, and OpenAI's does not.
        return self.url.rstrip("/").removesuffix("/v1") if self.backend == "anthropic" else self.url

    def _key_to_keep(self) -> str:
        if not self.key_env:
            return ""
        own = os.environ.get(self.key_env, "").strip() if self.key_env.isidentifier() else ""
        if not (key := (self.key or "").strip() or own):
            # A name of the person's own is not quoted: it may be the key itself, typed in the wrong place.
            vendors = self.key_env == f"{self.backend.upper()}_API_KEY"
            name = self.key_env if vendors else "the variable that --key-env names"
            raise BadInput(f"{name} is not set, here or for `uberbot up`; export it first")
        if not (key.isascii() and key.isprintable()):
            raise BadInput(f"{self.key_env} holds something other than one line of ASCII; export the key alone")
        return "" if key == own else key


@verb("set_command")
@dataclass(frozen=True, slots=True)
class SetCommand(Errand[Models]):
    argv: list  # type: ignore[type-arg]  # Arguments are checked with isinstance.
    folder: str
    timeout: str | None = None

    async def run(self, station: Station, /) -> Models:
        if not (argv := _texts("argument", self.argv)):
            raise BadInput("give the command to run, after --")
        timeout_s, folder = _timeout_s(self.timeout, MODEL_CALL_S_MAX / 3), checked_text("folder", self.folder)
        return await _adopt(station, Model("command", timeout_s, Path(argv[0]).name, argv=argv, folder=folder))


@verb("clear_model")
@dataclass(frozen=True, slots=True)
class ClearModel(Errand[Models]):
    async def run(self, station: Station, /) -> Models:
        return await _adopt(station, None)


@verb("targets")
@dataclass(frozen=True, slots=True)
class ShowTargets(Errand[list[str]]):
    async def run(self, station: Station, /) -> list[str]:
        return list(map(notifications.service, station.jobs.targets))


@verb("set_targets")
@dataclass(frozen=True, slots=True)
class SetTargets(Errand[list[str]]):
    targets: list = field(repr=False)  # type: ignore[type-arg]

    async def run(self, station: Station, /) -> list[str]:
        targets = tuple(dict.fromkeys(_texts("target", self.targets)))
        await trio.to_thread.run_sync(notifications.check, targets)
        settings.save(station.folder.targets, targets, tuple[str, ...])
        station.jobs.targets = targets
        return await ShowTargets().run(station)


@verb("try_targets")
@dataclass(frozen=True, slots=True)
class TryTargets(Errand[list[str]]):
    async def run(self, station: Station, /) -> list[str]:
        if not station.jobs.targets:
            raise Refused("this machine has no notification target; set one with `uberbot notify set`")
        if error := await station.jobs.deliver("uberbot", "Notifications reach you here."):
            raise Refused(f"{error}; check the address and the network, and set it again")
        return await ShowTargets().run(station)
