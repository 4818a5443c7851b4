"""Keeping the user's repo and the journal's integration head in step."""

from pathlib import Path

from fde_engine.engagement.facts import CodeSaved
from fde_engine.errors import Damaged, FdeError
from fde_engine.files import with_home
from fde_engine.git import bundles, origin
from fde_engine.git.command import ask
from fde_engine.git.commits import HashKind, hash_kind
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import CODE, scratch
from fde_engine.git.worktree import checkout
from fde_engine.hashing import blob_id
from fde_engine.remedies import Action, Remedy
from fde_engine.session import client_history
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.text import well_formed


def find_repo(session: Session, named: Path | None = None) -> Repo | None:
    """The repo that was named, else the one remembered, else the one around the working folder."""
    if named:
        return _named_repo(session, named)
    if session.repo:
        return session.repo
    root = _root_around(session.context.folder.resolve())
    if root is None:
        return None
    repo = session.repo_at(root)
    return _remember(session, repo) if _is_ours(session, repo) else None


def _named_repo(session: Session, named: Path) -> Repo:
    folder = with_home(named).resolve()
    root = _root_around(folder)
    if root is None:
        _refuse_bare(folder)
    # A folder that lies inside another repo, but holds none of its files, is to be a repo of its own.
    if root is None or (root != folder and not ask(folder, "ls-files")):
        return _create_repo(session, folder)
    repo = session.repo_at(root)
    if not _is_ours(session, repo):
        message = f"{root} shares no history with the engagement's code."
        raise FdeError("unrelated-repo", message, checkout_remedy(session))
    return _remember(session, repo)


def _root_around(folder: Path) -> Path | None:
    return Repo.around(folder) if folder.is_dir() else None


def _refuse_bare(folder: Path) -> None:
    """A bare repo would otherwise pass for no repo, and get a new one made inside it."""
    if folder.is_dir() and ask(folder, "rev-parse", "--is-bare-repository") == "true":
        remedy = Remedy("Use one of its worktrees, or make one with `git worktree add`.", Action("name-repo"))
        raise FdeError("no-repo", f"{folder} is a bare repo, which has no files to work on.", remedy)


def _is_ours(session: Session, repo: Repo) -> bool:
    """Accepted work is merged into the repo, so it must not be just any that the user happens to stand in."""
    if not session.state.heads or not repo.head():
        return True
    roots = {head.root for head in session.state.code.versions.values()}
    return any(repo.has(root) for root in roots)


def _create_repo(session: Session, root: Path) -> Repo:
    repo = session.repo_at(root)
    repo.create(saved_hash_kind(session))
    session.context.warn(f"Made a git repo for the code in {root}.")
    session.memory.set("landed", "")
    return _remember(session, repo)


def _remember(session: Session, repo: Repo) -> Repo:
    if session.memory.get("repo") != str(repo.root):
        session.memory.set("landed", "")
        session.memory.set("repo", str(repo.root))
    session.repo = repo
    session.refresh()
    return repo


def saved_hash_kind(session: Session) -> HashKind | None:
    """The kind of hash that a new repo needs to take the engagement's code, or None if there is no code yet."""
    known = [head.commit for head in session.state.heads] + _on_remotes(session)
    return hash_kind(known[0]) if known else None


def checkout_remedy(session: Session) -> Remedy:
    return Remedy("Use a new folder.", Action("checkout", session.slug))


def ensure_repo(session: Session) -> Repo:
    """A new repo gets a folder of its own, rather than making a repo of wherever the user stands."""
    if repo := find_repo(session):
        return repo
    _refuse_bare(session.context.folder)
    return _named_repo(session, session.mirror.root.parent.parent / session.slug)


def catch_up(session: Session, repo: Repo) -> None:
    """Land accepted work that has not reached this repo yet."""
    heads = [head.commit for head in session.state.heads]
    landed = session.memory.get("landed").split()
    if heads and not repo.recent_head:
        restore_origin(session, repo)  # This comes first, since LFS and submodules get their files through it.
    if repo.lacks_work_branch:
        _start_work_branch(session, repo, heads)
    for commit in heads:
        current = repo.recent_head or repo.head()
        if current and repo.contains(current, commit):
            continue
        if current and commit in landed:
            _explain_absence(session, repo, commit)
        else:
            _land(session, repo, commit, current)
    session.memory.set("landed", " ".join(heads))


def _start_work_branch(session: Session, repo: Repo, heads: list[str]) -> None:
    """Once code is saved the branch goes on from that, whatever has been checked out or merged since."""
    start = repo.recent_head
    if heads and not repo.pushed_work_branch():
        start = heads[0]
        if not repo.has(start):
            restore(session, repo)
    if start:
        repo.start_work_branch(start)
        session.refresh()


def restore_origin(session: Session, repo: Repo) -> None:
    """Give a repo that has no remote the address that the code came from."""
    state = session.state
    address = state.origin or (state.remotes[-1].url if state.remotes else "")
    if address:
        origin.add_if_none(repo, address)


