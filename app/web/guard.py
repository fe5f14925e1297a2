"""What every request passes first: a name of ours, no other origin behind it, and a ticket.

Other ports of this host count as the same site and get our cookie sent with their requests, so a cookie alone proves
nothing about who is asking.
"""

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from uberbot.app.web.door import Door

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
}


class Guard:
    def __init__(self, app: ASGIApp, door: Door, cookie: str, signed_out: str) -> None:
        self._app = app
        self._door = door
        self._cookie = cookie
        self._signed_out = signed_out

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
            return
        refusal = self._refusal(HTTPConnection(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        if not self._door.answers_to(host := headers.get("host", "")):
            return PlainTextResponse("This page has another name. To add one, run: uberbot web --url ADDRESS", 403)
        reads = request.scope["method"] in ("GET", "HEAD")
        visit = reads and headers.get("sec-fetch-dest") == "document" and path in ("/", "/sign-in")
        ours = (f"http://{host}", f"https://{host}", *([None] if reads else []))
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not visit
        if foreign or headers.get("origin") not in ours:
            return PlainTextResponse("Only the page itself may ask this.", 403)
        if (
            path == "/sign-in"
            or path.startswith("/static/")
            or self._door.admits(request.cookies.get(self._cookie, ""))
        ):
            return None
        return HTMLResponse(self._signed_out, 401)
