"""The full-text queries that find a search's best matches, without ranking every memory that has a common word.

Ranking costs a few microseconds for each match, and a word such as "the" matches most of the memory. So the memories
with a rare term are ranked first, then the latest that have the least common of the others together, then the latest
with the very least common, and only then everything. A search stops as soon as it has enough.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

RARE_MATCHES_MAX = 500
_COMMON_TERMS_MAX = 3
"""Weighing a term means counting its matches, and the most common say the least."""


class Query(NamedTuple):
    match: str
    since: int = 0
    """The first position to look at."""


def _terms(word: str) -> list[str]:
    """Words hold no ASCII but letters and digits, so none can end its quotes. A whole word outranks a beginning."""
    return [f'"{word}"', f'"{word}"*'] if len(word) > 2 else [f'"{word}"']


def _any_of(terms: Iterable[str]) -> str:
    return f"({' OR '.join(terms)})"


def queries(words: Sequence[str], common_since: Callable[[str], int | None]) -> Iterator[Query]:
    """`common_since` gives the position from which a term has `RARE_MATCHES_MAX` matches, or None if it is rare."""
    rare, common = [], {}
    for word in words:
        for term in _terms(word):
            if (since := common_since(term)) is not None:
                common[term] = since
                break
            rare.append(term)
    if common:
        weighed = sorted(common, key=common.__getitem__)[:_COMMON_TERMS_MAX]
        if rare:
            yield Query(f"{_any_of(rare)} AND {_any_of(rare + weighed)}")
        if len(weighed) > 1:
            yield Query(" AND ".join(weighed), common_since(" AND ".join(weighed)) or 0)
        yield Query(weighed[0], common[weighed[0]])
    if words:
        yield Query(_any_of(term for word in words for term in _terms(word)))
