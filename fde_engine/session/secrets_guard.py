"""The one place where the secrets guard is enforced, and the only one that knows whether it was switched off.

Everything reaches a store in one of two ways. An event passes `Guard.admit`, and any other file passes
`GuardedStore.write`. Both check all that they are given, so a new fact or a new write needs no thought.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Any

from fde_engine import secret_patterns
from fde_engine.documents.catalog import DOCUMENT_PATHS
from fde_engine.engagement import facts as ev
from fde_engine.engagement.event import blobs_of
from fde_engine.engagement.facts import Fact
from fde_engine.errors import Damaged
from fde_engine.git import bundles
from fde_engine.git.repo import Repo
from fde_engine.hashing import blob_id
from fde_engine.secret_patterns import Secret, Stored
from fde_engine.store import batching
from fde_engine.store.journal.journal import Journal
from fde_engine.store.protocol import Listing, R, Store, T
from fde_engine.text import well_formed

# These hold what the engine captured from a command, a worker, a service, the repo or the playbook. Nobody at hand
# could take a secret out of that, so it is redacted. A secret in any other kind of fact is refused.
_CAPTURED = (
    ev.ResultRecorded,
    ev.BaselineRecorded,
    ev.TestsWeakened,
    ev.Rechecked,
    ev.RunbookFollowed,
    ev.DeliveryPushed,
    ev.AttemptSubmitted,
    ev.AttemptEnded,
    ev.QuestionAsked,
    ev.Reviewed,
    ev.Discovered,
    ev.LessonsRecalled,
    ev.Surveyed,
)
# An inherited history only gets a warning, which is not worth reading every old version of a lock file for.
_OLD_BYTES_PER_FILE = 10_000_000


class Guard:
    def __init__(self, allow_secrets: bool = False) -> None:
        self._allow_secrets = allow_secrets
        self._checked_bundles: set[str] = set()
        self._checked_commits: set[tuple[str, str]] = set()  # They come again when they are saved.

    def admit(self, journal: Journal, facts: Sequence[Fact], signature: str) -> list[Fact]:
        """The facts as they may be appended to the journal. `signature` is what the event says of its writer."""
        admitted = [_redacted(fact, journal) if _is_captured(fact) else fact for fact in facts]
        self.check_text(
            "The name of the agent or its model", well_formed(signature).encode(), partial(_quotable, journal)
        )
        self.check_facts(admitted, journal.blobs.read, journal)
        return admitted

    def check_facts(self, facts: Iterable[Fact], content: Callable[[str], bytes], journal: Journal) -> None:
        """Check facts that are about to enter `journal`, and the blobs that they name, which `content` gives."""
        stored = partial(_quotable, journal)
        for fact in facts:
            if isinstance(fact, ev.Revised):
                if fact.blob and fact.origin != "merge":  # A merge is made only of versions that were admitted.
                    self.check_revision(journal, fact.path, content(fact.blob))
            elif not isinstance(fact, ev.SourceAdded | ev.CodeSaved | ev.Delivered):  # Revisions and bundles.
                for blob in blobs_of(fact):
                    self.check_text("A text that would be recorded", content(blob), stored)
            for text in _texts(fact.model_dump(warnings=False)):
                self.check_text("The text that you gave", well_formed(text).encode(), stored)

    def check_revision(self, journal: Journal, path: str, data: bytes) -> None:
        """Check a new version of one of an engagement's files."""
        if self._allow_secrets:
            return
        if secret_patterns.secret_name(path) and not _versions(journal, path):
            secret_patterns.check_name(path, data)
        secret_patterns.check(path, data, partial(_quotable, journal, path))
        secret_patterns.check_packed(path, data, partial(_quotable, journal, path))

    def check_file(self, name: str, data: bytes, stored: Stored) -> None:
        """Check the name and the content of a user's file that is kept outside any journal."""
        if not self._allow_secrets:
            secret_patterns.check_file(name, data, stored)
            secret_patterns.check_packed(name, data, lambda: secret_patterns.with_packed(stored() or b""))

    def check_text(self, what: str, data: bytes, stored: Stored) -> None:
        if not self._allow_secrets and blob_id(data) not in self._checked_bundles:
            secret_patterns.check(what, data, stored)

    def check_commits(self, repo: Repo, commit: str, stored: list[str]) -> None:
        """Every version of every file in the new commits goes into a bundle, even one that was deleted since."""
        commits = (repo.slug, repo.new_objects(commit, stored))
        if self._allow_secrets or commits in self._checked_commits:
            return
        try:
            for path in sorted(bundles.added_paths(repo, commit, stored)):
                secret_patterns.check_file(path, b"", partial(bundles.earlier, repo, stored, path))
            for path, data in secret_patterns.suspects(bundles.contents(repo, commit, stored)):
                secret_patterns.check_file(path, data, partial(bundles.earlier, repo, stored, path))
        except Secret as error:
            advice = "Take it out of the commits, not just the latest."
            raise Secret(f"The code cannot be saved. In a new commit, {error.message}", advice) from None
        self._checked_commits.add(commits)

    def bundle(self, repo: Repo, commit: str, stored: list[str], inherited: Sequence[str] = ()) -> bytes | None:
        """A bundle of the new commits, if there are any. It is compressed, so the commits are checked in its place.

        Nobody rewrites a client's history to mend it, so that of the `inherited` commits is not refused.
        """
        data = bundles.create(repo, commit, stored)
        if data:
            self.check_commits(repo, commit, [*stored, *inherited])
            self._checked_bundles.add(blob_id(data))
        return data


