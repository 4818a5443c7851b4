"""The eight documents: where each lives, which phase it belongs to and who writes it."""

from typing import NamedTuple

from fde_engine.phases import Phase


class Document(NamedTuple):
    name: str
    path: str
    phase: Phase
    letters: str  # The id letters of the items that it holds. The engine writes the documents that hold none.


DOCUMENTS = {
    document.name: document
    for document in (
        Document("brief", "intake/brief.md", "intake", "GCA"),
        Document("topics", "interview/plan.md", "interview", "T"),
        Document("findings", "interview/findings.md", "interview", ""),
        Document("architecture", "architecture.md", "architecture", "NX"),
        Document("plan", "plan.md", "plan", "VMS"),
        Document("verification", "prototype/verification.md", "prototype", ""),
        Document("log", "build/log.md", "build", ""),
        Document("retro", "retro.md", "retro", "L"),
    )
}
AUTHORED = {name: document for name, document in DOCUMENTS.items() if document.letters}

# No phase waits for the runbook, and it holds no items. It is a file like any other, which a worker can be given.
RUNBOOK = Document("runbook", "runbook.md", "build", "")
WRITABLE = {**AUTHORED, RUNBOOK.name: RUNBOOK}
# A worker fills in this form. The file is not kept: each proposal in it is checked, and recorded as a fact.
PROPOSAL_FORM = Document("proposals", "proposals.md", "interview", "")
WORKERS_DOCUMENTS = {**WRITABLE, PROPOSAL_FORM.name: PROPOSAL_FORM}
THROW_AWAY = "spikes"  # The folder of the repo for code that serves only a check, and is not delivered.

STATE_FILE = "engagement.md"
DOCUMENT_PATHS = (*(document.path for document in DOCUMENTS.values()), STATE_FILE)
ORIGINALS = "intake/originals"
PICTURES = "intake/pictures"


def authored_in(phase: Phase) -> Document | None:
    return next((document for document in AUTHORED.values() if document.phase == phase), None)


def authored_at(path: str) -> Document | None:
    return next((document for document in AUTHORED.values() if document.path == path), None)
