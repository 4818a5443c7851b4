"""The stand-in as a whole: three origins, with latency and faults in front of their routes."""

import json
import re
import ssl
import time
from functools import cache
from pathlib import Path

import trustme

from tests.standin.auth import USER, Auth
from tests.standin.faults import LOST, Faults
from tests.standin.files import Files
from tests.standin.records import Records
from tests.standin.traffic import Traffic
from tests.standin.wire import NOT_FOUND, Listener, Reply, Request


@cache
def _certificate() -> tuple[bytes, ssl.SSLContext]:
    """The official library speaks only HTTPS to the token endpoint, and may keep the first authority it loads."""
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return authority.cert_pem.bytes(), context


class StandIn:
    """Serves one account's data to every session. Another part of the API is another object that adds to `routes`."""

    def __init__(self, latency: float = 0.0) -> None:
        self.latency = latency  # Seconds for each request.
        self.down = False  # While set, every request is hung up on and has no effect.
        self.api = Listener("api", self._answer)
        self.storage = Listener("storage", self._answer)
        self.login = Listener("login", self._answer, _certificate()[1])
        self.auth = Auth()
        self.faults = Faults()
        self.files = files = Files(self.storage.url)
        self.records = Records(files)
        self.traffic = Traffic()
        self.routes = [*self.records.routes(), *files.routes(), *self.auth.routes()]
        self.put, self.get, self.paths, self.remove = files.put, files.get, files.paths, files.remove
        self.log, self.round_trips = self.traffic.log, self.traffic.round_trips

    def __enter__(self) -> "StandIn":
        return self

    def __exit__(self, *_: object) -> None:
        for listener in (self.api, self.storage, self.login):
            listener.stop()

    @property
    def connections(self) -> int:
        return self.api.connections + self.storage.connections

    @property
    def leaked_token(self) -> bool:
        return any(entry.had_token for entry in self.log if entry.origin == "storage")

    def sign_in(self, home: Path, user: str = USER, lifetime: float = 3600) -> dict[str, str]:
        """Write a login under `home`, and return the environment that points any Fulcra client here."""
        folder = home / ".config" / "fulcra"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "credentials.json").write_text(json.dumps(self.auth.open_session(user, lifetime)))
        (folder / "stand-in.pem").write_bytes(_certificate()[0])
        return {
            "HOME": str(home),
            "FULCRA_OIDC_AUDIENCE": f"{self.api.url}/",
            "FULCRA_API_BASE": self.api.url,
            "FULCRA_OIDC_DOMAIN": f"127.0.0.1:{self.login.port}",
            "SSL_CERT_FILE": str(folder / "stand-in.pem"),
            "no_proxy": "127.0.0.1",
        }

    def _answer(self, request: Request) -> Reply | None:
        with self.traffic.recording(request):
            if self.down:
                return None
            if self.latency:
                time.sleep(self.latency)
            fault = self.faults.draw(request)
            if isinstance(fault, Reply):
                return fault
            reply = self._route(request)
            return None if fault == LOST else reply

    def _route(self, request: Request) -> Reply:
        if request.origin == "api" and not self.auth.accepts(request):
            return Reply(401, {"detail": "Not authenticated"})
        for origin, method, pattern, handler in self.routes:
            if (origin, method) == (request.origin, request.method) and (match := re.fullmatch(pattern, request.path)):
                return handler(request, *match.groups())
        return NOT_FOUND
