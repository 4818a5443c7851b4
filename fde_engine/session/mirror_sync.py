"""The three-way exchange between a mirror and the journal."""

from collections.abc import Iterable
from typing import NamedTuple

from fde_engine.documents.catalog import AUTHORED, DOCUMENT_PATHS, Document, authored_in
from fde_engine.engagement.state import State
from fde_engine.git.merge_file import in_conflict, merge
from fde_engine.hashing import blob_id, digest
from fde_engine.machine.mirror import Mirror
from fde_engine.remedies import Notice, Remedy
from fde_engine.render import markers
from fde_engine.rules import rounds
from fde_engine.session import views
from fde_engine.session.outside.import_outside import import_outside
from fde_engine.session.outside.outside_edits import is_needless_copy
from fde_engine.session.ownership import SHARED, own_part
from fde_engine.session.removal.erased_files import erase_in_folder, erased_file
from fde_engine.session.session import Session
from fde_engine.store.journal.eraser import erased_text
from fde_engine.store.names import clashes

_BRIEF = AUTHORED["brief"].path


class Transfer(NamedTuple):
    moved: list[str]
    unchanged: int
    conflicts: list[str]
    skipped: list[str]


def edits(session: Session, mirror: Mirror, among: Iterable[str] | None = None) -> dict[str, bytes | None]:
    """The user's part of each file that differs from its base. None is a deletion."""
    follow_redactions(session, mirror)
    state, present, erasers = session.state, mirror.paths(), session.journal.erasers
    # A mirror that was emptied deletes nothing, and a base from another journal means nothing here.
    mirror.base = {path: blob for path, blob in mirror.base.items() if present and state.has_held(path, blob)}
    paths = {*present, *mirror.base}
    if among is not None:
        paths &= set(among)
    found = {}
    for path in filter(mirror.owns, sorted(paths)):
        data = mirror.read(path)
        if data is None and (path in SHARED or path in state.sources):
            continue  # These cannot be deleted.
        if data and erasers and blob_id(data) != mirror.base.get(path) and erased_file(erasers, data) != data:
            data = erased_file(erasers, data)
            mirror.write(path, data)
            session.context.warn_once(f"A text that was removed from '{session.slug}' is now out of {path} too.")
        if data is not None and is_needless_copy(session, path, data):
            continue
        own = own_part(state, path, data)
        blob = None if own is None else blob_id(own)
        if blob and _is_unedited(state, mirror, path, blob):
            mirror.base[path] = blob
        if blob != mirror.base.get(path) and not is_scaffold(mirror, path, own):
            found[path] = own
    return found


def follow_redactions(session: Session, mirror: Mirror) -> None:
    """Remove the texts from every file. An edit stays an edit, of the version that its base has become."""
    due = [eraser for eraser in session.journal.erasers if eraser.redaction.id not in mirror.redactions]
    if not due or not mirror.exists() or not session.journal.is_rewritten:
        return
    scaffolds = [path for path in mirror.scaffolds if is_scaffold(mirror, path, mirror.read(path))]
    erase_in_folder(due, mirror.root)
    for path in scaffolds:
        mirror.scaffolds[path] = _scaffold_hash(mirror.read(path) or b"")
    for eraser in due:
        hashes = eraser.redaction.hashes
        mirror.base = {erased_text([eraser], path): hashes.get(blob, blob) for path, blob in mirror.base.items()}
        mirror.redactions.append(eraser.redaction.id)
    if mirror.is_recorded:
        mirror.save()


def is_scaffold(mirror: Mirror, path: str, own: bytes | None) -> bool:
    return path in mirror.scaffolds and own is not None and mirror.scaffolds[path] == _scaffold_hash(own)


