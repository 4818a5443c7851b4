"""`context`: what an agent's session is told at its start, and what is saved for it at its end. Neither can fail."""

import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from pathlib import Path

from fde_engine.actions.park import NAMED_AT_MOST
from fde_engine.actions.resume import hand_over_text, open_with_bus
from fde_engine.engagement.facts import Parked
from fde_engine.errors import FdeError
from fde_engine.files import write_atomically
from fde_engine.fulcra.login import credentials_path
from fde_engine.git import origin
from fde_engine.git.repo import Repo
from fde_engine.hooks import background, fast_exit, folder_ties
from fde_engine.hooks.background import Tell, Told, describe_failure, side_by_side
from fde_engine.hooks.folder_ties import Ties
from fde_engine.hooks.repo_document import RepoDocument, cache_file
from fde_engine.progress import Activity, ProgressEvent
from fde_engine.remedies import Notice, do
from fde_engine.rules import gates
from fde_engine.session import mirror_sync
from fde_engine.session.checkpoint import write_checkpoint
from fde_engine.session.code import saved_code
from fde_engine.session.code.saved_code import uncommitted_code
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.settings import config_path

Job = Callable[[Context, Tell], None]

START_UP_SECONDS = 5  # The wait for the store does not include the start of the process that asks it.


def start_up_context(context: Context, seconds: float, refresh: bool) -> Told:
    """The hand-over brief of each engagement by its slug, and the repo's document by its path in the store."""
    return _within(context, seconds, partial(_tell_about_folder, refresh), START_UP_SECONDS)


def park_from_hook(context: Context, seconds: float) -> Told:
    return _within(context, seconds, _park_all)


def _within(context: Context, seconds: float, job: Job, start_up_seconds: float = 0) -> Told:
    if "FDE_TASK" in os.environ:  # A worker's prompt holds all that it needs, and the engine saves what it leaves.
        return Told({}, [])
    new_context = partial(Context, context.settings, _Unwatched(), context.folder, context.how, context.guard)
    return background.gather(partial(_in_new_context, new_context, job), seconds, start_up_seconds)


def _in_new_context(new_context: Callable[[], Context], job: Job, tell: Tell) -> None:
    job(new_context(), tell)


class _Unwatched:
    """The progress of a process that has no terminal."""

    def tell(self, event: ProgressEvent) -> None:
        pass

    def confirm(self, question: str) -> bool:
        return False

    def working(self, activity: Activity) -> AbstractContextManager[Callable[[bytes], None]]:
        return nullcontext(lambda output: None)


def _tell_about_folder(refresh: bool, context: Context, tell: Tell) -> None:
    """What this machine has is told first, and replaced as the store answers, since the store may be too late."""
    # The files are stamped before they are read, so that a change in between voids the note for the fast exit.
    watched = [config_path(), credentials_path(), *folder_ties.paths_to_watch(context.folder)]
    stamps = [fast_exit.stamp(path) for path in watched]
    ties = folder_ties.find(context.folder)
    for slug in ties.slugs:
        tied = Notice(f"This folder is tied to the FDE engagement {slug}.", do("resume", slug))
        tell(slug, context.wording.notice(tied))
    documents = [RepoDocument(context.store, name) for name in ties.repo_names]
    _tell_first_document(documents, tell)

    def update_document(tell: Tell) -> None:
        has_document = _fetch_document(documents, refresh, tell)
        if not has_document and not ties.slugs:
            _note_nothing_to_say(stamps, documents)

    briefs = [partial(_tell_hand_over_brief, context, ties, slug) for slug in ties.slugs]
    side_by_side(tell, [update_document, *briefs])


def _tell_first_document(documents: list[RepoDocument], tell: Tell) -> None:
    """A repo can have several names. Only the first that has a document is told, and any other is withdrawn."""
    first = next((document for document in documents if document.text), None)
    for document in documents:
        text = f"# About this repo, from {document.path}\n\n{document.text}"
        tell(document.path, text if document is first else "")


def _fetch_document(documents: list[RepoDocument], refresh: bool, tell: Tell) -> bool:
    """Bring the documents up to date in turn until one exists, and return whether one does."""
    for document in documents:
        if refresh or not document.is_fresh:
            document.fetch()
            _tell_first_document(documents, tell)
        if document.text:
            return True
    return False


