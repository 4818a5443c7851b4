"""The client's report: one page that needs nothing from the network, and in which all stored text stays text."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup

from fde_engine.engagement.engagement import Engagement
from fde_engine.phases import PHASES, before
from fde_engine.render import diagram
from fde_engine.render import trace_formats as tracing
from fde_engine.render.template_names import engagement_names, shared_names
from fde_engine.render.templates import Templates
from fde_engine.rules import approvals, evidence, waiting
from fde_engine.rules.next_step import next_step
from fde_engine.rules.trace import trace

_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["link", "image", "autolink", "reference", "heading", "lheading"])
)


class Request(NamedTuple):
    """Something that only the client can give."""

    title: str
    details: Sequence[str] = ()


def page(templates: Templates, engagement: Engagement) -> str:
    offline, engagement = engagement.local.offline, waiting.shared(engagement)
    whole = trace(engagement)
    pictures = {"wide": diagram.lay_out(whole, 236, 66, 2), "narrow": diagram.lay_out(whole, 92, 28, 0)}
    return _render(
        templates,
        "engagement",
        **engagement_names(templates, engagement),
        trace=whole,
        pictures=pictures,
        offline=offline,
    )


def overview(templates: Templates, engagements: Sequence[Engagement], unread: Mapping[str, str]) -> str:
    """Those that wait on the client come first, and those that are complete last."""
    ordered = sorted(engagements, key=lambda one: {"client": 0, "nobody": 2}.get(waiting.waiting(one).on, 1))
    return _render(
        templates, "overview", **shared_names(templates), engagements=list(map(waiting.shared, ordered)), unread=unread
    )


def requests(engagement: Engagement) -> Iterator[Request]:
    for attempt, question in engagement.state.open_questions.values():
        yield Request(f"Answer a question about {attempt.started.task}", [question])
    step = next_step(engagement)
    for blocker in step.blockers if step.kind in ("interview", "attest", "waive") else ():
        item = engagement.by_id.get(blocker.item)
        if item is None:
            yield Request("Decide whether to go on regardless", [blocker.message])
        elif item.id[0] == "T":
            yield Request(f"Tell us about this: {item.title}", engagement.open_questions(item))
        elif item.id[0] == "A":
            yield Request("Tell us whether this holds", [item.title])
        else:
            yield Request(f"Try this, and tell us how it went: {item.title}", [item.manual])
    for check in evidence.checks(engagement) if engagement.reached("build") else ():
        if check.item.manual and check.status == "pending":  # It was waived.
            yield Request(f"When you can, try this: {check.item.title}", [check.item.manual])
    if step.kind == "approve":
        found = next(one for one in approvals.approvals(engagement) if one.gate == step.id)
        subject = "prototype's results" if step.id == "verification" else step.id
        again = [f"The {' and the '.join(found.changed)} changed since it was approved."] if found.changed else []
        yield Request(f"Read the {subject} below, and approve or ask for changes", again)


def _date(stamp: str) -> str:
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        return stamp
    return f"{moment.day} {moment:%b %Y}"


def _duration(start: str, end: str) -> str:
    try:
        minutes = (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds() / 60
    except (ValueError, TypeError):  # Another tool may have written them.
        return ""
    if minutes < 2:
        return "a minute or less"
    return (
        f"{minutes:.0f} minutes"
        if minutes < 120
        else f"{minutes / 60:.0f} hours"
        if minutes < 2880
        else f"{minutes / 1440:.0f} days"
    )


def _render(templates: Templates, name: str, /, **values: object) -> str:
    return templates.render(
        f"report/{name}.html.j2",
        before=before,
        requests=requests,
        tracing=SimpleNamespace(tone=tracing.tone),
        phases=PHASES,
        date=_date,
        duration=_duration,
        today=_date(datetime.now(UTC).isoformat()),
        prose=lambda text: Markup(_MARKDOWN.render(text)),
        **values,
    )
