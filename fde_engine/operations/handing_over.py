"""`park` and `resume --checkout`: leaving an engagement, and taking it up on another machine."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fde_engine.engagement.events import Parked, RemoteNamed
from fde_engine.errors import FdeError
from fde_engine.operations import continuity, integration, mirroring, opening, reconciling, verifying
from fde_engine.operations.context import Context, required
from fde_engine.operations.session import Session
from fde_engine.workspace import bundles
from fde_engine.workspace.mirror import Mirror
from fde_engine.workspace.repo import Repo

NAMED_AT_MOST = 50


class HandOver(NamedTuple):
    parked: Parked
    pushed: list[str]
    commit: str | None


def park(
    context: Context, slug: str, actions: Sequence[str], questions: Sequence[str], named_repo: Path | None, remote: str
) -> HandOver:
    """The notes are recorded first, so that trouble with the mirror or the code does not lose them."""
    notes = Parked(
        next_actions=tuple(required(action, "--next") for action in actions),
        open_questions=tuple(required(question, "--question") for question in questions),
    )
    if named_repo and not named_repo.is_dir():
        raise FdeError("no-repo", f"{named_repo} does not exist, so nothing was saved.", "Correct --repo.")
    with opening.edit(context, slug) as session:
        # Before there is code to write, the repo that the user stands in may be any at all.
        has_code = named_repo or remote or session.engagement.reached("prototype")
        repo = integration.find_repo(session, named_repo) if has_code else session.repo
        left = verifying.uncommitted(session, repo) if repo else []
        more = [f"and {len(left) - NAMED_AT_MOST} more"] * (len(left) > NAMED_AT_MOST)
        if actions or questions or left or not session.state.parked:
            # A park with no words of its own, as from a script, does not wipe those left before.
            kept = notes if actions or questions or not session.state.parked else session.state.parked.fact
            notes = kept.replace(uncommitted=(*left[:NAMED_AT_MOST], *more))
        if notes != (session.state.parked.fact if session.state.parked and not (actions or questions) else Parked()):
            session.record(notes)
        pushed = mirroring.push(session, session.mirror).moved
        if remote:
            _name_remote(session, repo, remote)
        if repo and (elsewhere := repo.elsewhere()):
            context.progress.say(f"Only the current branch is saved, not {', '.join(elsewhere[:10])}.")
        try:
            commit = integration.save_head(session, repo) if repo and repo.head() else None
        except FdeError as error:
            error.hint += " Your notes and documents are saved, but not the code."
            raise
        if left and not session.engagement.tree:
            message = f"No code was saved, because none is committed: {', '.join(notes.uncommitted)}."
            raise FdeError("nothing-saved", message, "Commit it, then park again. Your notes are recorded.")
        if not (actions or questions or pushed or commit):
            hint = "Say what comes next with --next, or name the code's repo with --repo."
            raise FdeError("nothing-saved", "Nothing was saved: no notes, no edits and no code on this machine.", hint)
        if has_code and not commit:
            context.progress.say("This machine has no commits to save. If it has code, name the repo with --repo.")
        continuity.checkpoint(session)
        return HandOver(notes, pushed, commit)


def take_over(context: Context, slug: str, folder: Path) -> str:
    """Make `folder` the repo, with the mirror inside it, and say where things are. Nothing there is overwritten."""
    with opening.edit(context, slug, mirror="leave") as session:
        if session.state.heads and (repo := integration.find_repo(session, folder)):
            session.memory.set("landed", "")
            integration.catch_up(session, repo)
        session.look_everywhere()
        reconciling.reconcile(session)
        mirror = Mirror(folder / "fde" / slug)
        mirroring.pull(session, mirror, merging=True)
        is_here = folder.resolve() == context.folder.resolve()
        place = "this folder" if is_here else folder
        code = f"The code is in {place}" if session.state.heads else "No code has been saved yet"
        onward = "" if is_here else f" Continue from {folder}/."
        return f"{code}, and the documents are in {mirror.root}.{onward}"


def _name_remote(session: Session, repo: Repo | None, remote: str) -> None:
    if repo is None:
        raise FdeError("no-repo", "--remote needs the code's repo.", "Run this in it, or name it with --repo.")
    url, commits = bundles.remote_commits(repo, remote)
    if not commits:
        raise FdeError("nothing-saved", f"{remote} holds none of this repo's commits.", "Push to it, then park again.")
    if Path(url).exists():
        session.context.progress.say(f"{url} is a path on this machine. The next one must be able to reach it.")
    session.record(RemoteNamed(url=url, commits=tuple(commits)))
