"""Keeping the user's repo and the journal's integration head in step."""

from pathlib import Path

from fde_engine.engagement.events import CodeSaved
from fde_engine.errors import FdeError
from fde_engine.operations.session import Session
from fde_engine.workspace.git import ask
from fde_engine.workspace.repo import Repo
from fde_engine.workspace.scratch import CODE, scratch
from fde_engine.workspace.worktree import checkout


def find_repo(session: Session, named: Path | None = None) -> Repo | None:
    """The repo that was named, else the one remembered, else the one around the working folder."""
    if not named and session.repo:
        return session.repo
    folder = (named or session.context.folder).expanduser().resolve()
    root = Repo.around(folder) if folder.is_dir() else None
    # A named folder that merely lies inside another repo is to be a repo of its own.
    if named and root != folder and not (root and ask(folder, "ls-files")):
        return _remember(session, folder, create=True)
    return _remember(session, root, create=False) if root else None


def ensure_repo(session: Session) -> Repo:
    """A new repo gets a folder of its own, rather than making a repo of wherever the user stands."""
    folder = session.mirror.root.parent.parent / session.slug
    return find_repo(session) or _remember(session, folder.resolve(), create=not (folder / ".git").exists())


def catch_up(session: Session, repo: Repo) -> None:
    """Land accepted work that has not reached this repo yet.

    A head that landed here once is not merged again: if the branch lacks it now, the user rewrote it.
    """
    heads = [head.commit for head in session.state.heads]
    landed = session.memory.get("landed").split()
    for commit in heads:
        current = repo.head()
        if commit in landed or (current and repo.contains(current, commit)):
            continue
        if not repo.has(commit):
            hint = "Name the repo that holds it with --repo, or fetch it into this one."
            raise FdeError("code-missing", f"{repo.root} lacks the accepted code, commit {commit[:10]}.", hint)
        if current and not repo.contains(commit, current):
            with scratch(session.memory.key) as folder, checkout(repo, folder / CODE, current) as worktree:
                commit = worktree.merge(commit)
        repo.fast_forward(commit)
        session.refresh()
    session.memory.set("landed", " ".join(heads))


def saving(session: Session, repo: Repo, commit: str) -> list[CodeSaved]:
    """What makes `commit` the integration head, if it is not already."""
    if [head.commit for head in session.state.heads] == [commit]:
        return []
    return [CodeSaved(commit=commit, tree=repo.code_tree(commit), replaces=tuple(session.state.code.tips))]


def save_head(session: Session, repo: Repo) -> str:
    """Make the repo's HEAD, once it has caught up, the integration head."""
    catch_up(session, repo)
    commit = repo.first_commit()
    session.record(*saving(session, repo, commit))
    session.memory.set("landed", commit)
    return commit


def _remember(session: Session, root: Path, create: bool) -> Repo:
    repo = Repo(root, session.slug)
    if create:
        repo.create()
        session.context.progress.say(f"Made a git repo for the code in {root}.")
    if create or session.memory.get("repo") != str(root):
        session.memory.set("landed", "")
        session.memory.set("repo", str(root))
        session.refresh()
    return repo
