"""The commit to deliver: the integration head, less its throw-away files.

Those go in a commit beside the user's branch, which keeps them for the checks that run them. Each such commit also
descends from the delivery before it, so a branch that was pushed only ever moves forward.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from fde_engine.attempts.judging import old_code
from fde_engine.delivery.recheck import fails_without, recheck
from fde_engine.documents.catalog import THROW_AWAY
from fde_engine.engagement.facts import CodeSaved, ResultRecorded
from fde_engine.errors import FdeError
from fde_engine.git import bundles, commits, versions
from fde_engine.git.index import removal_of, scratch_index
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import scratch
from fde_engine.remedies import Action, Remedy, do
from fde_engine.session.code import saved_code, user_repo
from fde_engine.session.session import Session


class Code(NamedTuple):
    commit: str
    head: str
    left_out: tuple[str, ...]
    kept: tuple[str, ...]


def head_to_deliver(session: Session) -> CodeSaved:
    heads = session.state.heads
    if len(heads) > 1:
        remedy = Remedy("The next run merges it and verifies it again.", Action("continue", session.slug))
        raise FdeError(
            "diverged", "Work accepted on two machines diverged, so there is no one code to deliver.", remedy
        )
    if not (heads and heads[0].tree):
        raise FdeError("nothing-to-deliver", f"'{session.slug}' has no accepted code yet.", do("next", session.slug))
    return heads[0]


@contextmanager
def repo_with_the_code(session: Session) -> Iterator[Repo]:
    """The user's repo, or else a temporary one. Either gains the commits that it lacks, and no branch moves."""
    with scratch(session.memory.key) as folder:
        repo = user_repo.find_repo(session)
        if repo is None:
            repo = session.repo_at(folder / session.slug)
            repo.create(user_repo.saved_hash_kind(session))
            saved_code.restore_origin(session, repo)
        if not repo.has(head_to_deliver(session).commit):
            saved_code.restore(session, repo)
        for entry in session.state.deliveries:
            delivered = entry.fact
            if delivered.bundle and delivered.bundle not in session.state.lost and not repo.has(delivered.commit):
                saved_code.restore(session, repo)
                bundles.unpack(repo, session.journal.blobs.read(delivered.bundle))
        yield repo


def code_before_any_work(session: Session, repo: Repo, head: str) -> str | None:
    """The commit that the client's repo was at when the engagement began, or None if it began with nothing."""
    bases = [attempt.base for attempt in session.state.attempts.values() if attempt.task.kind == "prototype"]
    base = old_code.before_first_round(session, repo, head) or next(iter(repo.present(bases[:1])), None)
    return base if base and repo.code_tree(base) else None


def code_to_deliver(session: Session, repo: Repo, may_run: bool) -> Code:
    """Throw-away files stay in if a command that passed with them fails without them."""
    head = head_to_deliver(session).commit
    files = versions.files_of(repo, head)
    added = files.keys() - _clients_files(session, repo, head)
    folders = (f"{THROW_AWAY}/", f"{session.state.workdir}/{THROW_AWAY}/")
    throw_away = tuple(sorted(path for path in added if path.startswith(folders)))
    mirrored = added & repo.mirrored(files)  # The engagement's own notes, which quote other clients' lessons.
    if files.keys() <= {*throw_away, *mirrored}:
        message = f"All the code of '{session.slug}' is throw-away code, in {THROW_AWAY}/."
        raise FdeError("nothing-to-deliver", message, do("next", session.slug))

    commit = _commit_without(session, repo, head, {*throw_away, *mirrored})
    if throw_away and may_run:
        recheck(session, repo, commit)
    if throw_away and fails_without(session, repo.code_tree(commit)):
        return Code(_commit_without(session, repo, head, mirrored), head, (), throw_away)
    return Code(commit, head, throw_away, ())


def bundle_of(session: Session, repo: Repo, code: Code) -> bytes | None:
    """What another machine needs, beyond what the store holds, to make the same .zip."""
    stored = repo.present([code.head, *(entry.fact.commit for entry in session.state.deliveries)])
    return session.context.guard.bundle(repo, code.commit, stored)


def _clients_files(session: Session, repo: Repo, head: str) -> set[str]:
    """The paths that the repo had before the work, and those that it gained between one round and the next."""
    state, base = session.state, code_before_any_work(session, repo, head)
    theirs = set(versions.files_of(repo, base)) if base else set()
    for number, start in state.round_starts.items():
        earlier = [entry.fact for entry in state.entries if entry.round < number]
        checked = [fact.commit for fact in earlier if isinstance(fact, ResultRecorded) and fact.landed and fact.commit]
        if checked and start.fact.commit and repo.has(checked[-1]) and repo.has(start.fact.commit):
            theirs |= versions.files_of(repo, start.fact.commit).keys() - versions.files_of(repo, checked[-1]).keys()
    return theirs


def _commit_without(session: Session, repo: Repo, head: str, paths: set[str]) -> str:
    tree = commits.tree_of(repo.root, head)
    if paths:
        files = versions.files_of(repo, head)
        with scratch_index(repo.root, head) as index:
            tree = index.tree_with({path: removal_of(files[path]) for path in paths})
    parents = [head]
    last = session.state.deliveries[-1].fact if session.state.deliveries else None
    if last and repo.has(last.commit):
        if last.head == head and commits.tree_of(repo.root, last.commit) == tree:
            return last.commit
        # Where the user has rewritten the history, the old delivery would bring back what they took out.
        if repo.contains(head, last.head) and not repo.contains(head, last.commit):
            parents.append(last.commit)
    if not paths and len(parents) == 1:
        return head
    subject = "Leave out throw-away code" if paths else "Follow on from the last delivery"
    return repo.commit(tree, parents, repo.own_subject(subject))
