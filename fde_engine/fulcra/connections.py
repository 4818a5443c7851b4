"""Sending one request: over HTTPS only, on a connection that is kept alive, and with few others in flight."""

import logging
import ssl
import threading

import httpx

from fde_engine.errors import FdeError, Unreachable
from fde_engine.fulcra.retrying import Transient

IN_FLIGHT = 12  # Fulcra's gateway is reported to saturate at 15.
CONNECT_TIMEOUT = 3.0
REDIRECTS = 5
LOOPBACK = ("localhost", "127.0.0.1")
# The semaphore limits requests. A limit on the pool would close a connection to the API to open one to the host that
# stores the files, and the other way round, for every file.
_POOL = httpx.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=30)


def origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def is_secure(url: httpx.URL) -> bool:
    if url.scheme == "http":
        return url.host in LOOPBACK
    return url.scheme == "https" and bool(url.host)


class Connections:
    """Safe to share between threads."""

    def __init__(self, timeout: float) -> None:
        self._timeout = httpx.Timeout(timeout, connect=min(timeout, CONNECT_TIMEOUT))
        self._slots = threading.Semaphore(IN_FLIGHT)
        self._lock = threading.Lock()
        self._clients: dict[tuple[bool, bool], httpx.Client] = {}
        self._has_answered = False
        for library in ("httpx", "httpcore"):  # Below this level they log signed URLs.
            logging.getLogger(library).setLevel(logging.WARNING)

    def send(self, request: httpx.Request) -> httpx.Response:
        """Redirects are followed here, so that each address is checked before anything is sent to it."""
        with self._slots:
            for _ in range(1 + REDIRECTS):
                response = self._exchange(request)
                if response.next_request is None:
                    return response
                request = _redirected(response, response.next_request)
        raise Unreachable("Fulcra redirected a request too many times.", "Try again later.")

    def close(self) -> None:
        with self._lock:
            while self._clients:
                _, client = self._clients.popitem()
                client.close()

    def _exchange(self, request: httpx.Request) -> httpx.Response:
        if not is_secure(request.url):
            raise Unreachable("Fulcra named an address that is not HTTPS, so nothing was sent.", "Try again later.")
        try:
            response = self._client_for(request.url).send(request)
        except httpx.RequestError as error:
            # Only a ConnectError is quoted, because the text of the others can hold a header or a URL.
            reason = error if isinstance(error, httpx.ConnectError) else type(error).__name__
            failure = Transient(f"Cannot reach Fulcra at {request.url.host}: {reason}.")
            if isinstance(error, httpx.ConnectTimeout) and not self._has_answered:
                # This machine is probably offline, so waiting as long again would not help.
                raise Unreachable(failure.message, failure.remedy) from None
            raise failure from None
        self._has_answered = True
        return response

    def _client_for(self, url: httpx.URL) -> httpx.Client:
        """All real hosts share one client. Loopback takes no proxy, and plain HTTP loads no certificates."""
        kind = (url.scheme == "https", url.host in LOOPBACK)
        with self._lock:
            if kind not in self._clients:
                self._clients[kind] = self._new_client(*kind)
            return self._clients[kind]

    def _new_client(self, is_https: bool, is_loopback: bool) -> httpx.Client:
        try:
            tls = httpx.create_ssl_context() if is_https else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            return httpx.Client(verify=tls, trust_env=not is_loopback, timeout=self._timeout, limits=_POOL)
        except (OSError, ValueError, ImportError, httpx.InvalidURL):
            hint = "Check HTTPS_PROXY, ALL_PROXY, NO_PROXY and SSL_CERT_FILE. A SOCKS proxy needs `httpx[socks]`."
            raise FdeError("bad-setting", "The proxy or certificate settings cannot be used.", hint) from None


def _redirected(response: httpx.Response, proposed: httpx.Request) -> httpx.Request:
    """The request that follows a redirect. httpx proposes one, without the token if it leaves the origin.

    A 303 after a write to the API points at what was made. Only its path counts, as in the official client, because
    a service behind the gateway may name its own host.
    """
    sent = response.request
    if response.status_code == 303 and sent.method != "GET" and "Authorization" in sent.headers:
        headers = {name: sent.headers[name] for name in ("Authorization", "User-Agent")}
        return httpx.Request("GET", sent.url.copy_with(raw_path=proposed.url.raw_path), headers=headers)
    return proposed