def _note_nothing_to_say(stamps: list[str], documents: list[RepoDocument]) -> None:
    asked_at = min((document.fetched_at for document in documents), default=time.time())
    with suppress(OSError):  # Without the note, the next call is only slower.
        fast_exit.leave_note(stamps + [fast_exit.stamp(document.copy) for document in documents], asked_at)


def _tell_hand_over_brief(context: Context, ties: Ties, slug: str, tell: Tell) -> None:
    failure = _parking_failure_file(context, slug)
    unsaved = _text_of(failure)
    warning = f"\n\n## Not saved\n{unsaved}" if unsaved else ""
    if context.store.cache:
        cached = Session(context, slug, offline=True)
        if cached.journal.events:
            tell(slug, (hand_over_text(cached) + warning) if _is_tied(cached, ties) else "")
    try:
        session, bus = open_with_bus(context, slug)
    except FdeError as error:
        if _is_not_found(error):
            tell(slug, "")
        raise
    tell(slug, (hand_over_text(session, bus) + warning) if _is_tied(session, ties) else "")
    if unsaved and unsaved == _text_of(failure):  # Parking may have failed in the meantime.
        failure.unlink(missing_ok=True)


def _park_all(context: Context, tell: Tell) -> None:
    ties = folder_ties.find(context.folder)
    side_by_side(tell, [partial(_park, context, ties, slug) for slug in ties.slugs])


def _park(context: Context, ties: Ties, slug: str, tell: Tell) -> None:
    """Nobody reads a parking hook's output, so the next session is told if this fails, or if its process dies."""
    failure = _parking_failure_file(context, slug)

    def leave_word(message: str) -> None:
        with suppress(OSError):
            text = context.wording.notice(Notice(message, do("park", slug)))
            write_atomically(failure, text.encode(errors="replace"))

    leave_word("Parking began at the end of an earlier session, and has not finished.")
    try:
        with open_to_edit(context, slug, mirror="leave") as session:
            if _is_tied(session, ties) and not gates.is_complete(session.engagement):
                outcome = "parked" if _save_what_is_new(session) else "nothing new to save"
                tell(slug, f"{slug}: {outcome}")
    except (FdeError, OSError) as error:
        if _is_not_found(error):
            failure.unlink(missing_ok=True)
        else:
            leave_word(f"Parking failed at the end of an earlier session: {describe_failure(error)}")
        raise
    failure.unlink(missing_ok=True)


def _save_what_is_new(session: Session) -> bool:
    """Return whether anything was new. Nobody is watching, so unlike `park` this adopts no repo and changes none."""
    events_before, repo = len(session.journal.events), session.repo
    mirror_sync.push(session, session.mirror)
    if repo:
        _save_code(session, repo)
    has_saved = len(session.journal.events) > events_before
    if has_saved:
        write_checkpoint(session)
    return has_saved


def _save_code(session: Session, repo: Repo) -> None:
    """Save the repo's HEAD if it builds on all the saved code, and record which files are not committed."""
    saved = [head.commit for head in session.state.heads]
    commit = None if repo.lacks_work_branch else repo.head()
    is_newer = commit and commit not in saved and all(repo.contains(commit, earlier) for earlier in saved)
    if is_newer and not saved and origin.address(repo):
        is_newer = False  # The history of a client's repo is first saved by a command that can say so.
    if is_newer:
        saved_code.save_head(session, repo)
    notes = session.state.parked.fact if session.state.parked else Parked()
    uncommitted = set(uncommitted_code(session, repo)[:NAMED_AT_MOST])
    if not is_newer:
        # Files that another machine left uncommitted stay named until newer code is saved.
        uncommitted.update(notes.uncommitted)
    if uncommitted != set(notes.uncommitted):
        session.record(notes.model_copy(update={"uncommitted": tuple(sorted(uncommitted))}))


def _is_tied(session: Session, ties: Ties) -> bool:
    """Whether the folder belongs to this very engagement, since another store may hold one with the same slug."""
    if session.slug not in ties.mirrors:
        return session.memory.key in ties.memories
    synced = session.mirror.base
    return not synced or any(session.state.has_held(path, blob) for path, blob in synced.items())


def _is_not_found(error: Exception) -> bool:
    return isinstance(error, FdeError) and error.code == "not-found"


def _text_of(file: Path) -> str:
    with suppress(OSError):
        return file.read_text("utf-8")
    return ""


def _parking_failure_file(context: Context, slug: str) -> Path:
    return cache_file("unsaved", context.store.identity, slug)
