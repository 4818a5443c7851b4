"""Instructions for a step. A worker and a calling agent get the same ones, but hand work back differently."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from fde_engine.engagement import adapting, approvals, attempts, concerns, evidence, resources, reviews
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.steps import Step
from fde_engine.views.templates import Templates

INLINE_CHARACTERS = 40_000  # Of source material in one prompt. Longer sources are pointed to.


class Setting(NamedTuple):
    """Where the one who does the step finds things."""

    documents: Path
    output: Path | None = None
    worker: bool = False
    notes: tuple[str, ...] = ()
    bus: bool = False  # Its task document says how to hand work back.


def prompt(
    templates: Templates, engagement: Engagement, step: Step, setting: Setting, sources: Mapping[str, str]
) -> str:
    """`sources` holds the text of the source material, by path."""
    room, inline = INLINE_CHARACTERS, {}
    for path, text in sources.items():
        if len(text) <= room:
            inline[path] = text
            room -= len(text)
    kind = step.kind if step.actor == "author" or step.kind == "interview" else "person"
    kind = "review" if step.kind == "review" and setting.worker else kind
    return templates.render(
        f"prompts/{kind}.md.j2",
        engagement=engagement,
        step=step,
        setting=setting,
        document=AUTHORED.get(step.id),
        failure=attempts.last_failure(engagement, step.id),
        approvals=approvals.approvals(engagement),
        adapting=adapting,
        evidence=evidence,
        concerns=concerns,
        resources=resources,
        reviews=reviews,
        sources=sources,
        inline=inline,
        templates=templates,
    )
