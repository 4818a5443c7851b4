"""A proxy on loopback in front of the S3 server, which can be slow, fail, or lack conditional writes."""

import http.client
import math
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from tests.store.s3_server import KEY, SECRET

CONDITIONS = ("if-match", "if-none-match")


class Proxy(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, upstream):
        assert urlsplit(upstream).hostname == "127.0.0.1"
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = urlsplit(upstream).netloc
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        self.latency = 0
        self.fault = lambda request: None  # It may give "drop", "lose the reply", or a status and S3's name for it.
        self.log = []  # When each request began and ended.

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def round_trips(self):
        """The longest chain of requests that each began after the one before had ended."""
        count, reached = 0, -math.inf
        for end, start in sorted((end, start) for start, end in self.log):
            if start >= reached:
                count, reached = count + 1, end
        return count


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    @property
    def has_condition(self):
        return any(name in self.headers for name in CONDITIONS)

    def handle(self):
        with suppress(ConnectionError):  # The tests kill clients.
            super().handle()

    def forward(self):
        start = time.monotonic()
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        time.sleep(self.server.latency)
        fault = self.server.fault(self)
        if isinstance(fault, tuple):
            status, headers, data = fault[0], {}, f"<Error><Code>{fault[1]}</Code></Error>".encode()
        elif fault != "drop":
            status, headers, data = self._ask_upstream(body)
        self.server.log.append((start, time.monotonic()))
        if fault in ("drop", "lose the reply"):
            self.close_connection = True
            return
        self.send_response_only(status)
        for name, value in headers.items():
            if name.lower() not in ("content-length", "transfer-encoding", "connection"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PUT = do_DELETE = forward

    def _ask_upstream(self, body):
        """The Host header goes on unchanged, since it is signed."""
        with closing(http.client.HTTPConnection(self.server.upstream, timeout=60)) as connection:
            connection.request(self.command, self.path, body, dict(self.headers))
            reply = connection.getresponse()
            return reply.status, dict(reply.headers), reply.read()


def ignoring_conditions(request):
    """A fault that drops the conditions, and signs the request again without them."""
    if request.has_condition:
        kept = {"X-Amz-Content-SHA256": request.headers["x-amz-content-sha256"], "Host": request.headers["Host"]}
        again = AWSRequest(request.command, request.server.endpoint + request.path, headers=kept)
        SigV4Auth(Credentials(KEY, SECRET), "s3", "us-east-1").add_auth(again)
        request.headers = again.headers


@pytest.fixture
def s3_proxy(s3, monkeypatch):
    """This process then reaches the bucket through the proxy. A Machine does once it is given the endpoint."""
    with Proxy(s3.endpoint) as proxy:
        monkeypatch.setenv("AWS_ENDPOINT_URL", proxy.endpoint)
        yield proxy
