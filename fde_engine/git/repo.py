"""The user's git repo. The engine reads it, adds objects and branches, and only ever fast-forwards it."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from subprocess import CompletedProcess

from fde_engine.documents.catalog import STATE_FILE
from fde_engine.errors import FdeError
from fde_engine.git import commits
from fde_engine.git.command import ask, git, line_joined, nul_split, revision_range, try_git
from fde_engine.git.commits import HashKind
from fde_engine.git.committed_mirrors import in_mirrors, without_mirrors
from fde_engine.git.index import index_info
from fde_engine.git.messages import conventional
from fde_engine.machine.generated_files import GENERATED
from fde_engine.secret_patterns import secret_name
from fde_engine.text import one_line, printable, well_formed

EXCLUDE_GENERATED = [f"--exclude={pattern}" for pattern in GENERATED]

_ENGINE_IDENTITY = {
    "GIT_AUTHOR_NAME": "fde-engine",
    "GIT_AUTHOR_EMAIL": "fde-engine@localhost",
    "GIT_COMMITTER_NAME": "fde-engine",
    "GIT_COMMITTER_EMAIL": "fde-engine@localhost",
}


class Repo:
    """Each session has its own, so what it remembers of HEAD and of the commits that it holds is short-lived."""

    def __init__(self, root: Path, slug: str) -> None:
        self.root = root
        self.slug = slug
        self.work_branch = ""  # Where the engagement's code is. With none, it is at HEAD.
        self.base_branch = ""
        self.surveyed_as_conventional: bool | None = None  # None if there is no survey.
        self._recent_head: str | None = None
        self._recent_branch = ""  # The branch that HEAD was on when it was last read.
        self._work_branch_exists = False
        self._held: set[str] = set()
        # These answers last only as long as this object, since a shallow repo can be deepened.
        self._new_objects: dict[bytes, str] = {}

    @staticmethod
    def around(folder: Path) -> Path | None:
        """The top of the repo that holds a folder."""
        top = ask(folder, "rev-parse", "--show-toplevel", must_open=True)
        return Path(top) if top else None

    def work_on(self, branch: str, base: str) -> None:
        if (branch, base) != (self.work_branch, self.base_branch):
            self.work_branch, self.base_branch, self._recent_head = branch, base, None

    def stay_on_branch(self) -> str:
        """Make the branch that is checked out the work branch, and return it. The head stays what it was."""
        self._work_branch_exists = bool(self.recent_head)
        self.work_branch = self._recent_branch or self.branch() or ""
        return self.work_branch

    def create(self, hash_kind: HashKind | None) -> None:
        """A repo takes only commits of its own kind of hash. None, for a repo with none to take, lets git choose."""
        self.root.mkdir(parents=True, exist_ok=True)
        flags = ["--quiet", "--initial-branch", ask(self.root, "config", "init.defaultBranch") or "main"]
        if hash_kind:
            flags.append(f"--object-format={hash_kind}")
        git(self.root, "init", *flags)

    def head(self) -> str | None:
        """The work branch's commit as it is now, or else HEAD's. None in a repo that has no commit.

        Until the work branch is made, this is the commit at which it would start.
        """
        return self._read_head(must_open=True) or None

    @property
    def recent_head(self) -> str:
        """The head as this object last read or moved it, or nothing if there is none or git will not tell."""
        if self._recent_head is None:
            return self._read_head(must_open=False)
        return self._recent_head

    def _read_head(self, must_open: bool) -> str:
        commit = self._commit_at(f"refs/heads/{self.work_branch}", must_open) if self.work_branch else ""
        self._work_branch_exists = bool(commit)
        if self.work_branch and not commit:
            commit = self.pushed_work_branch() or (
                self.base_branch and self._commit_at(f"refs/heads/{self.base_branch}")
            )
        self._recent_head = commit or self._commit_at("HEAD", must_open)
        return self._recent_head

    def _commit_at(self, ref: str, must_open: bool = False) -> str:
        wanted = (f"{ref}^{{commit}}", f"{ref}^{{tree}}", "--symbolic-full-name", ref)
        answer = ask(self.root, "rev-parse", *wanted, "--", must_open=must_open)
        if not answer:
            return ""
        commit, tree, full_name, *_ = answer.split("\n")
        if ref == "HEAD" and full_name.startswith("refs/heads/"):
            self._recent_branch = full_name.removeprefix("refs/heads/")
        commits.note(self.root, commit, tree, parents=[])
        self._held.add(commit)
        return commit

    def pushed_work_branch(self) -> str:
        """The commit of the work branch as it was last fetched from the origin, if it is there."""
        return self._commit_at(f"refs/remotes/origin/{self.work_branch}")

    @property
    def lacks_work_branch(self) -> bool:
        """Whether the work branch has yet to be made here, or was deleted."""
        if self.work_branch and self._recent_head is None:
            self._read_head(must_open=False)
        return bool(self.work_branch) and not self._work_branch_exists

    def start_work_branch(self, commit: str) -> None:
        """In a repo with no commit yet, the new branch is also checked out."""
        if not self._commit_at("HEAD"):
            git(self.root, "symbolic-ref", "HEAD", f"refs/heads/{self.work_branch}")
        self.fast_forward(commit)

    def checkout_of_work(self) -> Path | None:
        """The folder in which the engagement's code is checked out, if there is one."""
        if not self.work_branch or self.branch() == self.work_branch:
            return self.root
        listed = git(self.root, "for-each-ref", "--format=%(refname) %(worktreepath)", f"refs/heads/{self.work_branch}")
        ref, _, folder = listed.partition(" ")
        # Git also names a bare repo, and a worktree that was deleted.
        is_checked_out = ref == f"refs/heads/{self.work_branch}" and folder and Path(folder, ".git").exists()
        return Path(folder) if is_checked_out else None

    def head_or_first_commit(self) -> str:
        """The head, after giving a new repo an empty commit to branch from."""
        head = self.recent_head or self.head()
        if not head:
            head = self.commit(git(self.root, "mktree"), [], self.own_subject(f"Start {self.slug}"))
            if self.work_branch:
                git(self.root, "symbolic-ref", "HEAD", f"refs/heads/{self.work_branch}")
            git(self.root, "update-ref", "HEAD", head, "")
            self._recent_head, self._work_branch_exists = head, True
        return head

    def branch(self) -> str | None:
        """The branch that is checked out."""
        ref = ask(self.root, "symbolic-ref", "--quiet", "HEAD")
        return ref.removeprefix("refs/heads/") if ref else None

    def branches(self, *filters: str) -> list[str]:
        """The user's own branches, without those of attempts."""
        listed = ask(self.root, "for-each-ref", "--format=%(refname:lstrip=2)", *filters, "refs/heads/") or ""
        return [name for name in listed.split() if not name.startswith(f"fde/{self.slug}/")]

    def elsewhere(self) -> list[str]:
        """The places that hold work which HEAD does not, other than uncommitted files."""
        places = [f"the branch {name}" for name in self.branches("--no-merged=HEAD")]
        if ask(self.root, "rev-parse", "--quiet", "--verify", "refs/stash"):
            places.append("a git stash")
        return places

    def has(self, commit: str) -> bool:
        if commit not in self._held and ask(self.root, "cat-file", "-e", f"{commit}^{{commit}}") is not None:
            self._held.add(commit)
        return commit in self._held

    def present(self, wanted: list[str]) -> list[str]:
        """Those of the commits that the repo has, in the order given."""
        unknown = [commit for commit in wanted if commit not in self._held]
        if unknown:
            answers = git(self.root, "cat-file", "--batch-check", stdin=line_joined(unknown))
            self._held.update(line.split()[0] for line in answers.split("\n") if " commit " in line)
        return [commit for commit in wanted if commit in self._held]

    def new_objects(self, commit: str, stored: list[str]) -> str:
        """A line for each object that `commit` adds. A commit's line is its id, and the others go on with a path."""
        wanted = revision_range(commit, stored)
        if wanted not in self._new_objects:
            self._new_objects[wanted] = git(self.root, "rev-list", "--objects", "--stdin", stdin=wanted)
        return self._new_objects[wanted]

    def root_of(self, commit: str, known: Mapping[str, str] = {}) -> str:
        """The first ancestor. `known` holds that of other commits, which saves a walk through a long history."""
        if root := known.get(commits.first_parent(commit)):
            return root
        return git(self.root, "rev-list", "--first-parent", "--max-parents=0", commit)

    def contains(self, commit: str, ancestor: str) -> bool:
        """Whether `ancestor` is the commit or in its history. Both are full ids."""
        if not commit:
            return False
        if commit == ancestor:
            return self.has(commit)
        return commits.descends_from(self.root, commit, ancestor)

    def code_tree(self, commit: str | None = None) -> str:
        """A commit's tree less any mirror, or nothing when that leaves no files. The default is the head."""
        if commit is None:
            commit = self._read_head(must_open=False)
        if not commit:
            return ""
        return without_mirrors(self.root, self.slug, commits.tree_of(self.root, commit))

    def mirrored(self, paths: Collection[str]) -> set[str]:
        """The paths that lie in this engagement's mirror, or in another's."""
        return in_mirrors(self.slug, paths)

    def uncommitted(self) -> list[str]:
        """Changed and new files where the work is checked out, less those that the engine would never commit."""
        folder = self.checkout_of_work()
        if folder is None:
            return []
        status = nul_split(git(folder, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"))
        new = nul_split(git(folder, "ls-files", "-z", "--others", "--exclude-standard", *EXCLUDE_GENERATED))
        paths = [line[3:] for line in status] + [path for path in new if not secret_name(path)]
        if not paths:
            return []
        state_files = nul_split(git(folder, "ls-files", "-z", f"*{STATE_FILE}"))
        return sorted(set(paths) - self.mirrored(paths + state_files))

    @property
    def is_conventional(self) -> bool:
        """Whether its subjects follow Conventional Commits. A repo with no commit to survey may have its lint ready."""
        if self.surveyed_as_conventional is not None:
            return self.surveyed_as_conventional
        return any(any(self.root.glob(pattern)) for pattern in (".commitlintrc*", "commitlint.config.*"))

    def own_subject(self, subject: str) -> str:
        """The subject of a commit that holds nobody's work, such as a merge, in the repo's style."""
        return conventional(subject, "chore") if self.is_conventional else subject

    def commit(self, tree: str, parents: list[str], subject: str, body: str = "") -> str:
        """The text may come from a document or a worker, so what could act on a terminal is written out instead."""
        message = well_formed(printable(f"{one_line(subject)}\n\n{body}")).strip() + "\n"
        flags = []
        for parent in parents:
            flags += ["-p", parent]
        commit = git(self.root, "commit-tree", tree, *flags, stdin=message.encode(), variables=self.identity)
        commits.note(self.root, commit, tree, parents)
        self._held.add(commit)
        return commit

    @cached_property
    def identity(self) -> dict[str, str]:
        """Variables that name the engine as author and committer, or none if the user has a git identity."""
        for role in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"):
            if not ask(self.root, "-c", "user.useConfigOnly=true", "var", role):
                return _ENGINE_IDENTITY
        return {}

    def set_branch(self, branch: str, commit: str) -> None:
        git(self.root, "update-ref", f"refs/heads/{branch}", commit)
        self._held.add(commit)

    def drop_branch(self, branch: str) -> None:
        try_git(self.root, "branch", "-D", branch)

    def fast_forward(self, commit: str) -> None:
        """Move the head forward. Files change only in a checkout that is on its branch."""
        folder = self.checkout_of_work()
        done = self._fast_forward_checkout(folder, commit) if folder else self._fast_forward_branch(commit)
        if done.returncode:
            cause = one_line(done.stderr.decode(errors="replace"))
            place = folder or f"the branch {self.work_branch} of {self.root}"
            raise FdeError(
                "cannot-land",
                f"Accepted work (commit {commit[:10]}) cannot land in {place} yet. Git says: {cause}",
                "Nothing is lost. Commit, stash or move what is in the way, then run this again.",
            )
        self._recent_head, self._work_branch_exists = commit, True
        self._held.add(commit)

    def _fast_forward_checkout(self, folder: Path, commit: str) -> CompletedProcess[bytes]:
        """Git refuses if that would overwrite anything uncommitted, ignored files included."""
        # Where someone committed a mirror, its files are for `sync` to change. Git leaves alone what is staged already.
        files = commits.files_in(self.root, commits.tree_of(self.root, commit))
        mirror = {path: files[path] for path in self.mirrored(files)}
        if mirror:
            git(folder, "update-index", "-z", "--index-info", stdin=index_info(mirror))
        flags = ("--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
        return try_git(folder, "merge", *flags, "--no-squash", commit)  # A branch's mergeOptions may ask for one.

    def _fast_forward_branch(self, commit: str) -> CompletedProcess[bytes]:
        """Unlike `update-ref`, a fetch refuses to drop a commit, or to move a branch that is being rebased."""
        flags = ("--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")
        refspec = f"{commit}:refs/heads/{self.work_branch}"
        return try_git(self.root, "fetch", *flags, ".", refspec, variables={"GIT_ALLOW_PROTOCOL": "file"})
