"""A threaded HTTP/1.1 listener on loopback, which hands each request to one function."""

import json
import socket
import ssl
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl, unquote


@dataclass
class Request:
    origin: str  # "api", "storage" or "login".
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes


@dataclass
class Reply:
    status: int = 200
    body: object = b""  # Anything but bytes is sent as JSON.
    headers: dict[str, str] = field(default_factory=dict)


NOT_FOUND = Reply(404, {"detail": "Not Found"})

# An origin, a method, a pattern for the whole path, and a function of the request and the pattern's groups.
Route = tuple[str, str, str, Callable[..., Reply]]


class Listener(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, origin: str, answer: Callable[[Request], Reply | None], tls: ssl.SSLContext | None = None):
        """An answer of None hangs up."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin, self.answer, self.tls = origin, answer, tls
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.connections = 0
        self._open: set[socket.socket] = set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def get_request(self):
        connection, address = super().get_request()
        if self.tls:
            connection = self.tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
        self.connections += 1
        self._open.add(connection)
        return connection, address

    def close_request(self, request):
        self._open.discard(request)
        super().close_request(request)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # Clients are free to hang up.
            super().handle_error(request, client_address)

    def stop(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in self._open.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self) -> None:
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.server.origin, self.command, unquote(path), dict(parse_qsl(query)), self.headers, body)
        reply = self.server.answer(request)
        if reply is None:
            self.close_connection = True
            return
        raw = isinstance(reply.body, bytes)
        data = reply.body if raw else json.dumps(reply.body).encode()
        kind = "application/octet-stream" if raw else "application/json"
        headers = {"Content-Type": kind, "Content-Length": len(data), **reply.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.wfile.write(f"HTTP/1.1 {reply.status} -\r\n{lines}\r\n".encode() + data)

    do_GET = do_POST = do_PUT = do_DELETE = do_CONNECT = serve

    def log_message(self, format, *args):
        pass
