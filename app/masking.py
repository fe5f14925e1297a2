"""Keeps the secrets in an agent's prompt or tool call off the other machines.

Only runs of token characters are hidden, never a space, quote or operator, so a masked command still shows all that
it would do.
"""

import re
from collections.abc import Mapping

MASK = "•••"

_SECRET_NAME = r"(?:secret|token|passw(?:or)?d|api[_-]?key|access[_-]?key|private[_-]?key|credential)"
_TOKEN = r"[\w.+/=~-]"
_VALUE_CHARS_MIN = 8
_BY_SHAPE = re.compile(
    rf"""(?ix)
      (?P<lead> {_SECRET_NAME}s?\\?["']?(?:\s?[=:]\s?)\\?["']? | --{_SECRET_NAME}\s["']?
        | \b(?:bearer|basic)\s(?={_TOKEN}{{16}}) )
      {_TOKEN}+
    | (?P<user> ://[\w.-]{{1,100}}: ) [\w.+=~%-]+ (?=@)
    | \b(?-i: sk-|gh[pousr]_|github_pat_|glpat-|xox[abpr]-|hf_|AKIA|eyJ|uberbot1- ) [\w.-]{{16,}}
    """
)


def masked(text: str, environment: Mapping[str, str]) -> str:
    """Hides the values of the environment's secrets, and whatever is named or shaped like one."""
    for name, value in environment.items():
        if len(value) >= _VALUE_CHARS_MIN and re.search(_SECRET_NAME, name, re.I) and re.fullmatch(f"{_TOKEN}+", value):
            text = text.replace(value, MASK)
    return _BY_SHAPE.sub(lambda found: (found["lead"] or found["user"] or "") + MASK, text)
