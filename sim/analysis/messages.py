"""Every message that is sent in a window, and what becomes of it.

A run records none. It is played again with ends that do, so nobody pays for messages that they never look at.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

from uberbot.actors import codec
from uberbot.actors.frames import Broadcast, Page
from uberbot.sim.network import End, Network, Segment, Signal


@dataclass(slots=True)
class Message:
    t: float
    """When it was sent."""
    sender: str
    receiver: str
    kind: str
    keys: int
    size_bytes: int
    """As the codec writes it, before TLS and framing. Opening and closing a connection count for nothing."""
    fate: Literal["delivered", "delayed", "lost", "pending"] = "pending"
    """One that is `delayed` stalled and got through later. One that is `pending` still may."""
    arrived_s: float | None = None


def kind_of(segment: Segment) -> str:
    if isinstance(segment, Signal):
        return segment.value
    return type(segment.news if isinstance(segment, Broadcast) else segment).__name__.lower()


class Recording:
    """Records a network from now on. It draws no random number and plans nothing, so the history stays as it was."""

    def __init__(self, network: Network) -> None:
        self._messages: list[Message] = []
        self._travelling: dict[End, list[tuple[Segment, Message]]] = defaultdict(list)
        """By the end that they are bound for."""

        class OwnEnd(_RecordedEnd):
            recording = self

        network.end_type = OwnEnd
        for end in network.ends:
            end.__class__ = end.other.__class__ = OwnEnd

    def messages(self) -> list[Message]:
        for end, travelling in self._travelling.items():
            if not end.other.cell:  # Its sender has given up, so what has stalled is never sent again.
                for _, message in travelling:
                    message.fate = "lost"
        return self._messages

    def sent(self, end: End, segment: Segment) -> Message:
        keys = len(segment.rows) if isinstance(segment, Page) else 0
        size_bytes = 0 if isinstance(segment, Signal) else len(codec.encode(segment))
        t, lane = round(end.agenda.now_s, 6), end.outward
        self._messages.append(message := Message(t, lane.sender, lane.receiver, kind_of(segment), keys, size_bytes))
        self._travelling[end.other].append((segment, message))
        return message

    def settled(self, end: End, segment: Segment, fate: Literal["delivered", "delayed", "lost"]) -> None:
        travelling = self._travelling[end]
        for index, (sent, message) in enumerate(travelling):
            if sent is segment:
                message.fate, message.arrived_s = fate, None if fate == "lost" else round(end.agenda.now_s, 6)
                del travelling[index]
                return


class _RecordedEnd(End):
    recording: Recording

    def dial(self) -> None:
        lane = self.outward
        if not lane.open and self.network.topology.graph.has_edge(lane.sender, lane.receiver):
            self.recording.sent(self, Signal.DIAL)
            self.recording.settled(self.other, Signal.DIAL, "lost")
        super().dial()

    def send(self, frame: Segment) -> None:
        if self.cell:
            self.recording.sent(self, frame)
        super().send(frame)

    def transmit(self, signal: Signal) -> None:
        self.recording.sent(self, signal)
        super().transmit(signal)

    def arrive(self, segment: Any, again: bool = False) -> None:
        if again or (self.inward.open and not self.held):
            taken = self.cell or isinstance(segment, Signal)
            self.recording.settled(self, segment, "lost" if not taken else "delayed" if again else "delivered")
        elif segment is Signal.DIAL:
            self.recording.settled(self, segment, "lost")
        super().arrive(segment, again)
