"""Keeping the user's repo and the journal's integration head in step."""

from pathlib import Path

from fde_engine.engagement.facts import CodeSaved
from fde_engine.errors import Damaged, FdeError
from fde_engine.git import bundles
from fde_engine.git.command import ask
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import CODE, scratch
from fde_engine.git.worktree import checkout
from fde_engine.hashing import blob_id
from fde_engine.remedies import Action, Remedy
from fde_engine.session.guard import check_for_secrets
from fde_engine.session.session import Session


def find_repo(session: Session, named: Path | None = None) -> Repo | None:
    """The repo that was named, else the one remembered, else the one around the working folder."""
    if not named and session.repo:
        return session.repo
    folder = (named or session.context.folder).expanduser().resolve()
    root = Repo.around(folder) if folder.is_dir() else None
    # A named folder that merely lies inside another repo is to be a repo of its own.
    if named and root != folder and not (root and ask(folder, "ls-files")):
        return _remember(session, folder, create=True)
    if root and not _is_ours(session, Repo(root, session.slug)):
        if named:
            raise FdeError(
                "unrelated-repo", f"{root} shares no history with the engagement's code.", checkout_remedy(session)
            )
        return None
    return _remember(session, root, create=False) if root else None


def checkout_remedy(session: Session) -> Remedy:
    return Remedy("Use a new folder.", Action("checkout", session.slug))


def ensure_repo(session: Session) -> Repo:
    """A new repo gets a folder of its own, rather than making a repo of wherever the user stands."""
    folder = session.mirror.root.parent.parent / session.slug
    repo = find_repo(session) or find_repo(session, folder)
    assert repo
    return repo


def catch_up(session: Session, repo: Repo) -> None:
    """Land accepted work that has not reached this repo yet.

    A head that landed here once is not merged again: if no branch has it now, the user rewrote it.
    """
    heads = [head.commit for head in session.state.heads]
    landed = session.memory.get("landed").split()
    for commit in heads:
        current = repo.head()
        if current and repo.contains(current, commit):
            continue
        if commit in landed and current:
            if holders := repo.branches(f"--contains={commit}"):
                message = f"{repo.branch() or 'HEAD'} lacks the engagement's code, which is on the branch {holders[0]}."
                raise FdeError("wrong-branch", message, f"Switch to {holders[0]}, or merge it here.")
            session.context.warn(f"The repo no longer holds commit {commit[:10]}. Its HEAD is taken instead.")
            continue
        if not repo.has(commit):
            restore(session, repo)
        if current and not repo.contains(commit, current):
            with scratch(session.memory.key) as folder, checkout(repo, folder / CODE, current) as worktree:
                commit = worktree.merge(commit)
        repo.fast_forward(commit)
        session.refresh()
    session.memory.set("landed", " ".join(heads))


def saving(session: Session, repo: Repo, commit: str) -> list[CodeSaved]:
    """What makes `commit` the integration head, if it is not already."""
    if [head.commit for head in session.state.heads] == [commit] and session.state.saved:
        return []
    state = session.state
    stored = [head.commit for head in state.saved] + [c for r in state.remotes for c in r.commits]
    stored = bundles.present(repo, stored)
    data, blob = bundles.create(repo, commit, stored), None
    if data:
        check_for_secrets(session, repo, commit, stored)
        blob = session.journal.put_and_read_back(data)
        bundles.verify(repo, data)
    tree, root = repo.code_tree(commit), repo.root_of(commit)
    return [CodeSaved(commit=commit, tree=tree, root=root, replaces=tuple(state.code.tips), bundle=blob)]


def save_head(session: Session, repo: Repo) -> str:
    """Make the repo's HEAD, once it has caught up, the integration head."""
    catch_up(session, repo)
    commit = repo.first_commit()
    session.record(*saving(session, repo, commit))
    session.memory.set("landed", commit)
    return commit


def restore(session: Session, repo: Repo) -> None:
    """Bring every saved commit into the repo, oldest first, since each bundle builds on those before it."""
    trouble = None
    for remote in reversed(session.state.remotes):  # A later one may have replaced one that is gone.
        if not all(map(repo.has, remote.commits)):
            session.context.warn(f"Fetching the code from {remote.url}.")
            try:
                bundles.fetch_remote(repo, remote.url)
            except FdeError as error:
                trouble = error
    if trouble and not all(repo.has(commit) for remote in session.state.remotes for commit in remote.commits):
        raise trouble
    heads = session.state.saved
    if session.state.heads and not heads:
        hint = Remedy("Save it again from a machine that has it.", Action("park", session.slug))
        raise Damaged("missing", "The store's copy of the code was lost.", hint)
    present = bundles.present(repo, [head.commit for head in heads])
    wanted = [head.bundle for head in heads if head.bundle and head.commit not in present]
    session.journal.fetch(wanted)
    for blob in wanted:
        bundles.unpack(repo, session.journal.blob(blob))


def _is_ours(session: Session, repo: Repo) -> bool:
    """Accepted work is merged into the repo, so it must not be just any that the user happens to stand in."""
    roots = {head.root for head in session.state.code.versions.values()}
    return not session.state.heads or not repo.head() or any(map(repo.has, roots))


def _remember(session: Session, root: Path, create: bool) -> Repo:
    repo = Repo(root, session.slug)
    if create:
        repo.create()
        session.context.warn(f"Made a git repo for the code in {root}.")
    if create or session.memory.get("repo") != str(root):
        session.memory.set("landed", "")
        session.memory.set("repo", str(root))
        session.refresh()
    return repo


def uncommitted_code(session: Session, repo: Repo) -> list[str]:
    """A store kept inside the repo, or a source file or report left there, is no change to the code."""
    sources = {source.blob for source in session.state.sources.values()}
    names = {Path(path).name for path in session.state.sources}

    def is_code(file: Path) -> bool:
        if any(file.is_relative_to(Path(session.store.name, part)) for part in _STORE_PARTS):
            return False
        if file.name == f"{session.slug}-report.html":
            return False
        return not (file.name in names and file.is_file() and blob_id(file.read_bytes()) in sources)

    return [path for path in repo.uncommitted() if is_code(repo.root / path)]


_STORE_PARTS = (
    "team",
    *(
        f"fde/{part}"
        for part in ("engagements", "journals", "index", "handback", "lessons", "set-aside", ".locks", "playbook.md")
    ),
)
