"""Sessions with rotating refresh tokens. Spending one twice revokes its session."""

import base64
import json
import secrets
import threading
import time
from dataclasses import dataclass
from urllib.parse import parse_qsl

from tests.standin.wire import Reply, Request, Route

USER = "11111111-2222-4333-8444-555555555555"


@dataclass
class _Session:
    user: str
    refresh_token: str = ""
    revoked: bool = False


class Auth:
    def __init__(self) -> None:
        self.refreshes = 0
        self._access: dict[str, tuple[_Session, float]] = {}
        self._refresh: dict[str, _Session] = {}
        self._lock = threading.Lock()

    def routes(self) -> list[Route]:
        return [("login", "POST", "/oauth/token", self._exchange)]

    def open_session(self, user: str, lifetime: float) -> dict[str, str]:
        return self._issue(_Session(user), lifetime)

    def accepts(self, request: Request) -> bool:
        session, expires = self._access.get(request.headers.get("Authorization", ""), (None, 0))
        return time.time() < expires and not session.revoked

    def reject_access_tokens(self) -> None:
        """Those issued so far get a 401, however fresh they look."""
        self._access.clear()

    def revoke(self) -> None:
        for session in self._refresh.values():
            session.revoked = True

    def _exchange(self, request: Request) -> Reply:
        form = dict(parse_qsl(request.body.decode()))
        with self._lock:
            session = self._refresh.get(form.get("refresh_token"))
            if session and session.refresh_token != form["refresh_token"]:
                session.revoked = True
            if not session or session.revoked or form.get("grant_type") != "refresh_token":
                return Reply(403, {"error": "invalid_grant", "error_description": "Unknown or invalid refresh token."})
            self.refreshes += 1
            return Reply(200, {**self._issue(session, 3600), "expires_in": 3600})

    def _issue(self, session: _Session, lifetime: float) -> dict[str, str]:
        expires = int(time.time() + lifetime)
        claims = json.dumps(
            {"iat": int(time.time()), "exp": expires, "fulcradynamics.com/userid": session.user}
        ).encode()
        parts = (b'{"alg":"none"}', claims, secrets.token_bytes(16))
        access_token = ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
        session.refresh_token = secrets.token_urlsafe()
        self._access[f"Bearer {access_token}"] = session, expires
        self._refresh[session.refresh_token] = session
        return {"access_token": access_token, "refresh_token": session.refresh_token}
