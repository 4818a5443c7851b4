"""The client's report: one page that needs nothing from the network, and in which all stored text stays text."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import Any, NamedTuple

from markupsafe import Markup

from fde_engine.documents.grammar import is_placeholder
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Gate
from fde_engine.phases import PHASES, before
from fde_engine.render import diagram
from fde_engine.render import trace_formats as tracing
from fde_engine.render.design import notes_for_client
from fde_engine.render.document_html import document_html, markdown_html, picture_finder
from fde_engine.render.durations import time_between
from fde_engine.render.screenshots import PictureAddress, addresses, embedder
from fde_engine.render.template_names import engagement_names, shared_names
from fde_engine.render.templates import Templates
from fde_engine.rules import approvals, asks, cost, evidence, news, open_points, waiting
from fde_engine.rules.client_view import without_lessons
from fde_engine.rules.trace import trace

# Every template, a user's own too, learns of costs from the attempts that are counted.
_WITHOUT_COSTS = {"spending": SimpleNamespace(by_phase=lambda state: {}, counted=lambda state: [], total=cost.total)}
_FOR_THE_CLIENT = SimpleNamespace(
    CODE_LENGTH=approvals.CODE_LENGTH,
    NAMES=asks.NAMES,
    gate_awaiting_approval=asks.gate_awaiting_approval,
    notes=notes_for_client,
    objections=news.objections,
    open_points=open_points.in_plain_words,
    setbacks=news.setbacks,
    version_code=approvals.version_code,
    where_things_stand=news.where_things_stand,
)


class Link(NamedTuple):
    """The addresses of a client's link. With one, the page has buttons where the report says how to reply."""

    ask: Callable[[asks.Ask], str | None]  # Where this is given. With None, it has no button.
    request: str  # Where they ask for a change, report a bug, or say which of some choices they want.
    form: str = ""  # The markup that follows the first screen, in which the first thing that is needed can be given.
    form_has_points: bool = False  # Whether the form lists what is unfinished, left out and unproven.


def page(templates: Templates, engagement: Engagement, read_blob: Callable[[str], bytes], costs: bool = True) -> str:
    names = _names(templates, engagement, embedder(read_blob), costs)
    return _render(templates, "engagement", **names, **_appendix_names(names), link=None)


def client_page(
    templates: Templates, engagement: Engagement, picture: PictureAddress, link: Link, appendix: bool = False
) -> Markup:
    """The report's content for a link, to go in the body of a layout. It holds no costs."""
    names = _names(templates, engagement, picture, costs=False)
    html = _render(templates, "client", **names, link=link)
    if appendix:
        html += _render(templates, "appendix", **names, **_appendix_names(names), link=link)
    return Markup(html)


def to_approve(templates: Templates, engagement: Engagement, gate: Gate, picture: PictureAddress) -> Markup:
    """The whole of what an approval at this gate would cover, with headings from the second level down."""
    names = _names(templates, engagement, picture, costs=False)
    return Markup(_render(templates, "to_approve", **names, gate=gate, level=2))


def requests_made(templates: Templates, engagement: Engagement) -> Markup:
    """Each request and rejection, with what became of it."""
    names = _names(templates, engagement, lambda blob: None, costs=False)
    return Markup(_render(templates, "requests", **names))


def style_sheet(templates: Templates) -> str:
    """For the pages of a link, which extend `report/layout.html.j2` and give it this sheet's address."""
    return templates.render("report/style.css") + templates.render("report/forms.css")


def _names(templates: Templates, engagement: Engagement, picture: PictureAddress, costs: bool) -> dict[str, Any]:
    shown = without_lessons(waiting.shared(engagement))  # The page must be the same from any machine.
    find = picture_finder(shown, picture)
    standings = evidence.checks(shown) + evidence.milestones(shown)
    kept = [file for standing in standings if standing.result for file in standing.result.fact.artifacts]
    return {
        **engagement_names(templates, shown),
        **({} if costs else _WITHOUT_COSTS),
        "offline": engagement.local.offline,
        "screenshots": addresses(kept, picture),
        "prose": lambda text: markdown_html(text, find, top_level=4),
        "document": lambda name, level: document_html(shown, name, picture, level),
    }


def _appendix_names(names: Mapping[str, Any]) -> dict[str, Any]:
    whole = trace(names["engagement"])
    pictures = {
        "wide": diagram.lay_out(whole, box_width=236, gutter=66, title_lines=2),
        "narrow": diagram.lay_out(whole, box_width=92, gutter=28, title_lines=0),
    }
    return {"trace": whole, "pictures": pictures}


def overview(
    templates: Templates, engagements: Sequence[Engagement], unread: Mapping[str, str], costs: bool = True
) -> str:
    """`unread` holds, by slug, why each of the other engagements could not be read."""
    ordered = [waiting.shared(engagement) for engagement in sorted(engagements, key=_place_in_overview)]
    names = shared_names(templates) | ({} if costs else _WITHOUT_COSTS)
    return _render(templates, "overview", **names, prose=markdown_html, engagements=ordered, unread=unread)


def _place_in_overview(engagement: Engagement) -> int:
    """Those that wait on the client come first, and those that are complete last."""
    return {"client": 0, "nobody": 2}.get(waiting.waiting(engagement).on, 1)


def date(stamp: str) -> str:
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        return stamp
    return f"{moment.day} {moment:%b %Y}"


def _render(templates: Templates, name: str, /, **values: object) -> str:
    return templates.render(
        f"report/{name}.html.j2",
        before=before,
        client=_FOR_THE_CLIENT,
        requests=asks.asks,
        is_placeholder=is_placeholder,
        tracing=SimpleNamespace(tone=tracing.tone),
        phases=PHASES,
        date=date,
        duration=time_between,
        today=date(datetime.now(UTC).isoformat()),
        **values,
    )
