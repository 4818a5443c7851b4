"""A scripted OpenAI-compatible server on loopback. A script maps a request to a reply."""

import json
import os
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Reply(NamedTuple):
    text: str = ""
    calls: tuple = ()
    ending: str = "whole"  # Or, halfway through: "reset", "silent" (a clean end of the body), "garbled" or "hang".
    usage: dict | None = {"prompt_tokens": 100, "completion_tokens": 10}  # noqa: RUF012


class Refusal(NamedTuple):
    status: int
    message: str = "No."
    code: str | None = None
    headers: tuple = ()


class Request(NamedTuple):
    body: dict
    key: str

    def texts(self, role):
        return [message.get("content") or "" for message in self.body["messages"] if message["role"] == role]

    @property
    def turn(self):
        return len(self.texts("assistant"))


def call(tool, /, **arguments):
    return tool, arguments


def calling(*calls, **options):
    return Reply(calls=calls, **options)


def turns(*replies):
    """The same conversation for every task."""
    return lambda request: (*replies, Reply("Finished."))[request.turn]


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = turns()
        self.faults = {}  # Replies that take the script's place, by the number of the request.
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def results(self):
        return self.requests[-1].texts("tool")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_json(200, {"data": [{"id": "scripted"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(body, self.headers.get("Authorization", "").removeprefix("Bearer "))
        self.server.requests.append(request)
        reply = self.server.faults.get(len(self.server.requests)) or self.server.script(request)
        with suppress(ConnectionError):
            if isinstance(reply, Refusal):
                self.send_json(reply.status, {"error": {"message": reply.message, "code": reply.code}}, reply.headers)
            else:
                self.stream(reply)

    def send_json(self, status, value, headers=()):
        self.begin(status, ("Content-Type", "application/json"), *headers)
        self.wfile.write(json.dumps(value).encode())

    def begin(self, status, *headers):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()

    def stream(self, reply):
        promised = [("Content-Length", "1000000")] if reply.ending == "reset" else []
        self.begin(200, ("Content-Type", "text/event-stream"), *promised)
        pieces = list(deltas(reply))
        for delta in pieces if reply.ending == "whole" else pieces[:-1]:
            self.event(choices=[{"index": 0, "delta": delta}])
        if reply.ending == "whole":
            self.event(choices=[{"index": 0, "delta": {}, "finish_reason": "tool_calls" if reply.calls else "stop"}])
            self.event(choices=[], usage=reply.usage)
            self.wfile.write(b"data: [DONE]\n\n")
        elif reply.ending == "garbled":
            self.wfile.write(b'data: {"choi\n\n')
        elif reply.ending == "hang":
            self.server.closing.wait()

    def event(self, **fields):
        chunk = {"id": "reply", "object": "chat.completion.chunk", "created": 1, "model": "scripted", **fields}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, *_):
        pass


def deltas(reply):
    yield {"role": "assistant"}
    yield from ({"content": half} for half in halves(reply.text) if half)
    for index, (name, arguments) in enumerate(reply.calls):
        opening = {"index": index, "id": os.urandom(6).hex(), "type": "function", "function": {"name": name}}
        yield {"tool_calls": [opening]}
        for half in halves(arguments if isinstance(arguments, str) else json.dumps(arguments)):
            yield {"tool_calls": [{"index": index, "function": {"arguments": half}}]}


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]
