"""The ways to open an engagement: to read it, to change it, and to fetch its files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Literal

from fde_engine.documents.catalog import STATE_FILE
from fde_engine.errors import FdeError, ReadOnly, Unreachable, did_you_mean
from fde_engine.remedies import Action, Remedy
from fde_engine.rules import gates
from fde_engine.rules.warnings import OFFLINE
from fde_engine.session import copies, mirror_sync, views
from fde_engine.session.context import Context
from fde_engine.session.outside.import_outside import has_outside_changes, import_outside
from fde_engine.session.removal import local_copies
from fde_engine.session.session import Session
from fde_engine.store import layout


def exists(session: Session) -> bool:
    return bool(session.journal.events or session.journal.faults) or session.views[STATE_FILE] is not None


def connect(context: Context, slug: str) -> Session:
    """Read the store, finish a redaction that was cut short, and drop from this machine what has been removed."""
    session = Session(context, slug)
    if session.journal.is_being_deleted:
        raise FdeError(
            "deleting", f"'{slug}' is being deleted.", "If that was cut short, repeat `delete` to finish it."
        )
    if session.journal.has_unfinished_redaction and not session.faults:
        from fde_engine.session.removal.finish_redaction import finish_redaction

        with suppress(ReadOnly):
            finish_redaction(session, session.journal.erasers)
            context.store.drop_old_versions()
            session = Session(context, slug)
    local_copies.keep_in_step(session)
    return session


def open_to_read(context: Context, slug: str) -> Session:
    """Open an engagement without a lock, unless something that happened beside the journal has to be imported."""
    try:
        session = existing(context, slug)
    except Unreachable as error:
        session = Session(context, slug, offline=True)
        if not session.journal.events:
            raise
        context.warn(f"{error.message} {OFFLINE}")
        return session
    if not session.faults and (not session.state.history or has_outside_changes(session)):
        try:
            with context.store.lock(slug):
                session = existing(context, slug)
                import_outside(session)
                if session.state.conflicts():  # A conflict can be resolved in the store only once it is shown there.
                    finish(session, "leave")
        except ReadOnly:
            return _import_unsaved(existing(context, slug))
    if not session.engagement.local.faults:
        _update_card(session)
    return session


def _import_unsaved(session: Session) -> Session:
    """Show what a writer would see. The next command that can write imports the same for good."""
    session.journal.is_saved = False
    import_outside(session)
    return session


def _update_card(session: Session) -> None:
    card = views.card(session).as_file()
    if card != session.card:
        with suppress(Unreachable):  # A store that is read-only can still be read.
            session.store.write(layout.card(session.slug), card)


@contextmanager
def open_to_edit(
    context: Context, slug: str, push: bool = False, mirror: Literal["make", "update", "leave"] = "update"
) -> Iterator[Session]:
    """Read, decide and append under the store's lock, then bring the views and the mirror up to date."""
    layout.check_slug(slug)
    with context.store.lock(slug):
        session = _complete(context, slug)
        _require_open_link(session)
        import_outside(session)
        try:
            if push:
                for path in mirror_sync.push(session, session.mirror).conflicts:
                    context.warn(f"Your edit of {path} overlaps another. Both are kept in the mirror.")
            yield session
        except Unreachable:
            raise
        except FdeError:
            finish(session, "leave" if mirror == "leave" else "update")  # The push before a refusal stands.
            raise
        finish(session, mirror)


@contextmanager
def open_to_fetch(context: Context, slug: str) -> Iterator[Session]:
    """For taking files out of the store, which must also work where it is read-only."""
    with ExitStack() as stack:
        try:
            with ExitStack() as editing:
                session = editing.enter_context(open_to_edit(context, slug, mirror="leave"))
                context.store.save_now()  # A store that batches refuses only now.
                stack.enter_context(editing.pop_all())
        except ReadOnly:
            session = _import_unsaved(_complete(context, slug))
        yield session
    with suppress(ReadOnly):
        context.store.save_now()


def finish(session: Session, mirror: Literal["make", "update", "leave"]) -> None:
    """Bring the views and the mirror up to date with the journal."""
    with _after_the_event(session):
        session.store.each(lambda write: write(), [lambda: views.publish(session), *session.afterwards])
        if mirror == "leave" or not session.context.has_mirror:
            return
        if mirror == "make" or session.mirror.exists() or session.slug in session.context.mirrors_due:
            _update_mirror_once_saved(session)


def _update_mirror_once_saved(session: Session) -> None:
    """A mirror never shows what the store may yet refuse. Of the sessions in one batch, only the last updates it."""
    due = session.context.mirrors_due

    def update() -> None:
        if due.get(session.slug) is update:
            del due[session.slug]
            with _after_the_event(session):
                mirror_sync.pull(session, session.mirror, merging=False)

    due[session.slug] = update
    session.store.once_saved(update)


@contextmanager
def _after_the_event(session: Session) -> Iterator[None]:
    try:
        yield
    except (FdeError, OSError) as error:
        # The journal has the event, so the operation happened. Failing now would invite a repeat.
        session.context.warn(f"The journal is up to date, but not every file made from it is. {error}")


def existing(context: Context, slug: str) -> Session:
    session = connect(context, slug)
    if not exists(session):
        raise not_found(context, slug, Action("init", slug))
    copies.warn_if_left_behind(session)
    session.store.if_overtaken(slug, partial(_join_other_writers, context, slug))
    return session


def _complete(context: Context, slug: str) -> Session:
    session = existing(context, slug)
    if faults := session.engagement.local.faults:
        remedy = gates.repair_remedy(session.engagement)
        raise FdeError("incomplete", f"The state of '{slug}' is incomplete. {' '.join(faults)}", remedy)
    return session


def _require_open_link(session: Session) -> None:
    """The server checked the link before it had the lock, and a revocation may have come in between."""
    if session.context.link in session.state.revoked_links:
        raise FdeError("link-revoked", "The link has been revoked.", "Nothing was recorded.")


def _join_other_writers(context: Context, slug: str, changed: set[str]) -> None:
    """The views that are about to be saved must show what others have recorded meanwhile, too."""
    if not any(path.startswith(f"{layout.JOURNALS}/{slug}/") for path in changed):
        return
    session = Session(context, slug)
    if not session.engagement.local.faults:
        theirs = (path.removeprefix(f"{session.root}/") for path in changed if path.startswith(f"{session.root}/"))
        session.look_at(filter(layout.is_safe, theirs))
        import_outside(session)
        views.publish(session)


def not_found(context: Context, slug: str, *ways_on: Action) -> FdeError:
    guess = did_you_mean(slug, set(context.store.listing(layout.ENGAGEMENTS).folders) - {slug})
    remedy = Remedy(guess.strip(), Action("list"), *ways_on)
    if elsewhere := context.left_behind(lambda name: name == slug):
        remedy = Remedy(elsewhere.message, *elsewhere.remedy.actions)
    return FdeError("not-found", f"no engagement '{slug}' in {context.store.name}.", remedy)
