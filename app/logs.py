"""Where a machine's log goes, how large it may grow, and what may be in it.

An exception's own words may quote a memory or a key, so a traceback gives only its type and its place. The system's
errors are the exception: their words are the cause, and hold neither.
"""

import io
import logging
import os
import sqlite3
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from uberbot.app.cli.output import printable
from uberbot.core.errors import BadInput

FILE_BYTES_MAX = 1 << 20
OLD_FILES_MAX = 3
_MESSAGE_CHARS_MAX = 2000


class _PlainFormatter(logging.Formatter):
    """Peers choose their names and their excuses. Neither may command the terminal or pass for a line of the log."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(super().formatMessage(record)[:_MESSAGE_CHARS_MAX])

    def formatException(self, ei: Any) -> str:
        error = ei[1]
        words = ""
        if isinstance(error, OSError):
            words = error.strerror or ""
        elif isinstance(error, sqlite3.Error):
            words = getattr(error, "sqlite_errorname", "")
        places = "".join(traceback.format_tb(ei[2], limit=-20))
        return f"Traceback (most recent call last):\n{places}{type(error).__name__}: {words}".removesuffix(": ")


class _PrivateFiles(RotatingFileHandler):
    def _open(self) -> io.TextIOWrapper:
        descriptor = os.open(self.baseFilename, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        return io.TextIOWrapper(os.fdopen(descriptor, "ab"), encoding="utf-8", errors="backslashreplace")

    def handleError(self, record: logging.LogRecord) -> None:
        """On a full disk the line is lost. Reporting that would print the record unformatted."""


def handler(path: str | None) -> logging.Handler:
    made: logging.Handler = logging.StreamHandler()
    if path:
        try:
            Path(path).parent.mkdir(0o700, parents=True, exist_ok=True)
            made = _PrivateFiles(path, maxBytes=FILE_BYTES_MAX, backupCount=OLD_FILES_MAX)
        except OSError as error:
            raise BadInput(f"cannot write the log to {path}: {error.strerror}; choose another --log") from None
    made.setFormatter(_PlainFormatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    return made


def start(path: str | None) -> None:
    logging.getLogger("uberbot").addHandler(handler(path))
    logging.getLogger("uberbot").setLevel(logging.INFO)
