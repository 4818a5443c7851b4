"""What the client's pages share: the engagement as they may see it, and giving back what they typed."""

from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlencode

from markupsafe import Markup

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Verdict
from fde_engine.render import report
from fde_engine.rules import waiting
from fde_engine.rules.client_view import without_lessons
from fde_engine.web.refusals import Refusal
from fde_engine.web.visit import WORDS, Form, Page, Redirect, Visit

AT_A_TIME = 3  # Questions on one page. With no script, what is typed is saved only when the page is sent.
VERDICTS: dict[str, Verdict] = {"yes": "validated", "no": "killed", "unsure": "parked"}

_DONE = {
    "saved": "Thank you. That is saved.",
    "skipped": "You can come back to those at any time.",
    "approved": "Thank you. Your approval is recorded.",
    "objected": "Thank you. We have your request for a change.",
    "signed": "Thank you. We have recorded how it went.",
    "accepted": "Thank you. Your acceptance is recorded.",
    "sent": "Thank you. We have what you sent.",
    "requested": "Thank you. We have your request. No work starts on it until we have looked at it.",
}


class View(NamedTuple):
    """A template and its values. It is a page of its own, or a part of the front page."""

    name: str
    values: dict[str, Any]


Show = Callable[[Visit], View]


class Typed:
    """What a refused post held. Words whose field is no longer on the page are still given back, as `rest`."""

    def __init__(self, form: Form) -> None:
        self._form = form
        self._shown: set[str] = set()

    def words(self, key: str) -> str:
        self._shown.add(WORDS + key)
        return self._form.get(WORDS + key)

    def choice(self, key: str) -> str:
        return choice(self._form, key)

    def rest(self) -> list[str]:
        names = [name for name in self._form.fields if name.startswith(WORDS) and name not in self._shown]
        return [text for name in names if (text := self._form.get(name).strip())]


def words(form: Form, key: str) -> str:
    return form.get(WORDS + key).strip()


def choice(form: Form, key: str) -> str:
    return form.get(f"choice-{key}")


def engagement_of(visit: Visit) -> Engagement:
    """It is the same whichever machine serves it."""
    return without_lessons(waiting.shared(visit.session.engagement))


def view(name: str, /, **values: Any) -> View:
    return View(name, values)


def as_page(show: Show) -> Callable[[Visit], Page]:
    return lambda visit: _render(visit, show(visit), "base")


def as_part(visit: Visit, show: Show) -> Markup:
    """A view to go inside another."""
    return Markup(_render(visit, show(visit), "part").html)


def _render(visit: Visit, shown: View, frame: str) -> Page:
    return visit.page(
        f"web/client/{shown.name}.html.j2",
        frame=f"web/client/{frame}.html.j2",
        title=visit.session.state.title,
        typed=Typed(visit.form),
        done="" if visit.problem else _DONE.get(visit.query.get("done", ""), ""),
        date=report.date,
        **shown.values,
    )


def done(what: str, path: str = "/", **query: str) -> Redirect:
    """Go to a page that begins by saying what has been done."""
    return Redirect(f"{path}?{urlencode({'done': what, **query})}")


def not_saved(why: str, status: int = 422) -> Refusal:
    return Refusal(status, "That was not saved", why)


def asks_for_a_change_too() -> Refusal:
    """Words in the box for changes, with a yes, could be a condition that nobody would then act on."""
    return not_saved("You said yes, but also wrote what should change. Press “Ask for a change”, or empty the box.")


def overtaken(why: str) -> Refusal:
    """The engagement moved on while the page was open."""
    return not_saved(why, 409)


def no_page() -> Refusal:
    return Refusal(404, "There is no page here", "It may be from an earlier version. Open your link again.")
