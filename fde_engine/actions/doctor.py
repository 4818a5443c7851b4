"""`doctor`: check git, the workers, the login, the store and each journal, and mend what can be mended."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from fde_engine.actions.list_engagements import survey
from fde_engine.engagement.facts import LossAccepted
from fde_engine.errors import Damaged, FdeError
from fde_engine.git.command import git
from fde_engine.hashing import blob_id
from fde_engine.remedies import Action, Notice, Remedy, do
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.session import views
from fde_engine.session.context import Context
from fde_engine.session.import_outside import import_outside
from fde_engine.session.open import exists, not_found
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.store.journal.journal import Journal
from fde_engine.workers.choose import candidates, usual_worker

OLDEST_GIT = (2, 31)


class Finding(NamedTuple):
    subject: str
    status: Literal["ok", "mended", "absent", "problem"]
    message: str


def examine(context: Context, slug: str, accept_loss: bool) -> Iterator[Finding]:
    if accept_loss:
        context.require_person("accept a loss")
    yield _git(context)
    for name, is_ready, message in () if slug else candidates(context.settings):
        status = "ok" if is_ready else "problem" if name == usual_worker(context.settings) else "absent"
        yield Finding._make((f"worker {name}", status, message))
    try:
        _, slugs = survey(context.store)
        probe = f"{layout.INDEX}/doctor.probe"
        context.store.write(probe, b"Safe to delete.\n")
        context.store.delete(probe)
    except FdeError as error:
        yield _problem("login" if error.code == "signed-out" else "store", error)
        return
    yield Finding("login", "ok", "Fulcra accepts it." if context.store.name == "fulcra" else "A folder needs none.")
    message = f"{context.store.name} can be read and written."
    if elsewhere := context.left_behind(lambda name: name not in slugs):
        message += f" {context.wording.notice(elsewhere)}"
    yield Finding("store", "ok", message)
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
    if not exists(session):
        if named:
            raise not_found(context, slug)
        return
    session.look_everywhere()
    restored, lost_blobs = _restore(session)
    if restored:
        yield Finding(slug, "mended", f"Put back {len(restored)} journal file(s) from other copies.")
    lost_files = [path for path, blob in session.state.blobs().items() if blob in lost_blobs]
    problems = [fault.message for fault in session.faults.values()]
    problems += [f"The content of {path} is missing or corrupt." for path in lost_files]
    lost_bundles = [head.bundle for head in session.state.saved if head.bundle and head.bundle in lost_blobs]
    if lost_bundles:
        problems.append("A bundle of the code is missing or corrupt. Once that is accepted, `park` saves it all again.")
    if session.engagement.local.needs_upgrade:  # What a later release wrote is no loss, and must not be given up.
        for fault in session.engagement.local.faults:
            yield Finding(slug, "problem", context.wording.notice(Notice(fault, do("upgrade"))))
        return
    if problems and not accept_loss:
        remedy = Remedy("Run doctor on a machine that has read it.", Action("accept-loss", slug))
        for problem in problems:
            yield Finding(slug, "problem", context.wording.notice(Notice(problem, remedy)))
        return
    if problems:
        lost = LossAccepted(events=(*session.faults, *lost_files, *lost_bundles))
        session.record(lost, *(session.revision(path, None) for path in lost_files))
        yield Finding(slug, "mended", f"Went on without {', '.join(lost.events)}.")
    import_outside(session)
    if rewritten := views.publish(session):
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
    blobs = sorted({blob for event in journal.events.values() for blob in event.all_blobs})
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
    return Finding(subject, "problem", COMMAND_LINE.error(error))
