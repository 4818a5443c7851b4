"""The prompt for a step, with the source material that it needs."""

from fde_engine.render import prompts
from fde_engine.rules import steering
from fde_engine.rules.next_step import Step
from fde_engine.session.session import Session


def instructions(session: Session, step: Step, workplace: prompts.Workplace) -> str:
    paths = [
        source.text for source in session.state.sources.values() if source.text and session.state.blob(source.text)
    ]
    sources = {path: session.text(path) for path in paths} if step.id in ("brief", "proposals") else {}
    if step.actor == "author" and workplace.has_shell and not workplace.worker:
        workplace = workplace._replace(notes=(*workplace.notes, *_where_work_is_kept(session, step)))
    return prompts.prompt(
        session.context.templates, session.context.wording, session.engagement, step, workplace, sources
    )


def _where_work_is_kept(session: Session, step: Step) -> list[str]:
    """A worker is handed the unfinished work. Anyone else is told where to find it."""
    kept = steering.kept_for(session.engagement, step.task) if step.task else None
    if kept is None or not (blob := kept.bundle or kept.draft):
        return []
    what = f"a git bundle with the commit {kept.commit}" if kept.commit else "the text so far"
    return [f"Earlier work on this task was cut short. In the store, {session.journal.blobs.path(blob)} is {what}."]
