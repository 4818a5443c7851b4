"""`context`: what an agent's session is told at its start, and what is saved for it at its end. Neither can fail."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from fde_engine.actions.park import NAMED_AT_MOST
from fde_engine.actions.resume import hand_over_text, open_with_bus
from fde_engine.engagement.facts import Parked
from fde_engine.errors import FdeError
from fde_engine.files import write_atomically
from fde_engine.fulcra.login import credentials_path
from fde_engine.hooks import background, fast_exit, folder_ties
from fde_engine.hooks.background import Tell, Told, described, side_by_side
from fde_engine.hooks.repo_document import RepoDocument, cache_file
from fde_engine.rules import gates
from fde_engine.session import mirror_sync, saved_code
from fde_engine.session.checkpoint import write_checkpoint
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.saved_code import uncommitted_code
from fde_engine.session.session import Session
from fde_engine.settings import FOLDERS


def start_up_context(context: Context, seconds: float, refresh: bool) -> Told:
    """The texts go by slug, or by the path of the repo's document."""
    return _within(seconds, partial(_orient, context, refresh))


def park_from_hook(context: Context, seconds: float) -> Told:
    def work(tell: Tell) -> None:
        found = folder_ties.find(context.folder)
        side_by_side(tell, [partial(_park, context, found, slug) for slug in found.slugs])

    return _within(seconds, work)


def _within(seconds: float, work: Callable[[Tell], None]) -> Told:
    if "FDE_TASK" in os.environ:  # A worker's prompt holds all that it needs, and the engine saves what it leaves.
        return Told({}, [])
    return background.gather(work, seconds)


def _orient(context: Context, refresh: bool, tell: Tell) -> None:
    """What is at hand is told first, and replaced as the store answers."""
    settings = [FOLDERS.user_config_path / "config.toml", credentials_path()]
    stamps = [fast_exit.stamp(path) for path in (*settings, *folder_ties.evidence(context.folder))]
    found = folder_ties.find(context.folder)
    for slug in found.slugs:
        tell(slug, f"This folder is tied to the FDE engagement {slug}. For its brief, run `fde-engine resume {slug}`.")
    documents = [RepoDocument(context.store, name) for name in found.repo_names]

    def tell_document() -> None:
        first = next((document for document in documents if document.text), None)
        for document in documents:
            tell(document.path, f"# About this repo, from {document.path}\n\n{document.text}" * (document is first))

    def fetch_document(_: Tell) -> None:
        for document in documents:
            if refresh or not document.is_fresh:
                document.fetch()
                tell_document()
            if document.text:
                return
        if not found.slugs:
            since = min((document.fetched for document in documents), default=time.time())
            with suppress(OSError):
                fast_exit.leave_note(stamps + [fast_exit.stamp(document.copy) for document in documents], since)

    tell_document()
    side_by_side(tell, [fetch_document, *(partial(_brief, context, found, slug) for slug in found.slugs)])


def _brief(context: Context, found: folder_ties.Ties, slug: str, tell: Tell) -> None:
    trouble = _trouble(context, slug)
    warning = f"\n\n## Not saved\n{trouble.read_text('utf-8')}" if trouble.exists() else ""
    if context.store.cache and (copy := Session(context, slug, offline=True)).journal.events:
        tell(slug, hand_over_text(copy) + warning if _is_tied(copy, found) else "")
    try:
        session, bus = open_with_bus(context, slug)
    except FdeError as error:
        if error.code == "not-found":
            tell(slug, "")
        raise
    tell(slug, hand_over_text(session, bus) + warning if _is_tied(session, found) else "")
    trouble.unlink(missing_ok=True)


def _park(context: Context, found: folder_ties.Ties, slug: str, tell: Tell) -> None:
    trouble = _trouble(context, slug)
    try:
        with open_to_edit(context, slug, mirror="leave") as session:
            if _is_tied(session, found) and not gates.is_complete(session.engagement):
                tell(slug, f"{slug}: {'parked' if _save(session) else 'nothing new to save'}")
    except (FdeError, OSError) as error:
        # Nobody reads a parking hook's output, so the next session is told.
        text = f"Parking failed at the end of an earlier session: {described(error)} Run `fde-engine park {slug}`."
        if getattr(error, "code", "") != "not-found":
            write_atomically(trouble, text.encode(errors="replace"))
        raise
    trouble.unlink(missing_ok=True)


def _save(session: Session) -> bool:
    """Like `park`, but nobody is watching: it adopts no repo, changes none, and records only what is new."""
    before, repo = len(session.journal.events), session.repo
    mirror_sync.push(session, session.mirror)
    if repo:
        heads, commit = [head.commit for head in session.state.heads], repo.head()
        advanced = commit and commit not in heads and all(repo.contains(commit, head) for head in heads)
        if advanced:
            saved_code.save_head(session, repo)
        notes = session.state.parked.fact if session.state.parked else Parked()
        # Files that another machine left uncommitted stay named until newer code is saved.
        left = {*uncommitted_code(session, repo)[:NAMED_AT_MOST], *(() if advanced else notes.uncommitted)}
        if left != set(notes.uncommitted):
            session.record(notes.model_copy(update={"uncommitted": tuple(sorted(left))}))
    if saved := len(session.journal.events) > before:
        write_checkpoint(session)
    return saved


def _is_tied(session: Session, found: folder_ties.Ties) -> bool:
    """The slug alone could be that of a namesake in another store."""
    base = session.mirror.base
    if session.slug in found.mirrors and base:
        return any(session.state.has_held(path, blob) for path, blob in base.items())
    return session.slug in found.mirrors or session.memory.key in found.memories


def _trouble(context: Context, slug: str) -> Path:
    return cache_file("unsaved", context.store.identity, slug)
