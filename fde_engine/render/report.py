"""The client's report: one page that needs nothing from the network, and in which all stored text stays text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup

from fde_engine.engagement.engagement import Engagement
from fde_engine.phases import PHASES, before
from fde_engine.render import diagram
from fde_engine.render import trace_formats as tracing
from fde_engine.render.screenshots import screenshots
from fde_engine.render.template_names import engagement_names, shared_names
from fde_engine.render.templates import Templates
from fde_engine.rules import approvals, deliveries, evidence, guesses, waiting
from fde_engine.rules.blockers import Blocker
from fde_engine.rules.next_step import next_step
from fde_engine.rules.trace import trace

_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["link", "image", "autolink", "reference", "heading", "lheading"])
)


class Ask(NamedTuple):
    """Something that only the client can give."""

    title: str
    details: Sequence[str] = ()


def page(templates: Templates, engagement: Engagement, read_blob: Callable[[str], bytes]) -> str:
    shared = waiting.shared(engagement)  # The page must be the same from any machine.
    whole = trace(shared)
    pictures = {
        "wide": diagram.lay_out(whole, box_width=236, gutter=66, title_lines=2),
        "narrow": diagram.lay_out(whole, box_width=92, gutter=28, title_lines=0),
    }
    standings = evidence.checks(shared) + evidence.milestones(shared)
    kept = [file for standing in standings if standing.result for file in standing.result.fact.artifacts]
    names = {**engagement_names(templates, shared), "screenshots": screenshots(kept, read_blob)}
    return _render(templates, "engagement", **names, trace=whole, pictures=pictures, offline=engagement.local.offline)


def overview(templates: Templates, engagements: Sequence[Engagement], unread: Mapping[str, str]) -> str:
    """`unread` holds, by slug, why each of the other engagements could not be read."""
    ordered = [waiting.shared(engagement) for engagement in sorted(engagements, key=_place_in_overview)]
    return _render(templates, "overview", **shared_names(templates), engagements=ordered, unread=unread)


def _place_in_overview(engagement: Engagement) -> int:
    """Those that wait on the client come first, and those that are complete last."""
    return {"client": 0, "nobody": 2}.get(waiting.waiting(engagement).on, 1)


def requests(engagement: Engagement) -> Iterator[Ask]:
    """All that the engagement needs from the client now."""
    for attempt, question in engagement.state.open_questions.values():
        yield Ask(f"Answer a question about {attempt.task}", [question])
    step = next_step(engagement)
    if step.kind in ("interview", "attest", "waive"):
        for blocker in step.blockers:
            yield _ask_to_clear(engagement, blocker)
    if engagement.reached("build"):
        for check in evidence.checks(engagement):
            if check.item.manual and check.status == "pending":  # It was waived.
                yield Ask(f"When you can, try this: {check.item.title}", [check.item.manual])
    if engagement.phase != "retro":
        for guess in guesses.unconfirmed(engagement):
            yield Ask("Tell us whether we guessed right", [guess.text])
    if step.kind == "approve" and approvals.is_the_clients(engagement, step.id):
        yield _ask_to_approve(engagement, step.id)
    if deliveries.awaits_acceptance(engagement.state):
        yield Ask("Look over what we delivered, and accept it or tell us what is wrong")


def _ask_to_clear(engagement: Engagement, blocker: Blocker) -> Ask:
    item = engagement.by_id.get(blocker.item)
    if item is None:
        return Ask("Decide whether to go on regardless", [blocker.message])
    if item.noun == "topic":
        return Ask(f"Tell us about this: {item.title}", engagement.open_questions(item))
    if item.noun == "assumption":
        return Ask("Tell us whether this holds", [item.title])
    return Ask(f"Try this, and tell us how it went: {item.title}", [item.manual])


def _ask_to_approve(engagement: Engagement, gate: str) -> Ask:
    changed = next(approval.changed for approval in approvals.approvals(engagement) if approval.gate == gate)
    details = [f"The {' and the '.join(changed)} changed since it was approved."] if changed else []
    return Ask(f"Read the {gate} below, and approve or ask for changes", details)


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
    if minutes < 120:
        return f"{minutes:.0f} minutes"
    hours = minutes / 60
    return f"{hours:.0f} hours" if hours < 48 else f"{hours / 24:.0f} days"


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
