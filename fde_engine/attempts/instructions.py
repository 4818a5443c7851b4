"""The prompt for a step, with the source material that it needs."""

from fde_engine.render import prompts
from fde_engine.rules.next_step import Step
from fde_engine.session.session import Session


def instructions(session: Session, step: Step, workplace: prompts.Workplace) -> str:
    paths = [
        source.text for source in session.state.sources.values() if source.text and session.state.blob(source.text)
    ]
    sources = {path: session.text(path) for path in paths} if step.id in ("brief", "proposals") else {}
    return prompts.prompt(
        session.context.templates, session.context.wording, session.engagement, step, workplace, sources
    )
