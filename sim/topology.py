"""Which paths exist, and what is wrong with each. The network obeys this, and the checks replay it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Self

import networkx as nx


@dataclass(frozen=True, slots=True)
class Quality:
    latency_s: tuple[float, float]
    resets: float = 0.0


class Topology:
    def __init__(
        self, machines: Sequence[str], links: Iterable[tuple[str, str]] | None, latency_s: tuple[float, float]
    ) -> None:
        self.graph: nx.Graph[str] = nx.Graph()
        self.graph.add_nodes_from(machines)
        self.graph.add_edges_from(combinations(machines, 2) if links is None else links)
        self.normal = Quality(latency_s)
        self.severed: set[frozenset[str]] = set()
        self.degraded: dict[frozenset[str], Quality] = {}

    def partition(self, groups: Iterable[Iterable[str]]) -> None:
        for ours, theirs in combinations(groups, 2):
            self.severed.update(map(frozenset, product(ours, theirs)))

    def cut(self, a: str, b: str) -> None:
        """A connection needs both directions, so a cut in one stalls it as a cut in both would."""
        self.severed.add(frozenset((a, b)))

    def degrade(self, a: str, b: str, latency_s: tuple[float, float] | None, resets: float) -> None:
        self.degraded[frozenset((a, b))] = Quality(latency_s or self.normal.latency_s, resets)

    def heal(self) -> None:
        self.severed.clear()
        self.degraded.clear()

    def carries(self, a: str, b: str) -> bool:
        return self.graph.has_edge(a, b) and frozenset((a, b)) not in self.severed

    def quality(self, a: str, b: str) -> Quality:
        return self.degraded.get(frozenset((a, b)), self.normal)

    def __deepcopy__(self, memo: object) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__ | {"severed": self.severed.copy(), "degraded": self.degraded.copy()}
        return twin
