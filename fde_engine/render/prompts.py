"""Instructions for a step. A worker and a calling agent get the same ones, but hand work back differently."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from fde_engine.documents.catalog import AUTHORED, PROPOSAL_FORM, RUNBOOK
from fde_engine.engagement.engagement import Engagement
from fde_engine.render.template_names import engagement_names
from fde_engine.render.templates import Templates
from fde_engine.render.wording import Wording
from fde_engine.rules import approvals, retries, steering
from fde_engine.rules.next_step import Step

INLINE_CHARACTERS = 40_000  # Of source material in one prompt. Longer sources are pointed to.


class Workplace(NamedTuple):
    """Where the one who does the step finds things."""

    documents: Path
    output: Path | None = None
    worker: bool = False
    notes: tuple[str, ...] = ()
    bus: bool = False  # Something else, such as its ticket, says how to hand work back.
    has_shell: bool = True  # Without one it is told of no command.
    question: Path | None = None  # Where a worker may write a question.
    commit_message: Path | None = None  # Where a worker may write the message for its code.


def prompt(
    templates: Templates,
    wording: Wording,
    engagement: Engagement,
    step: Step,
    workplace: Workplace,
    sources: Mapping[str, str],
) -> str:
    """`sources` holds the text of the source material, by path."""
    names = {
        **engagement_names(templates, engagement, wording),
        "step": wording.step(engagement, step),
        "setting": workplace,
        "document": AUTHORED.get(step.id),
        "failure": retries.last_failure(engagement, step.task) if step.task else None,
        "steerings": steering.notes_for(engagement.state, step.task) if step.task else [],
        "approvals": approvals.approvals(engagement),
        "sources": sources,
        "inline": _short_enough(sources),
    }
    return templates.render(f"prompts/{_template_for(step, workplace)}.md.j2", **names)


def _template_for(step: Step, workplace: Workplace) -> str:
    if step.id in (RUNBOOK.name, PROPOSAL_FORM.name):
        return step.id
    is_a_reviewer = step.kind == "review" and workplace.worker
    if step.actor == "author" or step.kind == "interview" or is_a_reviewer:
        return step.kind
    return "person"


def _short_enough(sources: Mapping[str, str]) -> dict[str, str]:
    """The sources that fit in the prompt, taken in order."""
    room, inline = INLINE_CHARACTERS, {}
    for path, text in sources.items():
        if len(text) <= room:
            inline[path] = text
            room -= len(text)
    return inline
