"""Kept-alive connections, and the limit on requests in flight."""

import logging
import ssl
import threading
from collections import defaultdict

import httpx

from fde_engine.errors import FdeError, Unreachable
from fde_engine.fulcra.retrying import Transient

IN_FLIGHT = 12  # Fulcra's gateway is reported to saturate at 15.
CONNECT_TIMEOUT = 3.0
REDIRECTS = 5
LOOPBACK = ("localhost", "127.0.0.1")
_TOKEN = "Authorization"

Origin = tuple[str, str, int | None]


def origin(url: httpx.URL) -> Origin:
    return url.scheme, url.host, url.port


def is_secure(url: httpx.URL) -> bool:
    return bool(url.host) and (url.scheme == "https" or (url.scheme == "http" and url.host in LOOPBACK))


def _made(response: httpx.Response) -> bool:
    return response.status_code == 303 and response.request.method != "GET" and _TOKEN in response.request.headers


def _result_of(write: httpx.Request, location: httpx.URL) -> httpx.Request:
    """Only the path counts, as for the official client: a service behind the gateway may name its own host."""
    headers = {name: write.headers[name] for name in (_TOKEN, "User-Agent")}
    return httpx.Request("GET", write.url.copy_with(raw_path=location.raw_path), headers=headers)


class Connections:
    """Each request borrows a whole httpx client, because a shared pool probes every socket on every request."""

    def __init__(self, timeout: float) -> None:
        self._timeout = httpx.Timeout(timeout, connect=min(timeout, CONNECT_TIMEOUT))
        self._slots = threading.Semaphore(IN_FLIGHT)
        self._lock = threading.Lock()
        self._idle: defaultdict[Origin, list[httpx.Client]] = defaultdict(list)
        self._tls: dict[str, ssl.SSLContext] = {}
        self._answered = False
        for library in ("httpx", "httpcore"):  # Below this level they log signed URLs.
            logging.getLogger(library).setLevel(logging.WARNING)

    def send(self, request: httpx.Request) -> httpx.Response:
        """Follow redirects. httpx drops the token from one that leaves the origin."""
        with self._slots:
            for _ in range(1 + REDIRECTS):
                response = self._exchange(request)
                if response.next_request is None:
                    return response
                request = _result_of(request, response.next_request.url) if _made(response) else response.next_request
        raise Unreachable("Fulcra redirected a request too many times.", "Try again later.")

    def close(self) -> None:
        with self._lock:
            for clients in self._idle.values():
                while clients:
                    clients.pop().close()

    def _exchange(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        if not is_secure(url):
            raise Unreachable("Fulcra named an address that is not HTTPS, so nothing was sent.", "Try again later.")
        with self._lock:
            idle = self._idle[origin(url)]
            client = idle.pop() if idle else self._open(url)
        try:
            response = client.send(request)
        except httpx.RequestError as error:
            # The text of the other errors can quote a header or a URL.
            reason = error if isinstance(error, httpx.ConnectError) else type(error).__name__
            failure = Transient(f"Cannot reach Fulcra at {url.host}: {reason}.")
            if isinstance(error, httpx.ConnectTimeout) and not self._answered:
                raise Unreachable(failure.message, failure.remedy) from None  # Offline: waiting again will not help.
            raise failure from None
        finally:
            idle.append(client)
        self._answered = True
        return response

    def _open(self, url: httpx.URL) -> httpx.Client:
        try:
            if url.scheme not in self._tls:
                # Certificates are slow to load. Plain HTTP gets a context that trusts nobody, and never uses it.
                secure = url.scheme == "https"
                self._tls[url.scheme] = (
                    httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                )
            return httpx.Client(
                verify=self._tls[url.scheme],
                trust_env=url.host not in LOOPBACK,
                timeout=self._timeout,
                limits=httpx.Limits(keepalive_expiry=30),
            )
        except (OSError, ValueError, ImportError, httpx.InvalidURL):
            hint = "Check HTTPS_PROXY, ALL_PROXY, NO_PROXY and SSL_CERT_FILE. A SOCKS proxy needs `httpx[socks]`."
            raise FdeError("bad-setting", "The proxy or certificate settings cannot be used.", hint) from None
