"""An invite: one line that says where the inviter is, which key it has, and a secret that admits one machine."""

import base64
import hashlib
import secrets
import zlib
from dataclasses import dataclass, field
from typing import Self

from uberbot.core.errors import BadInput
from uberbot.core.stamps import MachineId

_PREFIX = "uberbot1-"


def digest(secret: str) -> str:
    """All that the inviter keeps, so its store and backups admit nobody."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@dataclass(frozen=True, slots=True)
class Invite:
    machine: MachineId
    address: str
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(16), repr=False)

    def line(self) -> str:
        body = f"{self.machine} {self.address} {self.secret}".encode()
        return _PREFIX + base64.urlsafe_b64encode(body + zlib.crc32(body).to_bytes(4)).decode().rstrip("=")

    @classmethod
    def parse(cls, text: str) -> Self:
        """Forgives what pasting does: broken lines, quotes, and the command in front."""
        code = "".join(text.split()).partition(_PREFIX)[2].rstrip("'\"`.")
        try:
            data = base64.urlsafe_b64decode(code + "==")
            machine, address, secret = data[:-4].decode().split(" ")
            if zlib.crc32(data[:-4]).to_bytes(4) == data[-4:]:
                return cls(machine, address, secret)
        except ValueError:
            pass
        raise BadInput(f"that is not a whole invite; copy all of the {_PREFIX}… line that `uberbot invite` prints")
