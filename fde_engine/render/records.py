"""The documents that the engine writes: findings, the verification record and the build log."""

from fde_engine.documents.catalog import DOCUMENTS, Document
from fde_engine.engagement.engagement import Engagement
from fde_engine.render import markers
from fde_engine.render.templates import Templates
from fde_engine.rules.platform import data_mode

RECORDS = {document.path: document for document in DOCUMENTS.values() if not document.letters}


def exists(engagement: Engagement, document: Document) -> bool:
    """Whether the document has a file. One that the engine writes has one once there is something to put in it."""
    state = engagement.state
    if state.blob(document.path):
        return True
    if document.path not in RECORDS:
        return False
    if document.name == "findings":
        return bool(state.answers or state.proposals or state.verdicts or state.decisions)
    if document.name == "log" and state.provisioned:
        return True
    # A move that lost a contest counts too, or the file that it made would be left behind and go stale.
    return any(visit.fact.phase == document.phase for visit in state.visits.versions.values())


def checklist(engagement: Engagement) -> list[str]:
    """Each document, ticked if it has a file. A small job does not list those that it does without."""
    ticks = {document.path: exists(engagement, document) for document in DOCUMENTS.values()}
    shown = [path for path, is_there in ticks.items() if is_there or not engagement.state.is_small_job]
    return [f"[{'x' if ticks[path] else ' '}] {path}" for path in shown]


def render(templates: Templates, engagement: Engagement, document: Document, own: str) -> str:
    """The whole file, around `own`, which is the user's part."""
    from fde_engine.render.template_names import engagement_names

    text = templates.render(f"records/{document.name}.md.j2", **engagement_names(templates, engagement))
    lead = f"Data mode: {data_mode(engagement)}" if document.name == "verification" else ""
    return markers.with_block(own, text, lead)
