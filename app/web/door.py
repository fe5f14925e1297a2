"""Who may see the page, and under which names.

A sign-in code comes only through the control socket, works once and expires. It buys a ticket, signed with a key that
stays in the home folder, so a browser stays signed in across restarts and a new key signs every browser out.
"""

import hmac
import ipaddress
import json
import secrets
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from uberbot.app.durable import drafting
from uberbot.core.errors import BadInput
from uberbot.core.limits import SIGN_IN_CODES_MAX, SIGN_IN_S_MAX, SIGNED_IN_S_MAX
from uberbot.transport.endpoints import Endpoint, address_of


@dataclass(frozen=True, slots=True)
class _Lock:
    key: str = field(default_factory=lambda: secrets.token_hex(32))
    names: list[str] = field(default_factory=list)
    """The host names that the person reaches the page by, through a proxy or a tunnel."""


def _hostname(address: str) -> str:
    """Empty if `address` is not a plain http or https origin."""
    try:
        parts = urlsplit(address)
        plain = parts.scheme in ("http", "https") and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        return ""
    return parts.hostname or "" if plain and not (parts.path.strip("/") or parts.query or parts.fragment) else ""


class Door:
    def __init__(self, path: Path, listening: Endpoint) -> None:
        self.listening = listening
        self._path = path
        self._codes: dict[str, float] = {}
        try:
            self._lock = _Lock(**json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError):  # Nobody has signed in yet, or everybody must again.
            self._lock = _Lock()

    def invite(self, base: str | None) -> str:
        """A sign-in address. `base` is where the browser finds the page, if that is not where it listens."""
        if base is not None and not _hostname(base):
            raise BadInput(f"{base!r} is not the address of a site; write it as https://desk.example.net")
        names = {*self._lock.names, *([_hostname(base)] if base else [])}
        self._keep(_Lock(self._lock.key, sorted(names)))
        code = secrets.token_urlsafe(24)
        self._codes = dict(list(self._codes.items())[1 - SIGN_IN_CODES_MAX :]) | {code: time.time() + SIGN_IN_S_MAX}
        base = base or f"http://{address_of(self.listening).partition(',')[0]}"
        return f"{base.rstrip('/')}/sign-in?code={code}"

    def sign_out(self) -> None:
        self._keep(_Lock())
        self._codes.clear()

    def redeem(self, code: str) -> str | None:
        """A ticket, if the code is good."""
        now_s = time.time()
        return self._ticket(str(int(now_s + SIGNED_IN_S_MAX))) if self._codes.pop(code, 0) > now_s else None

    def admits(self, ticket: str) -> bool:
        until_s = ticket.partition(".")[0]
        return hmac.compare_digest(ticket.encode(), self._ticket(until_s).encode()) and int(until_s) > time.time()

    def answers_to(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it cannot be served under a bare address."""
        name = _hostname(f"http://{host}")
        try:
            return ipaddress.ip_address(name).is_loopback or self.listening.is_wildcard or name == self.listening.host
        except ValueError:
            return name == "localhost" or name in self._lock.names

    def _ticket(self, until_s: str) -> str:
        return f"{until_s}.{hmac.digest(self._lock.key.encode(), until_s.encode(), 'sha256').hex()}"

    def _keep(self, lock: _Lock) -> None:
        with drafting(self._path) as draft:
            draft.write_text(json.dumps(asdict(lock)))
        self._lock = lock
