"""The first text of each authored document, filled with what is already known."""

from fde_engine.documents.catalog import RUNBOOK
from fde_engine.documents.grammar import is_placeholder
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Requested, Surveyed
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.template_names import engagement_names
from fde_engine.render.templates import Templates, inert
from fde_engine.render.topic_bank import bank_topics
from fde_engine.render.wording import Wording
from fde_engine.rules import final_code


def scaffold(templates: Templates, engagement: Engagement, name: str, wording: Wording = COMMAND_LINE) -> str:
    if name == "topics":
        return topics(templates, engagement)
    return templates.render(f"scaffolds/{name}.md.j2", **engagement_names(templates, engagement, wording))


def starting_text(templates: Templates, engagement: Engagement, name: str) -> str:
    """What an author starts from: the document, or its scaffold if it is not written yet."""
    runbook = engagement.state.blob(RUNBOOK.path) if name == RUNBOOK.name else None
    text = engagement.stored_text(runbook) if runbook else engagement.texts.get(name, "")
    return text if text.strip() else scaffold(templates, engagement, name)


def plan_with_round(templates: Templates, engagement: Engagement, request: Requested) -> str:
    """The plan, with a milestone for the request at its end. Without an Accept command, that is left to write."""
    existing = engagement.texts["plan"]
    added = templates.render(
        "scaffolds/round.md.j2",
        **engagement_names(templates, engagement),
        request=request,
        title=inert(request.title) if not is_placeholder(request.title) else f"Deliver {request.id}",
        survey=_still_to_plan(engagement),
        is_first=not existing.strip(),
        first={letter: _first_free(engagement, letter) for letter in "SVM"},
    )
    return f"{existing.rstrip()}\n\n{added}".lstrip()


def _still_to_plan(engagement: Engagement) -> Surveyed | None:
    """The survey's proposals, unless the plan runs the repo's tests already, less the set-up that it has."""
    survey = engagement.state.survey
    if survey is None or final_code.suites(engagement):
        return None
    planned = {step.command for step in engagement.items("S")}
    return survey.model_copy(update={"set_up": [step for step in survey.set_up if step.command not in planned]})


def _first_free(engagement: Engagement, letter: str) -> int:
    """An id that has results stays taken, even if its item has left the plan."""
    used = [id for id in (*engagement.by_id, *engagement.state.results) if id[0] == letter]
    return 1 + max((int(id[1:]) for id in used), default=0)


def topics(templates: Templates, engagement: Engagement) -> str:
    """The bank, and a topic for each assumption. Topics that exist are kept, and only added to."""
    existing = engagement.texts.get("topics", "")
    is_new = not existing.strip()
    tested = {id for topic in engagement.items("T") for id in topic.tests}
    untested = [item for item in engagement.items("A") if item.id not in tested and not engagement.is_settled(item)]
    if not (is_new or untested):
        return existing
    added = templates.render(
        "scaffolds/topics.md.j2",
        **engagement_names(templates, engagement),
        bank=bank_topics(templates, engagement.state.platform) if is_new else [],
        assumptions=untested,
        lessons=[],  # A user's own copy of the template may ask for them, but the client reads the topics.
        first=_first_free(engagement, "T"),
    )
    return f"{existing.rstrip()}\n\n{added}".lstrip()
