"""A git host on loopback: `git http-backend` behind a small HTTP server, which can be slow, strict or down."""

import base64
import gzip
import os
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}


class GitHost(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repo = folder / "store.git"
        self.repo.mkdir(parents=True)
        self.git("init", "--quiet", "--bare", "--template=", "--initial-branch=trunk")
        self.git("config", "http.receivepack", "true")
        self.address = f"http://127.0.0.1:{self.server_port}/store.git"
        self.url = f"git+{self.address}"
        self.env = {"FDE_STORE": self.url}
        self.requests = []
        self.latency = 0
        self.login = ""  # As USER:PASSWORD, if it asks for one.
        self.is_down = False
        self.before_push = []  # Each of these is called once, as a push begins.
        self.replies_to_lose = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def git(self, *arguments):
        return self._output(*arguments).decode().strip()

    def objects(self):
        """The content of every object in the history of any ref."""
        ids = self._output("rev-list", "--all", "--objects", "--no-object-names")
        return self._output("cat-file", "--batch", stdin=ids)

    def count(self, what):
        """How many fetches or pushes have begun."""
        service = {"fetches": "git-upload-pack", "pushes": "git-receive-pack"}[what]
        return sum(request.endswith(f"service={service}") for request in self.requests)

    def _output(self, *arguments, stdin=b""):
        return subprocess.check_output(["git", f"--git-dir={self.repo}", *arguments], env=ENVIRONMENT, input=stdin)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, body = self.server, self._body()
        host.requests.append(self.path)
        time.sleep(host.latency)
        if host.is_down:
            return self._reply(503)
        if host.login and self.headers["Authorization"] != f"Basic {base64.b64encode(host.login.encode()).decode()}":
            return self._reply(401, {"WWW-Authenticate": 'Basic realm="git"'})
        if self.path.endswith("service=git-receive-pack") and host.before_push:
            host.before_push.pop(0)()
        headers, content = self._backend(body)
        if self.path.endswith("/git-receive-pack") and host.replies_to_lose:
            host.replies_to_lose -= 1
            return self._reply(502)
        return self._reply(int(headers.pop("Status", "200")[:3]), headers, content)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass

    def _body(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.headers["Transfer-Encoding"] == "chunked":
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        return gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body

    def _backend(self, body):
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": str(self.server.repo.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers["Git-Protocol"] or "",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers["Content-Type"] or "",
        }
        done = subprocess.run(["git", "http-backend"], input=body, env=ENVIRONMENT | request, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        return dict(line.split(": ", 1) for line in head.decode().splitlines()), content

    def _reply(self, status, headers=None, content=b""):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in ((headers or {}) | {"Content-Length": len(content)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)


@pytest.fixture
def git_host(tmp_path):
    """An empty repo. For a Machine: `fde.env |= git_host.env`."""
    with GitHost(tmp_path / "git-host") as host:
        yield host
