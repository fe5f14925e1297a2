"""The page's addresses. Reading is a GET, which changes nothing, and acting is a POST of one of the machine's verbs."""

import logging
import os
import re
import socket
from collections.abc import AsyncIterator
from contextlib import suppress
from importlib.resources import files
from math import inf
from typing import Any, cast

import trio
from hypercorn.config import Config
from hypercorn.trio import serve as serve_app
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from uberbot.actors.codec import to_json
from uberbot.actors.verbs.bots import ShowBot
from uberbot.app import control
from uberbot.app.plane_watch import until_stirred
from uberbot.app.station import Station
from uberbot.app.web import views
from uberbot.app.web.door import Door
from uberbot.app.web.guard import Guard
from uberbot.app.web.views import Place
from uberbot.core.errors import BadInput, Refused, unknown
from uberbot.core.limits import REQUEST_BYTES_MAX, SIGNED_IN_S_MAX

_VERBS = (
    *("answer_thread", "dismiss_thread", "make_home", "clear_home", "new_bot", "promote", "demote", "join"),
    *("say", "cancel", "remember", "forget", "edit_bot", "post", "open_room"),
    *("pin_routine", "pause_routine", "resume_routine", "reword_routine"),
)
"""What the page may ask for. None of them admits a machine, or chooses a program to run."""
_SANDBOX = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none';"
    " frame-ancestors 'self'"
)
_REACHING_OUT = re.compile(r"<(?=link|i?frame|meta|base)\w+", re.IGNORECASE)
"""A browser connects ahead for a `link`, whatever the policy says, and a frame could hold one."""
_PAUSE_S = 0.02


class _Site:
    def __init__(self, station: Station, door: Door) -> None:
        self._station = station
        self._door = door
        self._cookie = f"uberbot-{station.identity.id[:12]}"  # Machines on one host share the browser's cookies.
        self._signed_out = views.templates.get_template("signed_out.html").render()

    def app(self) -> Guard:
        routes = [
            Route("/", self._show),
            Route("/live", self._live),
            Route("/sandbox", self._sandbox),
            Route("/sign-in", self._sign_in),
            Route("/do/{verb}", self._do, methods=["POST"]),
            Mount("/static", StaticFiles(directory=str(files(__package__) / "static"))),
        ]
        handlers = dict.fromkeys((BadInput, Refused, ClientDisconnect), _refuse)
        return Guard(Starlette(routes=routes, exception_handlers=handlers), self._door, self._cookie, self._signed_out)

    async def _sign_in(self, request: Request) -> Response:
        response = RedirectResponse("/", 303)
        if ticket := self._door.redeem(request.query_params.get("code", "")):
            secure = request.headers.get("x-forwarded-proto") == "https"
            response.set_cookie(self._cookie, ticket, SIGNED_IN_S_MAX, httponly=True, secure=secure)
        return response

    async def _show(self, request: Request) -> Response:
        return HTMLResponse(await views.render(self._station, Place.parse(request.query_params), "document.html"))

    async def _live(self, request: Request) -> Response:
        changes = self._changes(Place.parse(request.query_params), request.cookies[self._cookie])
        return StreamingResponse(changes, media_type="text/event-stream", headers={"x-accel-buffering": "no"})

    async def _changes(self, place: Place, ticket: str) -> AsyncIterator[str]:
        """The view again, whenever its key changes. The minute is in the key, so a dead connection is found."""
        station, shown = self._station, None
        with suppress(Refused):  # The browser comes back by itself.
            while self._door.admits(ticket):
                stirred, began_s = station.witness.stirred(), trio.current_time()
                if (key := await views.key_of(station, place)) != shown:
                    shown = key
                    yield f"data: {to_json(await views.render(station, place, 'app.html'))}\n\n"
                # However busy the machine and however large the view, a page takes a third of its time at most.
                await trio.sleep(max(_PAUSE_S, 2 * (trio.current_time() - began_s)))
                await until_stirred(station, stirred)

    async def _sandbox(self, request: Request) -> Response:
        if request.headers.get("sec-fetch-dest", "iframe") != "iframe":
            raise Refused("a bot's page is shown only inside its Page tab")
        profile = await self._station.ask(ShowBot(bot=request.query_params.get("bot") or None))
        return HTMLResponse(_REACHING_OUT.sub("<param", profile.page), headers={"content-security-policy": _SANDBOX})

    async def _do(self, request: Request) -> Response:
        if (name := request.path_params["verb"]) not in _VERBS:
            raise BadInput(unknown("action", name, _VERBS))
        if int(request.headers.get("content-length", REQUEST_BYTES_MAX + 1)) > REQUEST_BYTES_MAX:
            raise BadInput(f"the request is over the limit of {REQUEST_BYTES_MAX:,} bytes; shorten it")
        try:
            arguments = dict(await request.json())
        except (ValueError, TypeError, RecursionError):
            raise BadInput("an action's arguments are one JSON object") from None
        await self._station.ask(control.build(name, arguments))
        return Response(status_code=204)


async def _refuse(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 409 if isinstance(error, Refused) else 400)


async def serve(station: Station, door: Door, listener: socket.socket) -> None:
    config = Config()
    config.bind = [f"fd://{os.dup(listener.fileno())}"]
    config.include_server_header = False
    config.graceful_timeout, config.startup_timeout = 0, inf
    config.errorlog = logging.getLogger(__name__)
    config.errorlog.setLevel(logging.WARNING)
    await serve_app(cast(Any, _Site(station, door).app()), config)
