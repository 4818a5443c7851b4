"""Reading and writing one document, for a caller that has no mirror. A version stands in for the mirror's base."""

from typing import NamedTuple

from fde_engine.delivery.runbook_rules import problem_lines, read_runbook
from fde_engine.documents.catalog import DOCUMENT_PATHS, DOCUMENTS, RUNBOOK, WRITABLE
from fde_engine.engagement.state import State
from fde_engine.errors import FdeError, required
from fde_engine.git.merge_file import in_conflict, merge
from fde_engine.hashing import blob_id, digest
from fde_engine.render import log
from fde_engine.render.scaffolds import scaffold
from fde_engine.rules import gates
from fde_engine.rules.blockers import Blocker
from fde_engine.rules.document_rules import validate
from fde_engine.session import views
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.ownership import SHARED, own_part
from fde_engine.session.session import Session
from fde_engine.text import decode

HISTORY = "history"
_SCAFFOLD = "scaffold-"
_WRITABLE = {document.path: name for name, document in WRITABLE.items()}
_DIGITS = 12


class Text(NamedTuple):
    path: str
    text: str
    version: str
    scaffold: bool = False


class Written(NamedTuple):
    path: str
    version: str | None  # None after a merge: an edit based on a version that its author never read would undo it.
    conflict: bool
    blockers: list[Blocker]


def document_names(state: State) -> list[str]:
    """The name of everything that `read_text` can give."""
    not_others = {*DOCUMENT_PATHS, RUNBOOK.path, *state.pictures()}
    others = [path for path in state.blobs() if path not in not_others]
    return [*DOCUMENTS, RUNBOOK.name, HISTORY, *others]


def read_text(session: Session, name: str) -> Text:
    state, path = session.state, _path(name)
    if path == HISTORY:
        lines = "".join(f"{entry.at}  {entry.actor}  {log.sentence(state, entry.fact)}\n" for entry in state.entries)
        return Text(path, lines, _version(lines.encode()))
    data = views.view(session, path)
    if path in _WRITABLE and not (data or b"").strip():
        blank = scaffold(session.context.templates, session.engagement, _WRITABLE[path], session.context.wording)
        return Text(path, blank, _scaffold_version(blank), scaffold=True)
    if data is None:
        raise _absent(state, name, path)
    text = data.decode(errors="replace") if path in DOCUMENT_PATHS else decode(data)
    if text is None or "\0" in text:
        source = state.sources.get(path)
        advice = "Ask the person what it holds."
        if source and source.text:
            advice = f"Read {source.text}, which holds its text."
        elif source and source.pictures:
            advice = f"Look at its pictures, such as {source.pictures[0]}."
        elif path in state.pictures():
            advice = "It is a picture, so view it."
        raise FdeError("not-text", f"{path} is not a text file.", advice)
    return Text(path, text, _version(data))


def _absent(state: State, name: str, path: str) -> FdeError:
    if path in SHARED:
        return FdeError("unwritten", f"The engine has not written {path} yet.", "It does so as the work goes on.")
    return FdeError("not-found", f"There is no document '{name}'.", f"Use one of {', '.join(document_names(state))}.")


def write_text(context: Context, slug: str, name: str, text: str, based_on: str) -> Written:
    """Store `text`, merged with whatever the document gained since the version that it is based on."""
    path = _path(name)
    required(text, "The text")
    with open_to_edit(context, slug, mirror="leave") as session:
        if not is_writable(session.state, path):
            message = f"Cannot write '{name}': only the documents that an author writes can be changed."
            raise FdeError("read-only", message, f"Write one of {', '.join(WRITABLE)}.")
        session.look_at([path])
        if _is_untouched(session, path, text, based_on):
            raise FdeError("unwritten", f"{path} is an untouched scaffold, so it was not stored.", "Fill it in.")
        own = own_part(session.state, path, text.encode()) or b""
        merged = merge(path, _base(session, path, based_on), own, session.content(path))
        session.look_at(merged)
        changed = {file: data for file, data in merged.items() if data != session.content(file)}
        session.record(*(session.revision(file, data) for file, data in changed.items()))
        blockers = gates.blockers(session.engagement)
        if path == RUNBOOK.path:
            for problem in problem_lines(read_runbook(merged[path] or b"")):
                context.warn(f"Saved, but still to mend: {problem}")
        elif path in _WRITABLE and not session.engagement.reached(WRITABLE[_WRITABLE[path]].phase):
            blockers += validate(session.engagement, _WRITABLE[path])
        conflict = any(in_conflict(*file) for file in merged.items())
        return Written(path, _version(own) if merged[path] == own else None, conflict, blockers)


def is_writable(state: State, path: str) -> bool:
    """Any other file that is in conflict blocks every gate, so it too must be within reach."""
    return path in _WRITABLE or (path in state.conflicts() and path not in SHARED and path not in state.sources)


def _path(name: str) -> str:
    document = (DOCUMENTS | WRITABLE).get(name.lower())
    return document.path if document else name


def _is_untouched(session: Session, path: str, text: str, based_on: str) -> bool:
    """The scaffold may have changed since it was read, so its version says what it held then."""
    if path not in _WRITABLE:
        return False
    unwritten = session.engagement if path == RUNBOOK.path else session.engagement.with_texts({_WRITABLE[path]: ""})
    blank = scaffold(session.context.templates, unwritten, _WRITABLE[path], session.context.wording)
    return text.encode() != session.content(path) and _scaffold_version(text) in (based_on, _scaffold_version(blank))


def _base(session: Session, path: str, version: str) -> bytes | None:
    """The text that an edit was made on. One made on a scaffold replaces the engine's own draft, or a blank."""
    if version.startswith(_SCAFFOLD):
        current = session.state.revision(path)
        is_draft = current and current.origin == "engine" and not current.replaces
        return session.content(path) if is_draft or not session.text(path).strip() else None
    if path in session.state.files:
        for revision in session.state.files[path].versions.values():
            if revision.blob and revision.blob[:_DIGITS] == version:
                return session.blob(revision.blob)
    hint = "Read it, and base your text on the version that comes with it."
    raise FdeError("unknown-version", f"{path} has no version '{version}'.", hint)


def _version(data: bytes) -> str:
    return blob_id(data)[:_DIGITS]


def _scaffold_version(text: str) -> str:
    return _SCAFFOLD + digest(text.split())[:_DIGITS]
