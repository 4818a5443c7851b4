"""Keeping the user's repo and the journal's integration head in step."""

from pathlib import Path

from fde_engine.engagement.facts import CodeSaved
from fde_engine.errors import Damaged, FdeError
from fde_engine.git import bundles, origin
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import CODE, scratch
from fde_engine.git.worktree import checkout
from fde_engine.hashing import blob_id
from fde_engine.remedies import Action, Remedy
from fde_engine.session.code import client_history
from fde_engine.session.code.user_repo import commits_on_remotes
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.text import well_formed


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
    stored = repo.present([head.commit for head in state.saved] + commits_on_remotes(session))
    inherited = []
    if not state.saved:
        inherited = client_history.inherited(session, repo, commit)
        client_history.announce(session, repo, commit)
        client_history.warn_of_secrets(session, repo, inherited, stored)
    bundle = session.context.guard.bundle(repo, commit, stored, inherited)
    blob = None
    if bundle:
        blob = session.journal.blobs.put_and_read_back(bundle)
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
    session.journal.blobs.fetch(wanted)
    for blob in wanted:
        bundles.unpack(repo, session.journal.blobs.read(blob))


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
    if failure and not all(repo.has(commit) for commit in commits_on_remotes(session)):
        raise failure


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
