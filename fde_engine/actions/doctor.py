"""`doctor`: check git, the workers, the login, the store and each journal, and mend what can be mended."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from fde_engine.actions.list_engagements import list_store
from fde_engine.engagement.facts import LossAccepted
from fde_engine.errors import FdeError
from fde_engine.git.command import git
from fde_engine.machine.sandbox.probe import require_sandbox
from fde_engine.remedies import Action, Notice, Remedy, do
from fde_engine.session import views
from fde_engine.session.context import Context
from fde_engine.session.open import connect, exists, not_found
from fde_engine.session.outside.import_outside import import_outside
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.store.journal.repair import repair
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
    if not slug:
        yield _sandbox(context)
        yield from _workers(context)
    try:
        _, slugs = list_store(context.store)
        probe = f"{layout.INDEX}/doctor.probe"
        context.store.write(probe, b"Safe to delete.\n")
        context.store.delete(probe)
    except FdeError as error:
        yield _problem(context, "login" if error.code == "signed-out" else "store", error)
        return
    context.warn_of_readers()
    yield Finding("login", "ok", _login(context))
    message = f"{context.store.name} can be read and written."
    if elsewhere := context.left_behind(lambda name: name not in slugs):
        message += f" {context.wording.notice(elsewhere)}"
    yield Finding("store", "ok", message)
    if context.store.name.startswith("s3://"):
        yield _conditional_writes(context)
    wanted = [slug] if slug else slugs
    for name in wanted:
        try:
            layout.check_slug(name)
            with context.store.lock(name):
                session = connect(context, name)
                if exists(session):
                    yield from _engagement(session, accept_loss)
                elif slug:
                    raise not_found(context, slug)
        except FdeError as error:
            yield _problem(context, name, error)


def _login(context: Context) -> str:
    if context.store.client:
        return "Fulcra accepts it."
    return "A folder needs none." if context.store.root else "The store accepts it."


def _conditional_writes(context: Context) -> Finding:
    from fde_engine.store.s3.store import S3Store

    subject, store = "conditional writes", context.store.unguarded
    assert isinstance(store, S3Store)
    try:
        if store.probe_conditions():
            return Finding(subject, "ok", "The server honours them, so moves are final and claims exclusive.")
    except FdeError as error:
        return _problem(context, subject, error)
    message = "The server lacks them, so two machines can make moves that disagree, or take the same task."
    return Finding(subject, "absent", message)


def _workers(context: Context) -> Iterator[Finding]:
    """A worker that is not ready is a problem only if it is the one that `run` would use."""
    for name, is_ready, message in candidates(context.settings):
        if is_ready:
            yield Finding(f"worker {name}", "ok", message)
        elif name == usual_worker(context.settings):
            yield Finding(f"worker {name}", "problem", message)
        else:
            yield Finding(f"worker {name}", "absent", message)


def _git(context: Context) -> Finding:
    try:
        version = git(context.folder, "--version")
    except FdeError as error:
        return _problem(context, "git", error)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        return Finding("git", "problem", f"{version} is too old. Install {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or later.")
    return Finding("git", "ok", version)


def _sandbox(context: Context) -> Finding:
    try:
        require_sandbox()
    except FdeError as error:
        return Finding("sandbox", "problem" if context.settings.sandbox else "absent", context.wording.error(error))
    return Finding("sandbox", "ok", "A command ran in it.")


def _engagement(session: Session, accept_loss: bool) -> Iterator[Finding]:
    slug, wording = session.slug, session.context.wording
    session.look_everywhere()
    session.look_at(filter(layout.is_safe, session.state.blobs()))  # A view may be the last copy of a blob.
    restored, lost_blobs = repair(session.journal)
    if restored:
        yield Finding(slug, "mended", f"Put back {restored} journal file(s) from other copies.")
    if session.engagement.local.needs_upgrade:  # What a later release wrote is no loss, and must not be given up.
        for fault in session.engagement.local.faults:
            yield Finding(slug, "problem", wording.notice(Notice(fault, do("upgrade"))))
        return

    losses = _losses(session, lost_blobs)
    if losses and not accept_loss:
        remedy = Remedy("Try again on a machine that has read it.", Action("accept-loss", slug))
        for message in dict.fromkeys(losses.values()):
            yield Finding(slug, "problem", wording.notice(Notice(message, remedy)))
        return
    if losses:
        deletions = [session.revision(path, None) for path in session.state.blobs() if path in losses]
        session.record(LossAccepted(events=tuple(losses)), *deletions)
        yield Finding(slug, "mended", f"Went on without {', '.join(losses)}.")

    import_outside(session)
    if rewritten := views.publish(session):
        yield Finding(slug, "mended", f"Rewrote {', '.join(rewritten)}.")
    summary = f"{len(session.journal.events)} events, in {session.state.phase}."
    if lost_blobs:
        summary += f" {len(lost_blobs)} old version(s) or output(s) are gone, and not needed to go on."
    yield Finding(slug, "ok", summary)


def _losses(session: Session, lost_blobs: set[str]) -> dict[str, str]:
    """A message for each event, file and bundle that the engagement needs and that no copy survives of."""
    losses = {name: fault.message for name, fault in session.faults.items()}
    for path, blob in session.state.blobs().items():
        if blob in lost_blobs:
            losses[path] = f"The content of {path} is missing or corrupt."
    for head in session.state.saved:
        if head.bundle and head.bundle in lost_blobs:
            park = session.context.wording.reference(Action("park"))
            losses[head.bundle] = (
                f"A bundle of the code is missing or corrupt. Once that is accepted, {park} saves it all again."
            )
    return losses


def _problem(context: Context, subject: str, error: FdeError) -> Finding:
    return Finding(subject, "problem", context.wording.error(error))