def name_warnings(session: Session, local_paths: Iterable[str]) -> list[Notice]:
    """A warning for each name, in the journal or among `local_paths`, that differs from another only in case."""
    warnings = []
    for first, *others in clashes([*DOCUMENT_PATHS, *session.state.blobs(), *local_paths]):
        if first in DOCUMENT_PATHS:
            message = f"{', '.join(others)} does not count as {first}, because its name differs in case."
            warnings.append(Notice(message, Remedy(f"Move its text to {first}, or give it a name of its own.")))
        else:
            message = f"{' and '.join([first, *others])} are one name on some disks, which then hold only one of them."
            warnings.append(Notice(message, Remedy("Rename one.")))
    return warnings


def push(session: Session, mirror: Mirror) -> Transfer:
    """Record the mirror's edits as one event, merged with what the store gained meanwhile."""
    local = edits(session, mirror)
    originals = sorted(local.keys() & session.state.sources.keys())
    for path in originals:
        session.context.warn(f"{path} is an original, so your edit was not pushed. Add it as a new source.")
        del local[path]
    before = {path: mirror.read(path) for path in local}
    session.look_at(local)
    import_outside(session)
    merged: dict[str, bytes | None] = {}
    for path, own in local.items():
        merged |= merge(path, _base(session, mirror, path), own, session.content(path))
    session.look_at(merged)
    changed = {path: data for path, data in merged.items() if data != session.content(path)}
    session.record(*(session.revision(path, data) for path, data in changed.items()))
    for path, data in merged.items():
        if mirror.read(path) != before.get(path):
            continue  # The user saved it again meanwhile. It keeps its old base, so the next push merges that too.
        if data != local.get(path):
            _write(session, mirror, path, views.view(session, path))
        _settle(session, mirror, path)
    if mirror.exists():
        session.store.once_saved(mirror.save)  # Until then the edits must still count as edits.
    if changed:
        _warn_of_names(session)
    unchanged = len(set(mirror.paths()) - changed.keys() - set(originals))
    conflicts = [path for path, data in merged.items() if in_conflict(path, data)]
    return Transfer(sorted(changed), unchanged, conflicts, sorted(mirror.skipped + originals))


def pull(session: Session, mirror: Mirror, merging: bool) -> Transfer:
    """Bring the mirror up to date. An edited file is merged if `merging`, and otherwise left alone."""
    state = session.state
    session.journal.blobs.fetch(blob for path, blob in state.blobs().items() if blob != mirror.base.get(path))
    local = edits(session, mirror)
    moved, skipped = [], []
    for path in _in_pull_order(state):
        if not mirror.reaches(path):
            if state.blob(path):
                skipped.append(path)
            continue
        files = _pulled_files(session, mirror, path, local, merging)
        if files is None:
            continue
        for name, data in files.items():
            if _write(session, mirror, name, data):
                moved.append(name)
        _settle(session, mirror, path)
    _place_scaffold(session, mirror)
    session.memory.add_mirror(mirror.root)
    session.store.once_saved(mirror.save)
    if merging:
        _warn_of_names(session)
    present = mirror.paths()
    suspects = {*moved, *local, *state.conflicts()}.intersection(present)
    conflicts = [path for path in sorted(suspects) if _holds_conflict(session, mirror, path)]
    return Transfer(sorted(moved), len(set(present) - set(moved)), conflicts, skipped)


def _in_pull_order(state: State) -> list[str]:
    """Deletions go first, since a file may have given way to a folder of its name, or to that name in another case.

    Documents go next, so that on a disk that folds names no other file takes a document's place.
    """
    deleted = sorted(path for path in state.files if not state.blob(path))
    return list(dict.fromkeys([*deleted, *DOCUMENT_PATHS, *state.blobs()]))


