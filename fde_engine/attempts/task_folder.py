"""The folder of one task: its description, a copy of the documents, and the environment that names them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fde_engine.attempts.commands.store_key import without_store_key
from fde_engine.documents.catalog import DOCUMENT_PATHS, ORIGINALS
from fde_engine.git.command import git_environment
from fde_engine.git.scratch import CODE, scratch
from fde_engine.limits import WORKER_FILE_BYTES
from fde_engine.machine.confinement import real
from fde_engine.rules.platform import platform_variables
from fde_engine.session import views
from fde_engine.session.session import Session

# These have a folder to themselves, because most coding agents are given access by the folder.
QUESTION = "ask/question.md"
COMMIT_MESSAGE = "ask/commit-message.txt"
_LONGEST_WORD = 10_000


class TaskFolder(NamedTuple):
    root: Path
    documents: Path
    code: Path
    output: Path | None
    environment: dict[str, str]
    is_code_read_only: bool
    workdir: Path  # The folder of `code` in which commands and workers start.

    @property
    def commit_message(self) -> Path:
        return self.root / COMMIT_MESSAGE

    @property
    def question(self) -> Path:
        return self.root / QUESTION

    def written(self, file: Path) -> bytes:
        """What a worker wrote to a file. A link out of the task's folder is not followed, since we read unconfined."""
        if not (real(file).is_relative_to(real(self.root)) and file.is_file()):
            return b""
        return read_worker_file(file)


def read_worker_file(file: Path) -> bytes:
    with file.open("rb") as opened:
        data = opened.read(WORKER_FILE_BYTES)
    if len(data) < WORKER_FILE_BYTES:
        return data
    # Half a character would spoil the decoding, and half a secret would not be known for one.
    last_gap = max(data.rfind(gap, -_LONGEST_WORD) for gap in (b" ", b"\n"))
    return data[:last_gap]


@contextmanager
def task_folder(
    session: Session, kind: str, id: str, attempt: int = 1, root: Path | None = None, shows_code: bool = False
) -> Iterator[TaskFolder]:
    """With `shows_code`, the description names a checkout that the caller is to make."""
    with scratch(session.memory.key, root) as root:
        writes_text = kind in ("document", "review")
        output = root / f"{id}.md" if writes_text else None
        documents = root / "documents"
        # Originals can be large, so work on code gets them only if a command of the plan reads them.
        with_originals = writes_text or "FDE_SOURCES" in session.engagement.texts["plan"]
        _copy_documents(session, documents, with_originals)
        description = {
            "engagement": session.slug,
            "kind": kind,
            "id": id,
            "attempt": attempt,
            "documents": str(documents),
            "output": str(output) if output else None,
            "resources": _resources(session),
            "code": str(root / CODE) if shows_code else None,
            "question": str(root / QUESTION),
            "commit_message": str(root / COMMIT_MESSAGE) if kind in ("prototype", "milestone") else None,
        }
        (root / "task.json").write_text(json.dumps(description))
        environment = {
            **without_store_key(session, git_environment()),
            "FDE_TASK": str(root / "task.json"),
            "FDE_STORE": session.store.name,
            "FDE_SOURCES": str(documents / ORIGINALS),
            **platform_variables(session.engagement),
        }
        yield TaskFolder(
            root, documents, root / CODE, output, environment, shows_code, root / CODE / session.state.workdir
        )


def _copy_documents(session: Session, folder: Path, with_originals: bool) -> None:
    folder.mkdir()
    paths = {*DOCUMENT_PATHS, *session.state.blobs()}
    if not with_originals:
        request = session.state.requests.get(f"R{session.state.round}")  # The prompt names the files that came with it.
        paths -= session.state.sources.keys() - set(request.fact.sources if request else ())
    blobs = [session.state.blob(path) for path in paths]
    session.journal.blobs.fetch(blob for blob in blobs if blob)
    views.write_copies(session, folder, paths)


def _resources(session: Session) -> list[dict[str, object]]:
    """What has been provisioned on the platform for the code to use."""
    return [made.model_dump(mode="json", exclude={"kind"}) for made in session.state.provisioned.values()]
