"""The folder of one task: its description, a copy of the documents, and the environment that names them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fde_engine.documents.catalog import DOCUMENT_PATHS, ORIGINALS
from fde_engine.files import write_atomically
from fde_engine.git.command import git_environment
from fde_engine.git.scratch import CODE, scratch
from fde_engine.rules.platform import platform_variables
from fde_engine.session import views
from fde_engine.session.session import Session
from fde_engine.store.layout import is_safe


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
            if (data := views.view(session, path)) is not None:
                write_atomically(documents / path, data)
        task = {"engagement": session.slug, "kind": kind, "id": id, "attempt": attempt}
        places = {"documents": str(documents), "output": output and str(output)}
        made = {
            "resources": [made.model_dump(mode="json", exclude={"kind"}) for made in session.state.provisioned.values()]
        }
        (root / "task.json").write_text(json.dumps(task | places | made))
        variables = {"FDE_TASK": str(root / "task.json"), "FDE_STORE": session.store.name}
        variables["FDE_SOURCES"] = str(documents / ORIGINALS)
        variables |= platform_variables(session.engagement)
        yield TaskFolder(root, documents, root / CODE, output, git_environment() | variables)
