"""Whether a link holds. A time here is in UTC and written as an event's is, so that times compare as text."""

from collections.abc import Collection, Iterable
from typing import Literal

from fde_engine.engagement.facts import Invited
from fde_engine.hashing import blob_id

Standing = Literal["open", "expired", "revoked"]


def token_hash(token: str) -> str:
    """A token is 160 random bits, so a plain hash cannot be turned back into it."""
    return blob_id(token.encode(errors="replace"))


def with_token(links: Iterable[Invited], token: str) -> Invited | None:
    wanted = token_hash(token)
    return next((link for link in links if link.token_hash == wanted), None)


def standing(link: Invited, revoked: Collection[str], now: str) -> Standing:
    if link.id in revoked:
        return "revoked"
    return "open" if now < link.expires else "expired"


def person_key(name: str) -> str:
    """What two spellings of one person's name have in common."""
    return " ".join(name.casefold().split())
