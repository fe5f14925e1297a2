"""A bot's backup: its folder as `home/`, and every key of it, with all its versions, as `events.jsonl`."""

import json
import re
import shutil
import time
from itertools import count
from pathlib import Path

from uberbot.actors.verbs.bots import Records
from uberbot.app.durable import drafting
from uberbot.app.folder import Folder
from uberbot.core.errors import Refused


def back_up(folder: Folder, records: Records) -> Path:
    label = re.sub(r"[^\w-]+", "-", records.name)[:40]
    stem = f"uber-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{label}"
    try:
        folder.backups.mkdir(exist_ok=True)
        paths = (folder.backups / (f"{stem}-{number}" if number > 1 else stem) for number in count(1))
        backup = next(path for path in paths if not path.exists())
        own = folder.bot(records.bot)
        own.mkdir(parents=True, exist_ok=True)
        with drafting(backup) as draft:
            shutil.copytree(own, draft / "home", symlinks=True)
            with (draft / "events.jsonl").open("w", encoding="utf-8") as events:
                for key, register in records.rows:
                    scope, kind, name = key.split("/", 2)
                    for stamp, _, value in register.versions:
                        event = {"scope": scope, "kind": kind, "name": name, "value": value, "stamp": str(stamp)}
                        events.write(json.dumps(event, ensure_ascii=False) + "\n")
    except OSError as error:
        raise Refused(
            f"nothing was changed, because {records.name!r} could not be backed up: {error};"
            f" make sure that {folder.backups} is a folder with room, and try again"
        ) from None
    return backup
