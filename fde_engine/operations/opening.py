"""The two ways to open an engagement: to read it, and to change it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from fde_engine.engagement import concerns
from fde_engine.engagement.documents import STATE_FILE
from fde_engine.errors import FdeError, Unreachable, did_you_mean
from fde_engine.operations import mirroring, publishing, reconciling
from fde_engine.operations.context import Context
from fde_engine.operations.session import Session
from fde_engine.stores import layout


def exists(session: Session) -> bool:
    return bool(session.journal.events or session.journal.faults) or session.views[STATE_FILE] is not None


def read(context: Context, slug: str) -> Session:
    """It takes no lock and writes no view, unless something has happened beside the journal."""
    try:
        session = _existing(context, slug)
    except Unreachable as error:
        session = Session(context, slug, offline=True)
        if not session.journal.events:
            raise
        context.progress.say(f"{error.message} {concerns.OFFLINE}")
        return session
    if not session.faults and (not session.state.history or reconciling.is_due(session)):
        with context.store.lock(slug):
            session = _existing(context, slug)
            reconciling.reconcile(session)
    if not session.engagement.local.faults and (card := publishing.card(session).encode()) != session.card:
        with suppress(Unreachable):  # A store that is read-only can still be read.
            context.store.write(layout.card(slug), card)
    return session


@contextmanager
def edit(
    context: Context, slug: str, push: bool = False, mirror: Literal["make", "update", "leave"] = "update"
) -> Iterator[Session]:
    """Read, decide and append under the store's lock, then bring the views and the mirror up to date."""
    layout.check_slug(slug)
    with context.store.lock(slug):
        session = _existing(context, slug)
        if faults := session.engagement.local.faults:
            hint = f"Run `fde-engine doctor {slug}`. Nothing can be decided until the journal reads whole."
            raise FdeError("incomplete", f"The state of '{slug}' is incomplete. {' '.join(faults)}", hint)
        reconciling.reconcile(session)
        try:
            if push:
                for path in mirroring.push(session, session.mirror).conflicts:
                    context.progress.say(f"Your edit of {path} overlaps another. Both are kept in the mirror.")
            yield session
        except Unreachable:
            raise
        except FdeError:
            finish(session, "leave" if mirror == "leave" else "update")  # The push before a refusal stands.
            raise
        finish(session, mirror)


def finish(session: Session, mirror: Literal["make", "update", "leave"]) -> None:
    try:
        session.store.each(lambda write: write(), [lambda: publishing.publish(session), *session.afterwards])
        if session.context.has_mirror and (mirror == "make" or (mirror == "update" and session.mirror.exists())):
            mirroring.pull(session, session.mirror, merging=False)
    except (FdeError, OSError) as error:
        # The journal has the event, so the operation happened. Failing now would invite a repeat.
        session.context.progress.say(f"The journal is up to date, but not every file made from it is. {error}")


def _existing(context: Context, slug: str) -> Session:
    session = Session(context, slug)
    if not exists(session):
        raise not_found(context, slug, f"start it with `fde-engine init {slug}`")
    return session


def not_found(context: Context, slug: str, how_to_start: str) -> FdeError:
    guess = did_you_mean(slug, set(context.store.listing(layout.ENGAGEMENTS).folders) - {slug})
    hint = context.left_behind(slug.__eq__) or f"{guess}See what is there with `fde-engine list`, or {how_to_start}."
    return FdeError("not-found", f"no engagement '{slug}' in {context.store.name}.", hint)
