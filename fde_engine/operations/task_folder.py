"""The folder of one task: its description, a copy of the documents, and the environment that names them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fde_engine.engagement import resources
from fde_engine.engagement.documents import DOCUMENT_PATHS, ORIGINALS
from fde_engine.files import write_atomically
from fde_engine.operations import publishing
from fde_engine.operations.session import Session
from fde_engine.stores.layout import is_safe
from fde_engine.workspace import git
from fde_engine.workspace.scratch import CODE, scratch


class TaskFolder(NamedTuple):
    root: Path
    documents: Path
    code: Path
    output: Path | None
    environment: dict[str, str]


@contextmanager
def task_folder(session: Session, kind: str, id: str, attempt: int = 1) -> Iterator[TaskFolder]:
    with scratch(session.memory.key) as root:
        documents, output = root / "documents", root / f"{id}.md" if kind in ("document", "review") else None
        documents.mkdir()
        paths = {*DOCUMENT_PATHS, *session.state.blobs()}
        if not output and "FDE_SOURCES" not in session.engagement.texts["plan"]:
            paths -= session.state.sources.keys()  # Originals can be large.
        session.journal.fetch(blob for path in paths if (blob := session.state.blob(path)))
        for path in filter(is_safe, paths):
            if (data := publishing.view(session, path)) is not None:
                write_atomically(documents / path, data)
        task = {"engagement": session.slug, "kind": kind, "id": id, "attempt": attempt}
        places = {"documents": str(documents), "output": output and str(output)}
        made = {"resources": [made.values("kind") for made in session.state.provisioned.values()]}
        (root / "task.json").write_text(json.dumps(task | places | made))
        variables = {"FDE_TASK": str(root / "task.json"), "FDE_STORE": session.store.name}
        variables["FDE_SOURCES"] = str(documents / ORIGINALS)
        variables |= resources.variables(session.engagement)
        yield TaskFolder(root, documents, root / CODE, output, git.environment() | variables)
