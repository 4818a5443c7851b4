"""`park`: leaving an engagement so that anyone can take it up."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fde_engine.engagement.facts import Parked, RemoteNamed
from fde_engine.errors import FdeError, required
from fde_engine.git import bundles
from fde_engine.git.repo import Repo
from fde_engine.remedies import Action, Remedy, do
from fde_engine.session import mirror_sync, saved_code
from fde_engine.session.checkpoint import write_checkpoint
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.saved_code import uncommitted_code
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
    notes = Parked(
        next_actions=tuple(required(action, "A next action") for action in actions),
        open_questions=tuple(required(question, "An open question") for question in questions),
    )
    if named_repo and not named_repo.is_dir():
        raise FdeError("no-repo", f"{named_repo} does not exist, so nothing was saved.", "Correct --repo.")
    with open_to_edit(context, slug) as session:
        # Before there is code to write, the repo that the user stands in may be any at all.
        has_code = named_repo or remote or session.engagement.reached("prototype")
        repo = saved_code.find_repo(session, named_repo) if has_code else session.repo
        left = uncommitted_code(session, repo) if repo else []
        more = [f"and {len(left) - NAMED_AT_MOST} more"] * (len(left) > NAMED_AT_MOST)
        if actions or questions or left or not session.state.parked:
            # A park with no words of its own, as from a script, does not wipe those left before.
            kept = notes if actions or questions or not session.state.parked else session.state.parked.fact
            notes = kept.model_copy(update={"uncommitted": (*left[:NAMED_AT_MOST], *more)})
        if notes != (session.state.parked.fact if session.state.parked and not (actions or questions) else Parked()):
            session.record(notes)
        pushed = mirror_sync.push(session, session.mirror).moved
        if remote:
            _name_remote(session, repo, remote)
        if repo and (elsewhere := repo.elsewhere()):
            context.warn(f"Only the current branch is saved, not {', '.join(elsewhere[:10])}.")
        try:
            commit = saved_code.save_head(session, repo) if repo and repo.head() else None
        except FdeError as error:
            error.remedy = error.remedy.plus("Your notes and documents are saved, but not the code.")
            raise
        if left and not session.engagement.tree:
            message = f"No code was saved, because none is committed: {', '.join(notes.uncommitted)}."
            raise FdeError("nothing-saved", message, "Commit it, then park again. Your notes are recorded.")
        if not (actions or questions or pushed or commit):
            hint = Remedy("", Action("leave-notes"), Action("name-repo"))
            raise FdeError("nothing-saved", "Nothing was saved: no notes, no edits and no code on this machine.", hint)
        if has_code and not commit:
            context.warn("This machine has no commits to save.", do("name-repo"))
        write_checkpoint(session)
        return HandOver(notes, pushed, commit)


def _name_remote(session: Session, repo: Repo | None, remote: str) -> None:
    if repo is None:
        raise FdeError("no-repo", "--remote needs the code's repo.", "Run this in it, or name it with --repo.")
    url, commits = bundles.remote_commits(repo, remote)
    if not commits:
        raise FdeError("nothing-saved", f"{remote} holds none of this repo's commits.", "Push to it, then park again.")
    if Path(url).exists():
        session.context.warn(f"{url} is a path on this machine. The next one must be able to reach it.")
    session.record(RemoteNamed(url=url, commits=tuple(commits)))
