"""Requests to Fulcra's API. Anything but success is an error, and no error holds a token or a signed URL."""

import hashlib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from fde_engine import __version__
from fde_engine.errors import FdeError, Unreachable
from fde_engine.fulcra.connections import Connections, is_secure, origin
from fde_engine.fulcra.login import Login, signed_out
from fde_engine.fulcra.retrying import Transient, retrying

M = TypeVar("M", bound=BaseModel)
Json = dict[str, Any]

DEFAULT_BASE = "https://api.fulcradynamics.com/"
HEADERS = {"User-Agent": f"fde-engine/{__version__}", "Accept-Encoding": "gzip"}


class Refused(Unreachable):
    """An answer that asking again will not change. A caller that expects its `status` catches it."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, "Check that this Fulcra account may do that.")
        self.status = status
        self.is_gone = status in (404, 410)


class Client:
    """Safe to share between threads. Making one reads the login, and sends nothing."""

    def __init__(self, timeout: float = 10) -> None:
        self.base = _base()
        self.login = Login(str(self.base))
        self._connections = Connections(timeout)
        self.user = self.login.user
        self.identity = hashlib.sha256(f"{self.base} {self.login.account}".encode()).hexdigest()[:16]

    def request(
        self,
        method: str,
        path: str,
        *,
        retry: bool,
        params: Mapping[str, str] | None = None,
        json: object = None,
        content: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> httpx.Response:
        """Without `retry`, a request is sent again only after a 401, which shows that it had no effect."""
        url = self.base.copy_with(path=path)

        def send(token: str) -> httpx.Response:
            sent = {**HEADERS, **(headers or {}), "Authorization": f"Bearer {token}"}
            request = httpx.Request(method, url, params=params, json=json, content=content, headers=sent)
            return self._connections.send(request)

        def attempt() -> httpx.Response:
            token = self.login.token()
            response = send(token)
            if _rejects_token(response):
                token = self.login.token(rejected=token)
                response = send(token)
            if _rejects_token(response):
                raise signed_out("Fulcra does not accept this login.")
            if not response.is_success:
                detail = _detail(response, token) if origin(response.url) == origin(url) else ""
                raise _failure(response, f"{method} {path}{detail}")
            return response

        return retrying(attempt) if retry else attempt()

    def upload(self, signed_url: str, data: bytes, content_type: str) -> int:
        """Send bytes once, without the token. Returns the status."""
        try:
            request = httpx.Request("POST", signed_url, content=data, headers={**HEADERS, "Content-Type": content_type})
        except httpx.InvalidURL:
            raise malformed() from None
        response = self._connections.send(request)
        # The upload session is gone, or a redirect turned the POST into a GET and left the bytes behind.
        if response.status_code in (404, 410) or response.request.method != "POST":
            raise Transient("Fulcra did not take an upload.")
        if not response.is_success:
            raise _failure(response, "an upload")
        return response.status_code

    def close(self) -> None:
        self._connections.close()


def parse(response: httpx.Response, model: type[M]) -> M:
    try:
        return model.model_validate_json(response.content)
    except ValidationError:
        raise malformed() from None


def rows(response: httpx.Response) -> list[Json]:
    """The objects in a reply that is a list of them, or that has such a list as its `data`."""
    with suppress(ValueError):
        found = response.json()
        listed = found.get("data") if isinstance(found, dict) else found
        if isinstance(listed, list) and all(isinstance(row, dict) for row in listed):
            return listed
    raise malformed()


def _base() -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(os.environ.get("FULCRA_OIDC_AUDIENCE", "").strip() or DEFAULT_BASE)
        if is_secure(url):
            return httpx.URL(scheme=url.scheme, host=url.host, port=url.port, path="/")
    message = "FULCRA_OIDC_AUDIENCE must be an https:// address, or http:// on localhost or 127.0.0.1."
    raise FdeError("bad-setting", message, "Correct it, or unset it to use Fulcra's own.")


def _rejects_token(response: httpx.Response) -> bool:
    return response.status_code == 401 and "Authorization" in response.request.headers


def _failure(response: httpx.Response, subject: str) -> Unreachable:
    status = response.status_code
    message = f"Fulcra answered {status} to {subject}."
    if status in (408, 429) or status >= 500:
        return Transient(message, response.headers.get("Retry-After", ""))
    return Refused(message, status)


def _detail(response: httpx.Response, token: str) -> str:
    """The server's reason, less any secret that it echoes."""
    try:
        detail = response.json()["detail"]
        text = "; ".join(item["msg"] for item in detail) if isinstance(detail, list) else str(detail)
    except (ValueError, KeyError, TypeError):
        return ""
    safe = re.sub(rf"{re.escape(token)}|https?://\S+|[\x00-\x1f\x7f]", "…", text)
    return f": {safe[:200].rstrip('.')}"


def malformed() -> Unreachable:
    hint = "Try again. A proxy or a network's sign-in page may be answering in its place."
    return Unreachable("Fulcra's reply is not in the form expected.", hint)
