"""The checks on where a request comes from, and how often."""

import hmac
import secrets
import time
from collections import defaultdict, deque
from collections.abc import Collection
from urllib.parse import urlsplit

from markupsafe import Markup
from starlette.requests import Request

from fde_engine import limits
from fde_engine.actions.invite import LOOPBACK_NAMES
from fde_engine.web import refusals

FORM_KEY = "form-key"


def check_host(request: Request, allowed: Collection[str]) -> None:
    listening_on, _port = request.scope["server"]
    if _host_name(f"//{request.headers.get('host', '')}") not in (*LOOPBACK_NAMES, listening_on, *allowed):
        raise refusals.foreign_host()


def check_origin(request: Request, allowed: Collection[str]) -> None:
    """Under `Referrer-Policy: no-referrer`, a browser gives "null" as the origin of the page's own posts."""
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        raise refusals.cross_site()
    origin = request.headers.get("origin", "null")
    is_own = origin.partition("://")[2] == request.headers["host"]
    is_proxys = _host_name(origin) in set(allowed).difference(LOOPBACK_NAMES)  # A proxy may rewrite Host.
    if not (origin == "null" or is_own or is_proxys):
        raise refusals.cross_site()


def hidden_field(token: str) -> Markup:
    """It differs on each page, and is signed with the link's token, so that any server can check it."""
    key = _signed(token, secrets.token_hex(8))
    return Markup('<input type="hidden" name="{}" value="{}">').format(FORM_KEY, key)


def check_form_key(token: str, key: str) -> None:
    if not hmac.compare_digest(key.encode(), _signed(token, key.partition(".")[0]).encode()):
        raise refusals.cross_site()


class PostRate:
    def __init__(self) -> None:
        self._times: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=limits.POSTS_A_MINUTE))

    def admits(self, link: str) -> bool:
        times, now = self._times[link], time.monotonic()
        if len(times) == times.maxlen and now - times[0] < 60:
            return False
        times.append(now)
        return True


def _signed(token: str, nonce: str) -> str:
    return f"{nonce}.{hmac.new(token.encode(), nonce.encode(), 'sha256').hexdigest()[:32]}"


def _host_name(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None
