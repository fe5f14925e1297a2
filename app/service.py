"""Has the system run a machine from login on, and again after a crash: a systemd user unit, or a launchd agent.

Each home folder has a service of its own. Every path and option stays one literal argument. Of the environment, only
`PATH` and `UBERBOT_GRACE` are written down, so no secret is.
"""

import hashlib
import os
import plistlib
import re
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_dir

from uberbot.app.durable import drafting
from uberbot.app.folder import Folder
from uberbot.core.errors import BadInput, Refused

_INHERITED = ("PATH", "UBERBOT_GRACE")
_RESTART_S = 5
_STOP_S = 20
_ANSWER_S = 60


@dataclass(frozen=True, slots=True)
class Standing:
    name: str
    file: str
    log: str
    installed: bool
    running: bool


class Service(ABC):
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.log = folder.path / "uberbot.log"
        home = folder.path.resolve()
        is_default = home == Path(user_data_dir("uberbot")).resolve()
        self.name = "uberbot" if is_default else f"uberbot-{hashlib.sha256(os.fsencode(home)).hexdigest()[:8]}"

    @property
    @abstractmethod
    def file(self) -> Path: ...

    @abstractmethod
    def definition(self, command: Sequence[str], environment: Mapping[str, str]) -> bytes: ...

    @abstractmethod
    def _start(self) -> None:
        """Or starts afresh, if it is running."""

    @abstractmethod
    def _remove(self) -> None: ...

    @abstractmethod
    def _is_running(self) -> bool: ...

    def install(self, program: Path, options: Sequence[str]) -> None:
        """`options` are those of `up`. If the system refuses, the file is left as it was."""
        command = [str(program), "--home", str(self.folder.path), "up", "--log", str(self.log), *options]
        environment = {name: os.environ[name] for name in _INHERITED if os.environ.get(name)}
        for text in [*command, *environment.values()]:
            if re.search("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]", text):
                raise BadInput(f"a service cannot be given {text!a}; leave out control characters, and use UTF-8")
        previous = self.file.read_bytes() if self.file.is_file() else None
        self._write(self.definition(command, environment))
        try:
            self._start()
        except Refused:
            self._write(previous)
            raise

    def uninstall(self) -> None:
        if self.file.exists():
            self._remove()

    def standing(self) -> Standing:
        installed = self.file.exists()
        return Standing(self.name, str(self.file), str(self.log), installed, installed and self._is_running())

    def _write(self, data: bytes | None) -> None:
        try:
            if data is None:
                self.file.unlink()
                return
            self.file.parent.mkdir(parents=True, exist_ok=True)
            with drafting(self.file) as draft:
                draft.touch(0o644)
                draft.write_bytes(data)
        except OSError as error:
            raise Refused(f"cannot change {self.file}: {error.strerror}; check that the folder is yours") from None


def _run(*command: str, check: bool = True) -> subprocess.CompletedProcess[str]:
    remedy = "run this in your own login session, or have another supervisor run `uberbot up`"
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=_ANSWER_S
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refused(f"cannot run {command[0]}: {error}; {remedy}") from None
    if check and done.returncode:
        raise Refused(f"`{' '.join(command)}` failed: {done.stderr.strip() or done.returncode}; {remedy}")
    return done


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


class Systemd(Service):
    @property
    def file(self) -> Path:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return config / "systemd/user" / f"{self.name}.service"

    def definition(self, command: Sequence[str], environment: Mapping[str, str]) -> bytes:
        if re.search("[\"'\\\\]", command[0]):
            raise Refused(f"systemd cannot run {command[0]}; install uberbot in a path with no quote or backslash")
        settings = "".join(f"Environment={_quoted(f'{name}={value}')}\n" for name, value in environment.items())
        # The colon keeps a $ literal. Standard output has reminders' texts, which are not for the journal.
        return (
            "[Unit]\nDescription=uberbot\nStartLimitIntervalSec=0\n\n"
            f"[Service]\nExecStart=:{' '.join(map(_quoted, command))}\n{settings}"
            f"Restart=on-failure\nRestartSec={_RESTART_S}\nTimeoutStopSec={_STOP_S}\nKillMode=mixed\n"
            "UMask=0077\nStandardOutput=null\nStandardError=journal\n\n"
            "[Install]\nWantedBy=default.target\n"
        ).encode()

    def _start(self) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self.file.name)
        _run("systemctl", "--user", "restart", self.file.name)

    def _remove(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self.file.name)
        self._write(None)
        _run("systemctl", "--user", "daemon-reload")

    def _is_running(self) -> bool:
        return not _run("systemctl", "--user", "is-active", self.file.name, check=False).returncode


class Launchd(Service):
    @property
    def file(self) -> Path:
        return Path.home() / "Library/LaunchAgents" / f"{self.name}.plist"

    def definition(self, command: Sequence[str], environment: Mapping[str, str]) -> bytes:
        agent = {
            "Label": self.name,
            "ProgramArguments": list(command),
            "EnvironmentVariables": dict(environment),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": _RESTART_S,
            "ExitTimeOut": _STOP_S,
            "Umask": 0o077,
        }
        return plistlib.dumps(agent)

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    def _unload(self) -> None:
        _run("launchctl", "bootout", f"{self._domain}/{self.name}", check=False)  # It may not be loaded.

    def _start(self) -> None:
        self._unload()
        _run("launchctl", "bootstrap", self._domain, str(self.file))

    def _remove(self) -> None:
        self._unload()
        self._write(None)

    def _is_running(self) -> bool:
        return "state = running" in _run("launchctl", "print", f"{self._domain}/{self.name}", check=False).stdout
