"""`park`: leaving an engagement so that anyone can take it up."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fde_engine.engagement.facts import Parked
from fde_engine.errors import FdeError, required
from fde_engine.git.repo import Repo
from fde_engine.remedies import Action, Remedy, do
from fde_engine.session import copies, mirror_sync
from fde_engine.session.checkpoint import write_checkpoint
from fde_engine.session.code import client_history, saved_code, user_repo
from fde_engine.session.code.saved_code import uncommitted_code
from fde_engine.session.code.submodules_and_lfs import warn_of_what_is_not_saved
from fde_engine.session.code.work_branch import warn_if_checked_out_elsewhere
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session

NAMED_AT_MOST = 50


class HandOver(NamedTuple):
    parked: Parked
    pushed: list[str]
    commit: str | None


def park_engagement(
    context: Context, slug: str, actions: Sequence[str], questions: Sequence[str], named_repo: Path | None, remote: str
) -> HandOver:
    """The notes are recorded first, so that trouble with the mirror or the code does not lose them."""
    given = Parked(
        next_actions=tuple(required(action, "A next action") for action in actions),
        open_questions=tuple(required(question, "An open question") for question in questions),
    )
    if named_repo and not named_repo.is_dir():
        raise FdeError("no-repo", f"{named_repo} does not exist, so nothing was saved.", "Correct --repo.")
    with open_to_edit(context, slug) as session:
        # Before there is code to write, the repo that the user stands in may be any at all.
        has_code = named_repo or remote or session.engagement.reached(session.engagement.first_code_phase)
        repo = user_repo.find_repo(session, named_repo) if has_code else session.repo
        uncommitted = uncommitted_code(session, repo) if repo else []
        notes = _record_notes(session, given, uncommitted)
        pushed = mirror_sync.push(session, session.mirror).moved
        if remote:
            client_history.name_remote(session, repo, remote)
        commit = _save_code(session, repo) if repo else None
        if repo and commit:
            warn_of_what_is_not_saved(session, repo, commit)
        if uncommitted and not session.engagement.tree:
            message = f"No code was saved, because none is committed: {', '.join(notes.uncommitted)}."
            raise FdeError("nothing-saved", message, "Commit it, then park again. Your notes are recorded.")
        if not (actions or questions or pushed or commit):
            remedy = Remedy("", Action("leave-notes"), Action("name-repo"))
            message = "Nothing was saved: no notes, no edits and no code on this machine."
            raise FdeError("nothing-saved", message, remedy)
        if has_code and not commit:
            context.warn("This machine has no commits to save.", do("name-repo"))
        write_checkpoint(session)
        session.store.once_saved(lambda: copies.note_parked_here(session))
        return HandOver(notes, pushed, commit)


def _record_notes(session: Session, given: Parked, uncommitted: list[str]) -> Parked:
    """Record the notes with the names of the uncommitted files, and return what this park has to say."""
    names = uncommitted[:NAMED_AT_MOST]
    if len(uncommitted) > NAMED_AT_MOST:
        names.append(f"and {len(uncommitted) - NAMED_AT_MOST} more")
    has_words = bool(given.next_actions or given.open_questions)
    earlier = session.state.parked.fact if session.state.parked else Parked()
    # A park with no words of its own, as from a script, keeps those that were left before.
    words = given if has_words else earlier
    notes = words.model_copy(update={"uncommitted": tuple(names)})
    if has_words or notes != earlier:
        session.record(notes)
    return notes


def _save_code(session: Session, repo: Repo) -> str | None:
    """Save the repo's head, if it has one, and return its commit."""
    if session.state.branch:
        warn_if_checked_out_elsewhere(session, repo, "is saved")
    elif elsewhere := repo.elsewhere():
        session.context.warn(f"Only the current branch is saved, not {', '.join(elsewhere[:10])}.")
    try:
        return saved_code.save_head(session, repo, with_origin=True) if repo.head() else None
    except FdeError as error:
        error.remedy = error.remedy.plus("Your notes and documents are saved, but not the code.")
        raise
