"""What new code does to the files that decide what its tests say."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from posixpath import normpath

from fde_engine.documents.items import Item
from fde_engine.documents.paths import from_the_top, matching
from fde_engine.engagement.engagement import Engagement
from fde_engine.git import versions
from fde_engine.git.commits import TreeEntry
from fde_engine.git.repo import Repo
from fde_engine.runners import conventions


class ChangedTests:
    """The difference between two commits, as far as tests and their runners' settings go."""

    def __init__(self, engagement: Engagement, repo: Repo, old: str, new: str, allowed: Sequence[str] = ()) -> None:
        """`allowed` holds the paths, as the plan writes them, of the tests that may change."""
        self.repo = repo
        self.old = old
        self.new = new
        self._workdir = engagement.state.workdir
        self._old_files = versions.files_of(repo, old)
        self._new_files = versions.files_of(repo, new)
        self._paths = paths = self._old_files.keys() | self._new_files.keys()
        protected = [path for item in engagement.items("VM") for path in item.protects]
        self._test_files = set(filter(conventions.is_test_file, paths)) | self._listed(protected)
        self._differing = versions.differing(self._old_files, self._new_files)
        self.allowed = self._listed(allowed)
        self.earlier = (self._test_files & self._old_files.keys()) - self.allowed
        self.added = self._test_files - self._old_files.keys()

        # What each file would be if the earlier tests and settings were as they were written.
        self.altered: dict[str, TreeEntry | None] = {}
        has_earlier_tests = bool(self.earlier) or any(path.endswith(".rs") for path in self._old_files)
        if not has_earlier_tests:
            return
        for path in sorted(self._differing - self.allowed):
            if path in self.added and not conventions.is_runner_settings(path, self._workdir):
                continue
            restored = self._with_tests_of(path, self._old_files, self._new_files)
            if restored != self._new_files.get(path):
                self.altered[path] = restored

    @property
    def differs(self) -> bool:
        return bool(self._differing)

    @cached_property
    def renamed(self) -> dict[str, str]:
        return versions.renames(self.repo, self.old, self.new)

    @property
    def changes_tests(self) -> bool:
        return bool(self._differing & self._test_files)

    @property
    def changes_code(self) -> bool:
        others = self._differing - self._test_files
        return any(
            not conventions.is_runner_settings(path, self._workdir) and not path.endswith(".md") for path in others
        )

    def alters_files_of(self, item: Item) -> bool:
        """Whether the item protects, or its command names, an earlier test or setting that was altered."""
        return bool(self.altered.keys() & self._listed(item.protects) or self.named_in(item.command, self.altered))

    def named_in(self, command: str, paths: Iterable[str]) -> Collection[str]:
        """The paths that a command names, as a file, a folder, a pattern or a Python module."""
        words = [word.removeprefix("./").rstrip("/") for word in re.findall(r"[\w./*-]+", command)]
        modules = []
        for word in words:
            parts = word.split(".")  # It may go on to a class and a test.
            modules += ["/".join(parts[:length]) + ".py" for length in range(1, len(parts) + 1)]
        named = [word for word in words + modules if word]
        return matching(paths, [normpath(f"{self._workdir}/{word}") for word in named] if self._workdir else named)

    def new_code_with_earlier_tests(self, keep_added: bool) -> str:
        removed = {} if keep_added else dict.fromkeys(self.added)
        return versions.commit_with(self.repo, self.new, removed | self.altered)

    def old_code_with_new_tests(self) -> str:
        changes = {path: self._with_tests_of(path, self._new_files, self._old_files) for path in self._differing}
        return versions.commit_with(self.repo, self.old, changes)

    def _listed(self, patterns: Sequence[str]) -> set[str]:
        """The files that a field of the plan names."""
        return matching(self._paths, from_the_top(patterns, self._workdir, self._paths))

    def _with_tests_of(self, path: str, tests_from: versions.Files, rest_from: versions.Files) -> TreeEntry | None:
        """One file, with its tests and runner settings taken from one commit, and the rest from the other."""
        wanted, present = tests_from.get(path), rest_from.get(path)
        if path in self._test_files:
            return wanted
        holds_rust_tests = path.endswith(".rs") and wanted and present
        if not (holds_rust_tests or conventions.is_runner_settings(path, self._workdir)):
            return present
        theirs, ours = versions.content(self.repo, wanted), versions.content(self.repo, present)
        if holds_rust_tests:
            mixed: bytes | None = conventions.with_earlier_rust_tests(theirs or b"", ours or b"")
        else:
            mixed = conventions.with_earlier_settings(path, theirs, ours, self._workdir)
        return present if mixed == ours else versions.stored(self.repo, mixed)
