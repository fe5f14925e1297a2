"""How two machines that know nothing of each other exchange cards.

The invite pins the inviter's key, so its secret is told to nobody else. The secret is what admits the newcomer.
"""

import ssl
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import trio
from trio_websocket import WebSocketConnection

from uberbot.actors import codec
from uberbot.actors.roster import Card
from uberbot.core.errors import BadInput, Refused
from uberbot.core.limits import HANDSHAKE_S_MAX
from uberbot.transport import websockets
from uberbot.transport.calling import reach
from uberbot.transport.identity import calling_context, fingerprint
from uberbot.transport.invites import Invite, digest
from uberbot.transport.websockets import Unreachable

PATH = "/pair"

Admit = Callable[[str, Card], Awaitable[Card]]
"""Takes an invite's digest and the newcomer's card, and gives this machine's or refuses."""


@dataclass(frozen=True, slots=True)
class _Knock:
    card: Card
    secret: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class _Welcome:
    card: Card | None
    refusal: str = ""


def _genuine(card: Card) -> Card:
    try:
        if card.member and fingerprint(ssl.PEM_cert_to_DER_cert(card.member.certificate)) == card.machine:
            return card
    except ValueError:
        pass
    raise codec.Garbled("the card does not match its certificate")


async def redeem(invite: Invite, card: Card) -> Card:
    welcome = _Welcome(None)

    async def knock(socket: WebSocketConnection) -> None:
        nonlocal welcome
        await socket.send_message(codec.dump(_Knock(card, invite.secret), _Knock))
        welcome = codec.load(await socket.get_message(), _Welcome)
        if welcome.card and _genuine(welcome.card).machine != invite.machine:
            raise codec.Garbled("the card is another machine's")

    try:
        with trio.fail_after(HANDSHAKE_S_MAX):
            _, stream = await reach(invite.machine, invite.address, calling_context())
            await websockets.call(stream, PATH, knock)
    except (Unreachable, trio.TooSlowError) as failure:
        raise Refused(
            f"cannot link with the inviting machine: {str(failure) or f'{invite.address} did not answer'}."
            " Check that it is up and that its firewall lets the port through, or invite in the other direction"
        ) from None
    if not welcome.card:
        raise Refused(welcome.refusal)
    return welcome.card


async def receive(socket: WebSocketConnection, admit: Admit) -> None:
    knock: _Knock = codec.load(await socket.get_message(), _Knock)
    try:
        welcome = _Welcome(await admit(digest(knock.secret), _genuine(knock.card)))
    except (BadInput, Refused) as refusal:
        welcome = _Welcome(None, str(refusal))
    await socket.send_message(codec.dump(welcome, _Welcome))
    await socket.aclose()
