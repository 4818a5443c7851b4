"""What a page is written against. A page is a plain function from a `Visit` to a `Reply`.

By the time that it is called, the link, the host, the post's origin, its size and its rate have been checked, and a
repeated post has been set aside. The headers are added afterwards.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from fde_engine.session.context import Context
from fde_engine.session.session import Session

WORDS = "words-"  # Begins the name of each field that is typed in. Only those are given back after a refusal.


@dataclass(frozen=True)
class Form:
    """What was posted, less the hidden field that every form carries. Line ends are LF."""

    fields: Mapping[str, list[str]] = field(default_factory=dict)
    files: Mapping[str, list[Path]] = field(default_factory=dict)  # They last only as long as the visit.

    def get(self, name: str, default: str = "") -> str:
        return self.fields.get(name, [default])[-1]

    def all(self, name: str) -> list[str]:
        return self.fields.get(name, [])

    def uploads(self, name: str) -> list[Path]:
        return self.files.get(name, [])


@dataclass(frozen=True)
class Visit:
    name: str  # The person's.
    link: str  # The link's id, which may be stored.
    slug: str
    base: str  # What each path goes behind. It holds the token, so it may be put in a page and nowhere else.
    context: Context  # For actions.
    session: Session  # The engagement as it was when the request came. It is only for reading.
    hidden: Markup  # To put inside every form.
    path: Mapping[str, str]  # The values of the route's `{names}`.
    query: Mapping[str, str]
    form: Form
    notes: list[str]  # The warnings that actions have given during the visit.
    problem: str = ""  # Why the post was not recorded, when its page is being shown again.

    def page(self, template: str, /, status: int = 200, **values: Any) -> "Page":
        """The template gets this visit as `visit`."""
        return Page(self.context.templates.render(template, visit=self, **values), status)


class Page(NamedTuple):
    """Only the `<style>` elements of its head take effect. No script runs, and a `style` attribute is ignored."""

    html: str
    status: int = 200


class Redirect(NamedTuple):
    path: str = "/"  # Below the link. It may have a query and a fragment.


class Download(NamedTuple):
    """A file. It is sent as an attachment, unless `is_shown` is set and its bytes are those of a picture."""

    name: str
    data: bytes
    is_shown: bool = False


Reply = Page | Redirect | Download


class Route(NamedTuple):
    """If a post is refused, or `post` raises, `show` is called with the visit's `problem` and `form` filled in.

    So `show` should put the problem and what was typed back on the page. An error with the code "not-found" from `show`
    gives a 404.
    """

    path: str  # Below the link, such as "/" or "/approve/{gate}".
    show: Callable[[Visit], Reply] | None = None
    post: Callable[[Visit], Reply] | None = None
