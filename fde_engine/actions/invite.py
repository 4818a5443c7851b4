"""`invite`: giving one person a link, and revoking it. The link is handed out once, and only its hash is stored."""

import re
import secrets
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlsplit

from fde_engine.engagement.facts import Invited, LinksRevoked
from fde_engine.errors import FdeError, UsageError, required
from fde_engine.rules import links
from fde_engine.session import overview_links
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.text import one_line

DEFAULT_PORT = 8765
DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"
DEFAULT_DAYS = 30
MOST_DAYS = 366
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
TOKEN_PREFIX = "fdelink_"  # By this the secrets guard knows a link that was pasted somewhere.


class Invitation(NamedTuple):
    link: Invited
    url: str


def utc_time(days_from_now: float = 0) -> str:
    return (datetime.now(UTC) + timedelta(days=days_from_now)).strftime("%Y-%m-%dT%H:%M:%SZ")


def is_token(text: str) -> bool:
    return re.fullmatch(f"{TOKEN_PREFIX}[0-9a-f]{{40}}", text) is not None


def host_of(base: str) -> str:
    """The host as a browser will name it."""
    advice = "Give the scheme and the host alone, such as https://pages.example.com."
    refusal = UsageError(f"'{base}' cannot be the address of the server.", advice)
    try:
        parts = urlsplit(base)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise refusal from None
    has_more = parts.path.strip("/") or any(mark in base for mark in "?#@ ")
    if parts.scheme not in ("http", "https") or not host or port == 0 or has_more:
        raise refusal
    return host


def invite(context: Context, slug: str, name: str, base: str, days: float) -> Invitation:
    invitation = draft_invitation(context, slug, name, base, days)
    open_link(context, slug, invitation.link)
    return invitation


def draft_invitation(context: Context, slug: str, name: str, base: str, days: float) -> Invitation:
    """It leads nowhere until its link is opened."""
    link, token = _new_link(context, name, base, days)
    return Invitation(link, f"{base.rstrip('/')}/c/{slug}/{token}/")


def open_link(context: Context, slug: str, link: Invited) -> None:
    """A person's earlier links stay open, since one may already have been sent."""
    with open_to_edit(context, slug) as session:
        session.record(link)


def invite_to_overview(context: Context, name: str, base: str, days: float) -> Invitation:
    link, token = _new_link(context, name, base, days)
    key = overview_links.key_of(name)
    with context.store.lock(f"overview.{key}"):
        overview_links.write(context.store, key, [*overview_links.read(context.store, key), link])
    return Invitation(link, f"{base.rstrip('/')}/o/{key}/{token}/")


def revoke(context: Context, slug: str, name: str) -> list[str]:
    """End every link that the person has to the engagement, and return the ids of those that this ended."""
    context.require_person("revoke a link")
    with open_to_edit(context, slug) as session:
        state = session.state
        theirs = [link for link in state.links.values() if links.person_key(link.name) == links.person_key(name)]
        if not theirs:
            invited = ", ".join(sorted({link.name for link in state.links.values()}))
            advice = f"Name one of those who were invited: {invited}." if invited else "Nobody has been invited."
            raise FdeError("not-found", f"'{name}' has no link to {slug}.", advice)
        ids = [link.id for link in theirs if link.id not in state.revoked_links]
        if ids:
            session.record(LinksRevoked(name=theirs[-1].name, links=tuple(ids)))
    return ids


def revoke_overview(context: Context, name: str) -> list[str]:
    context.require_person("revoke a link")
    key = overview_links.key_of(name)
    with context.store.lock(f"overview.{key}"):
        theirs = overview_links.read(context.store, key)
        if not theirs:
            raise FdeError("not-found", f"'{name}' has no link to the overview.", "Use the name that was invited.")
        overview_links.write(context.store, key, [])
    return [link.id for link in theirs]


def _new_link(context: Context, name: str, base: str, days: float) -> tuple[Invited, str]:
    context.require_person("invite")
    name = one_line(required(name, "The name"))
    if not 0 < days <= MOST_DAYS:
        raise UsageError(f"A link cannot last {days:g} days.", f"Give more than 0 days, and at most {MOST_DAYS}.")
    host = host_of(base)
    if base.lower().startswith("http:") and host not in LOOPBACK_NAMES:
        context.warn("The address is not HTTPS, so anyone on the network in between can read and use the link.")
    token = TOKEN_PREFIX + secrets.token_hex(20)
    return Invited(name=name, token_hash=links.token_hash(token), expires=utc_time(days), host=host), token
