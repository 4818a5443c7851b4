"""`doctor`: check git, the workers, the login, the store and each journal, and mend what can be mended."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from fde_engine.engagement.events import LossAccepted, blobs_of
from fde_engine.engagement.hashing import blob_id
from fde_engine.errors import Damaged, FdeError
from fde_engine.journal.journal import Journal
from fde_engine.operations import hiring, listing, opening, publishing, reconciling
from fde_engine.operations.context import Context
from fde_engine.operations.session import Session
from fde_engine.stores import layout
from fde_engine.workspace.git import git

OLDEST_GIT = (2, 31)


class Finding(NamedTuple):
    subject: str
    status: Literal["ok", "mended", "absent", "problem"]
    message: str


def examine(context: Context, slug: str, accept_loss: bool) -> Iterator[Finding]:
    if accept_loss:
        context.require_person("accept a loss")
    yield _git(context)
    for name, is_ready, message in () if slug else hiring.candidates(context):
        status = "ok" if is_ready else "problem" if name == hiring.usual_worker(context) else "absent"
        yield Finding._make((f"worker {name}", status, message))
    try:
        _, slugs = listing.survey(context.store)
        probe = f"{layout.INDEX}/doctor.probe"
        context.store.write(probe, b"Safe to delete.\n")
        context.store.delete(probe)
    except FdeError as error:
        yield _problem("login" if error.code == "signed-out" else "store", error)
        return
    yield Finding("login", "ok", "Fulcra accepts it." if context.store.name == "fulcra" else "A folder needs none.")
    yield Finding(
        "store",
        "ok",
        f"{context.store.name} can be read and written. {context.left_behind(lambda s: s not in slugs)}".strip(),
    )
    for name in [slug] if slug else slugs:
        try:
            with context.store.lock(name if layout.is_slug(name) else "invalid"):
                yield from _engagement(context, name, accept_loss, named=bool(slug))
        except FdeError as error:
            yield _problem(name, error)


def _git(context: Context) -> Finding:
    try:
        version = git(context.folder, "--version")
    except FdeError as error:
        return _problem("git", error)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        return Finding("git", "problem", f"{version} is too old. Install {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or later.")
    return Finding("git", "ok", version)


def _engagement(context: Context, slug: str, accept_loss: bool, named: bool) -> Iterator[Finding]:
    session = Session(context, slug)
    if not opening.exists(session):
        if named:
            raise opening.not_found(context, slug, "leave the slug out")
        return
    session.look_everywhere()
    restored, lost_blobs = _restore(session)
    if restored:
        yield Finding(slug, "mended", f"Put back {len(restored)} journal file(s) from other copies.")
    lost_files = [path for path, blob in session.state.blobs().items() if blob in lost_blobs]
    problems = [*session.faults.values(), *(f"The content of {path} is missing or corrupt." for path in lost_files)]
    lost_bundles = [head.bundle for head in session.state.saved if head.bundle and head.bundle in lost_blobs]
    if lost_bundles:
        problems.append("A bundle of the code is missing or corrupt. Once that is accepted, `park` saves it all again.")
    # An event that is whole but too new is no loss: a newer engine reads it.
    if problems and not (accept_loss and not any("newer" in fault for fault in session.faults.values())):
        advice = f"Run doctor on a machine that has read it, or go on with `fde-engine doctor {slug} --accept-loss`."
        for problem in problems:
            yield Finding(slug, "problem", problem if "newer" in problem else f"{problem} {advice}")
        return
    if problems:
        lost = LossAccepted(events=(*session.faults, *lost_files, *lost_bundles))
        session.record(lost, *(session.revision(path, None) for path in lost_files))
        yield Finding(slug, "mended", f"Went on without {', '.join(lost.events)}.")
    reconciling.reconcile(session)
    if rewritten := publishing.publish(session):
        yield Finding(slug, "mended", f"Rewrote {', '.join(rewritten)}.")
    gone = f" {len(lost_blobs)} old version(s) or output(s) are gone, and not needed to go on." if lost_blobs else ""
    yield Finding(slug, "ok", f"{len(session.journal.events)} events, in {session.state.phase}.{gone}")


def _restore(session: Session) -> tuple[list[str], set[str]]:
    """Compare the store with every other copy that there is: the cache, the packs and the views."""
    journal, store = session.journal, session.store
    session.look_at(filter(layout.is_safe, session.state.blobs()))
    listed = {f"{journal.root}/events/{file}": version for file, version in journal.listing().files.items()}
    listed |= {
        journal.blob_path(file): version for file, version in store.listing(f"{journal.root}/blobs").files.items()
    }

    def event_is_whole(name: str) -> bool:
        return store.read(path := journal.event_path(name), listed.get(path, "")) == journal.raw[name]

    def blob_is_whole(blob: str) -> bool:
        data = store.read(path := journal.blob_path(blob), listed.get(path, ""))
        return data is not None and blob_id(data) == blob

    names = sorted(journal.raw)
    blobs = sorted({blob for entry in session.state.entries for blob in blobs_of(entry.fact)})
    copies: dict[str, bytes | None] = {
        journal.event_path(name): journal.raw[name]
        for name, whole in zip(names, store.each(event_is_whole, names), strict=True)
        if not whole
    }
    damaged = [blob for blob, whole in zip(blobs, store.each(blob_is_whole, blobs), strict=True) if not whole]
    copies |= {journal.blob_path(blob): _other_copy(journal, blob) for blob in damaged}
    restored = {path: data for path, data in copies.items() if data is not None}
    store.each(lambda path: store.write(path, restored[path]), restored)
    return list(restored), {blob for blob in damaged if journal.blob_path(blob) not in restored}


def _other_copy(journal: Journal, blob: str) -> bytes | None:
    try:
        return journal.blob(blob)
    except Damaged:
        return None


def _problem(subject: str, error: FdeError) -> Finding:
    return Finding(subject, "problem", f"{error.message} {error.hint}")
