"""A model server on loopback that speaks OpenAI's and Anthropic's streams, and does what it is told to."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Stream:
    pieces: tuple = ()
    call: tuple | None = None
    """A tool's name, and its arguments as text."""
    then: str = "end"
    """Or "cut", "hang", "error" or "garble"."""


@dataclass
class Status:
    code: int
    message: str = ""
    headers: dict = field(default_factory=dict)


def _openai(stream):
    def chunk(delta, stop=None):
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": stop}]}

    yield from (chunk({"content": piece}) for piece in stream.pieces)
    if stream.call:
        name, arguments = stream.call
        yield chunk({"tool_calls": [{"index": 0, "id": "c1", "function": {"name": name, "arguments": arguments[:5]}}]})
        yield chunk({"tool_calls": [{"index": 0, "function": {"arguments": arguments[5:]}}]})
    if stream.then == "end":
        yield chunk({}, "tool_calls" if stream.call else "stop")


def _anthropic(stream):
    def delta(index, **fields):
        return {"type": "content_block_delta", "index": index, "delta": fields}

    yield from (delta(0, type="text_delta", text=piece) for piece in stream.pieces)
    if stream.call:
        name, arguments = stream.call
        block = {"type": "tool_use", "id": "c1", "name": name, "input": {}}
        yield {"type": "content_block_start", "index": 1, "content_block": block}
        yield from (delta(1, type="input_json_delta", partial_json=part) for part in (arguments[:5], arguments[5:]))
    if stream.then == "end":
        yield {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 1}}


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append({"path": self.path, "headers": dict(self.headers), "body": body})
        plan = self.server.plans.pop(0) if self.server.plans else Stream(("Hello", " there."))
        with suppress(ConnectionError):
            self._refuse(plan) if isinstance(plan, Status) else self._stream(plan)

    def _refuse(self, status):
        self.send_response(status.code)
        for name, value in {"content-type": "application/json", **status.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps({"error": {"message": status.message}}).encode())

    def _stream(self, stream):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        events = list((_anthropic if self.path.endswith("/messages") else _openai)(stream))
        if stream.then == "error":
            events.append({"type": "error", "error": {"message": "Overloaded"}})
        for event in events:
            self.wfile.write(f"event: {event.get('type', 'chunk')}\ndata: {json.dumps(event)}\n\n".encode())
        if stream.then == "garble":
            self.wfile.write(b"event: message_delta\ndata: <html>\n\n")
        if stream.then == "hang":
            self.rfile.read(1)
            self.server.hung_up.set()

    def log_message(self, *_):
        pass


class MockModel(ThreadingHTTPServer):
    """Each request takes the next of `plans`. With none left, it answers "Hello there."."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.plans, self.requests, self.hung_up = [], [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
