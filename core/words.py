"""The words that a text is found by, in any script.

Case, width and accents on Latin, Greek and Cyrillic letters make no difference. Scripts that are written without
spaces have no words to split on, so each character and each pair of neighbours stands in for one.
"""

import re
import unicodedata
from itertools import pairwise

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, whose particles join the word before them.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+"
)
_IGNORED = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f]")
_ASCII_WORD = re.compile("[a-z0-9]+")


def _spaced(char: str) -> str:
    category = unicodedata.category(char)
    return char if category[0] in "LMN" else f" {char} " if category == "So" else " "


def _split(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    plain = unicodedata.normalize("NFC", _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold()))
    return _UNSPACED.sub(r" \g<0> ", "".join(map(_spaced, plain))).split()


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]


def indexed(text: str) -> list[str]:
    if text.isascii():
        return _split(text)
    return [part for word in _split(text) for part in ([*word, *_pairs(word)] if _UNSPACED.match(word) else [word])]


def sought(query: str) -> list[str]:
    """A text matches if it is indexed under any of these, and ranks higher the more of them it has."""
    parts = (part for word in _split(query) for part in (_UNSPACED.match(word) and _pairs(word)) or [word])
    return list(dict.fromkeys(parts))
