"""A running machine's verbs. Every command goes through this, so it imports neither trio nor the actors."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from uberbot.app.line import Line, Record
from uberbot.core.errors import BadInput, Refused
from uberbot.core.limits import LISTED_MAX

_VENDORS = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
}
_QUIET_S = 1.0
"""A message that has waited no longer than this needs no explaining."""


class Client(Line):
    """Methods raise `BadInput` or `Refused`. `bot` is a bot's name: by default the uberbot, or else the only bot."""

    def _record(self, verb: str, /, **arguments: object) -> Record:
        record: Record = self.call(verb, **arguments)
        return record

    def _records(self, verb: str, /, **arguments: object) -> list[Record]:
        records: list[Record] = self.call(verb, **arguments)
        return records

    # The status plane.

    def status(self, *, machine: str | None = None) -> Record:
        return self._record("status", machine=machine)

    def status_counts(self) -> str:
        """Such as "3 need you · 7 running", without the cost of the rows."""
        return str(self.call("status_counts"))

    def await_status(self, key: str | None = None) -> str:
        """The plane's key, as soon as it differs from `key`, or else after a while."""
        return str(self.call("await_status", key=key))

    def report_thread(
        self,
        id: str,  # noqa: A002 (the row's field)
        state: str,
        title: str | None = None,
        project: str | None = None,
        *,
        detail: str = "",
        pid: int | None = None,
    ) -> Record:
        """With a `pid`, the thread fails if that process ends while it runs or waits."""
        return self._record("report_thread", id=id, state=state, title=title, project=project, detail=detail, pid=pid)

    def answer_thread(self, code: str, verdict: str) -> Record:
        """`code` is a row's `ask`, and `verdict` is "allow" or "deny"."""
        return self._record("answer_thread", ask=code, verdict=verdict)

    def dismiss_thread(self, thread_id: str) -> Record:
        return self._record("dismiss_thread", id=thread_id)

    def web(self, url: str | None = None, *, sign_out: bool = False) -> Record:
        return self._record("web", url=url, sign_out=sign_out)

    # Machines.

    def invite(self, expires: str = "1h") -> Record:
        return self._record("invite", expires=expires)

    def link(self, invite: str) -> Record:
        return self._record("link", invite=invite)

    def unlink(self, machine: str) -> None:
        self.call("unlink", machine=machine)

    def sync(self) -> None:
        """Returns once this machine and each peer that answers have all that the other had."""
        self.call("sync")

    # Bots.

    def new_bot(self, name: str, *, look: str = "", persona: str = "") -> Record:
        return self._record("new_bot", name=name, look=look, persona=persona)

    def bots(self) -> list[Record]:
        return self._records("bots")

    def profile(self, *, bot: str | None = None) -> Record:
        return self._record("profile", bot=bot)

    def edit_bot(self, *, bot: str | None = None, **fields: str | None) -> Record:
        """The fields are `name`, `look`, `persona`, `space` and `page`."""
        return self._record("edit_bot", bot=bot, **fields)

    def remove_bot(self, name: str) -> Record:
        return self._record("remove_bot", name=name)

    def promote(self, name: str) -> Record:
        return self._record("promote", name=name)

    def join(self, uid: str | None = None) -> Record:
        return self._record("join", uid=uid)

    def demote(self) -> Record:
        return self._record("demote")

    def leave(self) -> Record:
        return self._record("leave")

    def home(self, choice: str | None = None) -> Record:
        """`choice` is "here" or "auto". With none, nothing changes."""
        verbs = {None: "home", "here": "make_home", "auto": "clear_home"}
        if choice not in verbs:
            raise BadInput(
                f'the home is chosen with "here" or "auto", not {choice!r}; ask on the machine that you mean'
            )
        return self._record(verbs[choice])

    def zone(self, zone: str | None = None, *, bot: str | None = None) -> str:
        if zone is not None:
            self.call("set_zone", zone=zone, bot=bot)
        return str(self.call("zone", bot=bot))

    # Memory.

    def remember(self, key: str, text: str, *, bot: str | None = None) -> None:
        """Returns once the write is on this machine's disk."""
        self.call("remember", key=key, text=text, bot=bot)

    def forget(self, key: str, *, bot: str | None = None) -> None:
        self.call("forget", key=key, bot=bot)

    def get(self, key: str, *, bot: str | None = None) -> str | None:
        text: str | None = self.call("get", key=key, bot=bot)
        return text

    def recall(self, query: str = "", *, limit: int | None = None, bot: str | None = None) -> list[Record]:
        return self._records("recall", query=query, limit=limit, bot=bot)

    def conflicts(self, *, bot: str | None = None) -> list[Record]:
        return self._records("conflicts", bot=bot)

    # The conversation.

    def say(
        self,
        text: str,
        *,
        bot: str | None = None,
        on_draft: Callable[[str], None] | None = None,
        on_wait: Callable[[str], None] | None = None,
    ) -> Record:
        """Waits for the `reply`, however long that takes. A turn that ends without one raises `Refused`."""
        said = self._record("say", text=text, bot=bot)
        ending = self.await_ending(said, bot=bot, on_draft=on_draft, on_wait=on_wait)
        if ending.role != "assistant":
            raise Refused(f"{ending.text} Your message is kept in the conversation.")
        return Record(reply=ending.text, machine=ending.machine, id=said.id)

    def await_ending(
        self,
        said: Record,
        *,
        bot: str | None = None,
        on_draft: Callable[[str], None] | None = None,
        on_wait: Callable[[str], None] | None = None,
        on_tool: Callable[[Record], None] | None = None,
    ) -> Record:
        """The entry that ends a message's turn. `on_draft` gets the answer so far, and `on_wait` each new reason."""
        cursor, told, explain_s = said.cursor, None, time.monotonic() + _QUIET_S
        while True:
            try:
                feed = self.follow(cursor, wait_s=_QUIET_S, bot=bot)
            except Refused as refusal:
                raise Refused(f"the message is stored, but its answer cannot be awaited: {refusal}") from None
            cursor = feed.cursor
            for entry in feed.entries:
                if entry.about == said.id and entry.role != "tool":
                    ending: Record = entry
                    return ending
                if entry.about == said.id and on_tool:
                    on_tool(entry)
            for pending in (pending for pending in feed.pending if pending.id == said.id):
                if on_draft:
                    on_draft(pending.draft)
                if on_wait and pending.why not in (None, told) and time.monotonic() >= explain_s:
                    on_wait(told := pending.why)

    def follow(
        self, cursor: str | None = None, *, count: int = 100, wait_s: float = 30, bot: str | None = None
    ) -> Record:
        """The `entries` since a feed's `cursor`, or else the latest `count`; the `pending` messages; a new `cursor`."""
        return self._record("follow", cursor=cursor, count=count, wait_s=wait_s, bot=bot)

    def transcript(self, *, bot: str | None = None) -> list[Record]:
        """Every entry, oldest first."""
        pages = [self._records("transcript", count=LISTED_MAX, bot=bot)]
        while len(pages[-1]) == LISTED_MAX:
            pages.append(self._records("transcript", count=LISTED_MAX, before=pages[-1][0].id, bot=bot))
        return [entry for page in reversed(pages) for entry in page]

    def cancel(self, message: str | None = None, *, bot: str | None = None) -> list[str]:
        """One message's turn, by its id, or else every open one."""
        return list(self.call("cancel", id=message, bot=bot))

    # This machine's model and notifications.

    def model(self) -> Record:
        return self._record("model")

    def set_model(
        self,
        backend: str,
        *,
        model: str,
        url: str | None = None,
        key_env: str | None = None,
        **options: str | int | None,
    ) -> Record:
        """`backend` is "openai" or "anthropic". The options are `timeout` and `max_tokens`.

        A vendor's own key is the default only at the vendor's own address.
        """
        vendor_url, vendor_key_env = _VENDORS.get(backend, ("", ""))
        url = url or vendor_url
        key_env = key_env or (vendor_key_env if url.split("/")[:3] == vendor_url.split("/")[:3] else None)
        key = os.environ.get(key_env or "")
        return self._record("set_model", backend=backend, url=url, model=model, key_env=key_env, key=key, **options)

    def set_command(self, program: str, *arguments: str, timeout: str | None = None) -> Record:
        """The program is looked for now, and runs in this process's current folder."""
        from shutil import which

        if not (found := which(program)):
            raise BadInput(
                f"there is no program {program!r} to run; give its path, and its arguments as separate words"
            )
        argv = [str(Path(found).absolute()), *arguments]
        return self._record("set_command", argv=argv, folder=str(Path.cwd()), timeout=timeout)

    def clear_model(self) -> Record:
        return self._record("clear_model")

    def set_targets(self, *targets: str) -> list[str]:
        """Apprise addresses, in place of those that were set. Returns their services."""
        return list(self.call("set_targets", targets=targets))

    # Rooms.

    def rooms(self) -> list[Record]:
        return self._records("rooms")

    def post(self, room: str, text: str, *, bot: str | None = None) -> Record:
        """As the person, unless a bot is named."""
        if bot is None:
            return self._record("post", room=room, text=text)
        return self._record("post_as_bot", room=room, text=text, bot=bot)

    def open_room(self, room: str, *, count: int = 50) -> list[Record]:
        """The latest posts. This marks the room read."""
        return self._records("open_room", room=room, count=count)

    # Routines.

    def add_routine(self, name: str, **options: str | bool | None) -> Record:
        """One of `cron`, `every` and `at`; one of `prompt` and `remind`; and `zone`, `pin`, `never_twice`,
        `too_late` and `bot`."""
        return self._record("add_routine", name=name, **options)

    def routines(self, *, bot: str | None = None) -> list[Record]:
        return self._records("routines", bot=bot)

    def runs(self, name: str, *, bot: str | None = None) -> list[Record]:
        return self._records("runs", name=name, bot=bot)

    def reword_routine(self, name: str, text: str, *, bot: str | None = None) -> None:
        self.call("reword_routine", name=name, text=text, bot=bot)

    def pause_routine(self, name: str, *, bot: str | None = None) -> None:
        self.call("pause_routine", name=name, bot=bot)

    def resume_routine(self, name: str, *, bot: str | None = None) -> None:
        self.call("resume_routine", name=name, bot=bot)

    def remove_routine(self, name: str, *, bot: str | None = None) -> None:
        self.call("remove_routine", name=name, bot=bot)

    def pin_routine(self, name: str, to: str, *, force: bool = False, bot: str | None = None) -> Record:
        """`to` is a machine's name, "here" or "none"."""
        return self._record("pin_routine", name=name, to=to, force=force, bot=bot)
