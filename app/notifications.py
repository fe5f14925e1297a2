"""Notifications, through apprise. A target's address is a secret, so messages name only its service."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from uberbot.core.errors import BadInput

if TYPE_CHECKING:
    from apprise import Apprise


def service(target: str) -> str:
    return target.partition("://")[0]


def _sender(target: str) -> "Apprise":
    from apprise import Apprise

    logging.getLogger("apprise").disabled = True  # It quotes addresses.
    return Apprise(target)


def check(targets: Sequence[str]) -> None:
    for number, target in enumerate(targets, 1):
        if not _sender(target):
            raise BadInput(f"target {number} is not an address that apprise knows; write one such as ntfy://TOPIC")


def deliver(targets: Sequence[str], title: str, text: str) -> str | None:
    """Blocks. Tries each target once, and says which failed."""
    failed = [
        service(target) for target in targets if not _sender(target).notify(text or title, title, body_format="text")
    ]
    return f"sending to {' and '.join(failed)} failed" if failed else None
