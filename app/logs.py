"""Where a machine's log goes, and how large it may grow."""

import logging
from logging.handlers import RotatingFileHandler

from uberbot.app.cli.output import printable

_FILE_BYTES_MAX = 1 << 20


class _PlainFormatter(logging.Formatter):
    """Peers choose their names and their excuses, and the terminal must obey neither."""

    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(printable, super().format(record).split("\n")))


def start(path: str | None) -> None:
    handler = RotatingFileHandler(path, maxBytes=_FILE_BYTES_MAX, backupCount=3) if path else logging.StreamHandler()
    handler.setFormatter(_PlainFormatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.getLogger("uberbot").addHandler(handler)
    logging.getLogger("uberbot").setLevel(logging.INFO)
