"""The three-way exchange between a mirror and the journal."""

from collections.abc import Iterable
from typing import NamedTuple

from fde_engine.documents.catalog import DOCUMENT_PATHS, authored_in
from fde_engine.git.merge_file import in_conflict, merge
from fde_engine.hashing import blob_id, digest
from fde_engine.machine.mirror import Mirror
from fde_engine.render import markers, scaffolds
from fde_engine.session import views
from fde_engine.session.import_outside import import_outside
from fde_engine.session.ownership import SHARED, own_part
from fde_engine.session.session import Session


class Transfer(NamedTuple):
    moved: list[str]
    unchanged: int
    conflicts: list[str]
    skipped: list[str]


def edits(session: Session, mirror: Mirror, among: Iterable[str] | None = None) -> dict[str, bytes | None]:
    """The user's part of each file that differs from its base. None is a deletion."""
    state, present = session.state, mirror.paths()
    # A mirror that was emptied deletes nothing, and a base from another journal means nothing here.
    mirror.base = {path: blob for path, blob in mirror.base.items() if present and state.has_held(path, blob)}
    paths = {*present, *mirror.base}
    found = {}
    for path in sorted(paths if among is None else paths.intersection(among)):
        if not mirror.owns(path):
            continue
        data = mirror.read(path)
        if data is None and (path in SHARED or path in state.sources):
            continue
        own = own_part(state, path, data)
        blob = None if own is None else blob_id(own)
        # With no base, a version that the journal knows is a stale copy, unless this mirror saw it deleted.
        unplaced = path not in mirror.base and (state.blob(path) or not mirror.is_recorded)
        if blob and (blob == state.blob(path) or (unplaced and state.has_held(path, blob))):
            mirror.base[path] = blob
        if blob != mirror.base.get(path) and not is_scaffold(mirror, path, own):
            found[path] = own
    return found


def is_scaffold(mirror: Mirror, path: str, own: bytes | None) -> bool:
    return path in mirror.scaffolds and own is not None and mirror.scaffolds[path] == _scaffold_hash(own)


def push(session: Session, mirror: Mirror) -> Transfer:
    """Record the mirror's edits as one event, merged with what the store gained meanwhile."""
    local = edits(session, mirror)
    originals = sorted(local.keys() & session.state.sources.keys())
    for path in originals:
        session.context.warn(f"{path} is an original, so your edit was not pushed. Use `add` for a new one.")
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
            continue  # Saved again meanwhile. With its old base, the next push merges that too.
        if data != local.get(path):
            _write(session, mirror, path, views.view(session, path))
        _settle(session, mirror, path)
    if mirror.exists():
        mirror.save()
    unchanged = len(set(mirror.paths()) - changed.keys() - set(originals))
    conflicts = [path for path, data in merged.items() if in_conflict(path, data)]
    return Transfer(sorted(changed), unchanged, conflicts, sorted(mirror.skipped + originals))


def pull(session: Session, mirror: Mirror, merging: bool) -> Transfer:
    """Bring the mirror up to date. An edited file is merged if `merging`, and otherwise left alone."""
    state = session.state
    # Deletions go first, since a file may have given way to a folder of its name.
    paths = sorted({*state.files, *DOCUMENT_PATHS}, key=lambda path: (state.blob(path) is not None, path))
    blobs = {path: blob for path in paths if (blob := state.blob(path))}
    session.journal.fetch(blob for path, blob in blobs.items() if blob != mirror.base.get(path))
    local = edits(session, mirror)
    moved, conflicts, skipped = [], [], []
    for path in paths:
        if not mirror.reaches(path):
            skipped += [path] if state.blob(path) else []
            continue
        data = mirror.read(path)
        files: dict[str, bytes | None] = {}
        if path in local and data is not None:
            if not merging or state.blob(path) == mirror.base.get(path):
                conflicts += [path] if in_conflict(path, data) else []
                continue
            files = merge(path, _base(session, mirror, path), local[path], session.content(path))
            if path in SHARED:
                files[path] = views.around(session, path, (files[path] or b"").decode(errors="replace"))
        elif (path in local and not merging) or (path in mirror.scaffolds and not state.blob(path)):
            continue
        elif path in SHARED or data is None or state.blob(path) != mirror.base.get(path):
            files = {path: views.view(session, path)}
        moved += [name for name, new in files.items() if _write(session, mirror, name, new)]
        conflicts += [name for name, new in files.items() if in_conflict(name, new)]
        _settle(session, mirror, path)
    _place_scaffold(session, mirror)
    mirror.save()
    return Transfer(sorted(moved), len(set(mirror.paths()) - set(moved)), conflicts, skipped)


def _base(session: Session, mirror: Mirror, path: str) -> bytes | None:
    """A file written with no base replaces the engine's own draft, as it would a scaffold."""
    current = session.state.revision(path)
    if path not in mirror.base and current and current.origin == "engine" and not current.replaces:
        return session.content(path)
    return session.blob(mirror.base.get(path))


def _settle(session: Session, mirror: Mirror, path: str) -> None:
    mirror.scaffolds.pop(path, None)
    mirror.base.pop(path, None)
    if blob := session.state.blob(path):
        mirror.base[path] = blob


def _write(session: Session, mirror: Mirror, path: str, data: bytes | None) -> bool:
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
    document = authored_in(session.state.phase)
    if not document or session.state.blob(document.path) or not mirror.reaches(document.path):
        return
    own = own_part(session.state, document.path, mirror.read(document.path))
    if own is None or is_scaffold(mirror, document.path, own):
        data = scaffolds.scaffold(session.context.templates, session.engagement, document.name).encode()
        if data != own:
            # The record goes first: a scaffold that it did not name would be taken for someone's work.
            mirror.write(document.path, None)
            mirror.scaffolds[document.path] = _scaffold_hash(data)
            mirror.save()
            mirror.write(document.path, data)


def _scaffold_hash(data: bytes) -> str:
    return digest(data.decode(errors="replace").split())