def _explain_absence(session: Session, repo: Repo, commit: str) -> None:
    """A head that landed here once is not merged again. The user has switched branch, or has rewritten it."""
    holders = repo.branches(f"--contains={commit}")
    branch = repo.work_branch or repo.branch() or "HEAD"
    if holders:
        message = f"{branch} lacks the engagement's code, which is on the branch {holders[0]}."
        advice = f"Switch to {holders[0]}, or merge it here."
        if session.state.branch:
            advice = f"Merge {holders[0]} into {branch}, or make it the work branch with --branch."
        raise FdeError("wrong-branch", message, advice)
    taken = f"The branch {branch}" if session.state.branch else "Its HEAD"
    session.context.warn(f"The repo no longer holds commit {commit[:10]}. {taken} is taken instead.")


def _land(session: Session, repo: Repo, commit: str, current: str | None) -> None:
    """Any merge is made in a worktree, so that the user's own checkout is only fast-forwarded."""
    if not repo.has(commit):
        restore(session, repo)
    if current and not repo.contains(commit, current):
        with scratch(session.memory.key) as folder, checkout(repo, folder / CODE, current) as worktree:
            commit = worktree.merge(commit)
    repo.fast_forward(commit)
    session.refresh()


def saving(session: Session, repo: Repo, commit: str, address: str = "") -> list[CodeSaved]:
    """The fact that makes `commit` the integration head, or none if it is already. `address` is a new origin."""
    state = session.state
    if _is_saved(session, commit) and not address:
        return []
    stored = repo.present([head.commit for head in state.saved] + _on_remotes(session))
    inherited = []
    if not state.saved:
        inherited = client_history.inherited(session, repo, commit)
        client_history.announce(session, repo, commit)
        client_history.warn_of_secrets(session, repo, inherited, stored)
    bundle = session.context.guard.bundle(repo, commit, stored, inherited)
    blob = None
    if bundle:
        blob = session.journal.put_and_read_back(bundle)
        bundles.verify(repo, bundle)
    tree, root = repo.code_tree(commit), repo.root_of(commit, {head.commit: head.root for head in state.heads})
    return [
        CodeSaved(commit=commit, tree=tree, root=root, replaces=tuple(state.code.tips), bundle=blob, origin=address)
    ]


def _is_saved(session: Session, commit: str) -> bool:
    return [head.commit for head in session.state.heads] == [commit] and bool(session.state.saved)


def save_head(session: Session, repo: Repo, with_origin: bool = False) -> str:
    """Make the work branch or else HEAD, once it has caught up, the integration head.

    The origin's address is looked at whenever there is new code to save, and `with_origin` even if there is none.
    """
    catch_up(session, repo)
    commit = repo.head_or_first_commit()
    address = origin.address(repo) if with_origin or not _is_saved(session, commit) else ""
    session.record(*saving(session, repo, commit, "" if address == session.state.origin else address))
    session.memory.set("landed", commit)
    return commit


def restore(session: Session, repo: Repo) -> None:
    """Bring every saved commit into the repo, oldest first, since each bundle builds on those before it."""
    _fetch_from_remotes(session, repo)
    saved = session.state.saved
    if session.state.heads and not saved:
        remedy = Remedy("Save it again from a machine that has it.", Action("park", session.slug))
        raise Damaged("missing", "The store's copy of the code was lost.", remedy)
    present = repo.present([head.commit for head in saved])
    wanted = [head.bundle for head in saved if head.bundle and head.commit not in present]
    session.journal.fetch(wanted)
    for blob in wanted:
        bundles.unpack(repo, session.journal.blob(blob))


def _fetch_from_remotes(session: Session, repo: Repo) -> None:
    """A later remote may have replaced one that is gone, so a failure counts only if commits are still lacking."""
    failure = None
    for remote in reversed(session.state.remotes):
        if all(repo.has(commit) for commit in remote.commits):
            continue
        session.context.warn(f"Fetching the code from {remote.url}.")
        try:
            bundles.fetch_remote(repo, remote.url)
        except FdeError as error:
            failure = error
    if failure and not all(repo.has(commit) for commit in _on_remotes(session)):
        raise failure


def _on_remotes(session: Session) -> list[str]:
    return [commit for remote in session.state.remotes for commit in remote.commits]


def uncommitted_code(session: Session, repo: Repo) -> list[str]:
    """A store kept inside the repo, or a source file or report left there, is no change to the code."""
    source_blobs = {source.blob for source in session.state.sources.values()}
    source_names = {Path(path).name for path in session.state.sources}

    def is_code(file: Path) -> bool:
        if any(file.is_relative_to(Path(session.store.name, part)) for part in layout.STORE_PARTS):
            return False
        if file.name == f"{session.slug}-report.html":
            return False
        is_source = file.name in source_names and file.is_file() and blob_id(file.read_bytes()) in source_blobs
        return not is_source

    folder = repo.checkout_of_work()
    return [well_formed(path) for path in repo.uncommitted() if is_code(folder / path)] if folder else []