class GuardedStore(batching.Batching):
    """A store that refuses to write a secret which it does not hold already."""

    def __init__(self, store: Store, guard: Guard) -> None:
        self.name = store.name
        self.identity = store.identity
        self.cache = store.cache
        self.root = store.root
        self.client = store.client
        self.unguarded = store  # Only for a journal, and for files that are made from nothing but stored text.
        self._guard = guard
        self._journals: dict[str, Journal] = {}

    def afresh(self) -> "GuardedStore":
        """The same store, on the same connections, with no memory of the journals that were opened through this."""
        return GuardedStore(self.unguarded, self._guard)

    def open_journal(self, slug: str) -> Journal:
        """From now on a file, such as a ticket or a checkpoint, may quote what this journal holds."""
        journal = Journal(self.unguarded, slug)
        self._journals = self._journals | {slug: journal}  # Another thread may be reading the old dictionary.
        return journal

    def write(self, path: str, data: bytes) -> None:
        self._guard.check_text(path, data, partial(self._stored, path))
        self.unguarded.write(path, data)

    def listing(self, folder: str) -> Listing:
        return self.unguarded.listing(folder)

    def read(self, path: str, version: str = "") -> bytes | None:
        return self.unguarded.read(path, version)

    def delete(self, path: str) -> None:
        self.unguarded.delete(path)

    def drop_old_versions(self) -> str:
        return self.unguarded.drop_old_versions()

    def clear_cache(self) -> None:
        self.unguarded.clear_cache()

    def lock(self, name: str, wait: bool = True) -> AbstractContextManager[object]:
        return self.unguarded.lock(name, wait)

    def each(self, call: Callable[[T], R], items: Iterable[T]) -> list[R]:
        return self.unguarded.each(call, items)

    def batch(self) -> AbstractContextManager[object]:
        return batching.batch(self.unguarded)

    def save_now(self) -> None:
        batching.save_now(self.unguarded)

    def once_saved(self, call: Callable[[], object]) -> None:
        batching.once_saved(self.unguarded, call)

    def if_overtaken(self, key: str, settle: batching.Settle) -> None:
        batching.if_overtaken(self.unguarded, key, settle)

    def _stored(self, path: str) -> bytes:
        return b"\n".join([self.read(path) or b"", *map(_quotable, self._journals.values())])


def files_with_secrets(repo: Repo, commit: str, stored: list[str]) -> list[str]:
    """The paths in an inherited history that are named like a secret, or that hold one."""
    found = set(filter(secret_patterns.secret_name, bundles.added_paths(repo, commit, stored)))
    versions = bundles.newest_contents(repo, commit, stored, _OLD_BYTES_PER_FILE)
    unknown = (version for version in versions if version[0] not in found)
    for path, data in secret_patterns.suspects(unknown):
        try:
            secret_patterns.check(path, data)
        except Secret:
            found.add(path)
    return sorted(found)


def _is_captured(fact: Fact) -> bool:
    is_signed_off = isinstance(fact, ev.ResultRecorded) and bool(fact.attested_by)  # A person typed its note.
    return isinstance(fact, _CAPTURED) and not is_signed_off


def _redacted(fact: Fact, journal: Journal) -> Fact:
    """Output was redacted when it was captured, but cutting and joining it can bring a secret out again."""

    def clean(value: Any) -> Any:
        if isinstance(value, str):
            return secret_patterns.redact(value, {}, partial(_quotable, journal))
        if isinstance(value, tuple):
            return tuple(map(clean, value))
        if isinstance(value, ev.Value):
            return value.model_copy(update={name: clean(part) for name, part in value})
        return value

    cleaned: Fact = clean(fact)
    if output := getattr(fact, "output", None):
        text = journal.blobs.read(output).decode(errors="replace")
        return cleaned.model_copy(update={"output": journal.blobs.stage(clean(text).encode())})
    return cleaned


def _texts(value: object) -> Iterator[str]:
    """Every string in a fact's fields, however deep."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts(list(value.items()))
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _texts(part)


def _quotable(journal: Journal, path: str = "") -> bytes:
    """What was allowed once: the text of the events, and every version of the documents and of the file at `path`."""
    parts = [text.encode() for event in list(journal.events.values()) for text in _texts(event.model_dump())]
    for blob in _versions(journal, path, *DOCUMENT_PATHS):
        with suppress(Damaged):
            parts.append(secret_patterns.with_packed(journal.blobs.read(blob)))
    return b"\n".join(parts)


def _versions(journal: Journal, *paths: str) -> set[str]:
    facts = [fact for event in list(journal.events.values()) for fact in event.facts]
    return {fact.blob for fact in facts if isinstance(fact, ev.Revised) and fact.path in paths and fact.blob}