def _pulled_files(
    session: Session, mirror: Mirror, path: str, local: dict[str, bytes | None], merging: bool
) -> dict[str, bytes | None] | None:
    """The files to write in order to bring one path up to date, or None if it is to keep its present base."""
    is_present = mirror.read(path) is not None
    has_moved_on = session.state.blob(path) != mirror.base.get(path)
    if path in local and not merging:
        return None
    if path in local and is_present:
        return _merged_files(session, mirror, path, local[path]) if has_moved_on else None
    if path in mirror.scaffolds and not session.state.blob(path):
        return None
    if path in SHARED or has_moved_on or not is_present:
        return {path: views.view(session, path)}
    return {}


def _merged_files(session: Session, mirror: Mirror, path: str, own: bytes | None) -> dict[str, bytes | None]:
    files = merge(path, _base(session, mirror, path), own, session.content(path))
    if path in SHARED:
        files[path] = views.around(session, path, (files[path] or b"").decode(errors="replace"))
    return files


def _holds_conflict(session: Session, mirror: Mirror, path: str) -> bool:
    data = mirror.read(path)
    if path in SHARED:  # The engine's part may quote a conflict in the code.
        data = own_part(session.state, path, data)
    return in_conflict(path, data)


def _is_unedited(state: State, mirror: Mirror, path: str, blob: str) -> bool:
    """With no base, a version that the journal knows is a stale copy, unless this mirror saw the file deleted."""
    if blob == state.blob(path):
        return True
    saw_it_deleted = mirror.is_recorded and not state.blob(path)
    return path not in mirror.base and not saw_it_deleted and state.has_held(path, blob)


def _warn_of_names(session: Session) -> None:
    for warning in name_warnings(session, ()):
        session.context.warn_once(*warning)


def _base(session: Session, mirror: Mirror, path: str) -> bytes | None:
    """A file written with no base replaces the engine's own draft, as it would a scaffold."""
    current = session.state.revision(path)
    if path not in mirror.base and current and current.origin == "engine" and not current.replaces:
        return session.content(path)
    return session.blob(mirror.base.get(path))


def _settle(session: Session, mirror: Mirror, path: str) -> None:
    """Make the journal's present version the file's base."""
    mirror.scaffolds.pop(path, None)
    mirror.base.pop(path, None)
    if blob := session.state.blob(path):
        mirror.base[path] = blob


def _write(session: Session, mirror: Mirror, path: str, data: bytes | None) -> bool:
    """Write a file in the mirror, and say whether that changed it."""
    old = mirror.read(path)
    if old == data:
        return False
    if old and path in SHARED and markers.block_was_edited(old):
        copy = mirror.root / f"{path}.{blob_id(old)[:6]}.orig"
        copy.write_bytes(old)
        message = f"The marked part of {path} is the engine's, so an edit there counts for nothing."
        session.context.warn(f"{message} Your version is kept as {copy}.")
    mirror.write(path, data)
    return True


def _place_scaffold(session: Session, mirror: Mirror) -> None:
    """Write the scaffold of the document that is due, or freshen one that nobody has touched."""
    if session.state.is_small_job and is_scaffold(mirror, _BRIEF, mirror.read(_BRIEF)):
        mirror.write(_BRIEF, None)  # It was placed before the request came, and will never be due.
    if document := authored_in(session.state.phase):
        place_scaffold(session, mirror, document)


def place_scaffold(session: Session, mirror: Mirror, document: Document) -> None:
    if session.state.blob(document.path) or not mirror.reaches(document.path):
        return
    if document.name == "retro" and not rounds.has_a_retro(session.engagement):
        return
    own = own_part(session.state, document.path, mirror.read(document.path))
    if own is None or is_scaffold(mirror, document.path, own):
        from fde_engine.render.scaffolds import scaffold

        data = scaffold(session.context.templates, session.engagement, document.name).encode()
        if data != own:
            # The record goes first: a scaffold that it did not name would be taken for someone's work.
            mirror.write(document.path, None)
            mirror.scaffolds[document.path] = _scaffold_hash(data)
            mirror.save()
            mirror.write(document.path, data)


def _scaffold_hash(data: bytes) -> str:
    return digest(data.decode(errors="replace").split())
