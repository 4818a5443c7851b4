"""The facts of the links by which clients reach the web pages."""

from typing import Literal

from fde_engine.engagement.facts.base import (
    BaseFact,
)


class Invited(BaseFact):
    """A link for one person. Only the hash of its token is kept, so nobody can make the link from this."""

    kind: Literal["invited"] = "invited"
    name: str
    token_hash: str
    expires: str  # In UTC, written as an event's time is.
    host: str  # The name under which the link reaches a server.

    @property
    def format(self) -> int:
        return 2

    @property
    def id(self) -> str:
        return self.token_hash[:12]


class LinksRevoked(BaseFact):
    kind: Literal["links-revoked"] = "links-revoked"
    name: str
    links: tuple[str, ...]  # Their ids.

    @property
    def format(self) -> int:
        return 2
