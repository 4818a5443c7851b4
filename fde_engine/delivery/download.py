"""A delivery made again from the store, to be downloaded. No command is run, and nothing is recorded."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from fde_engine.delivery.archive import write_archive
from fde_engine.delivery.changes import changes_of
from fde_engine.delivery.code import repo_with_the_code
from fde_engine.delivery.pack import Contents, pack_files
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import scratch
from fde_engine.rules import waiting
from fde_engine.rules.deliveries import Delivery
from fde_engine.rules.open_points import open_points
from fde_engine.session.session import Session


def code_zip(session: Session, delivery: Delivery) -> bytes:
    """The same bytes as the pack's .zip."""
    with _made_again(session, delivery) as (_, archive, _):
        return archive.read_bytes()


def documents_zip(session: Session, delivery: Delivery) -> bytes:
    """The rest of the pack."""
    with _made_again(session, delivery) as (repo, archive, lacking):
        points = open_points(waiting.shared(session.engagement), delivery, lacking)
        changes = changes_of(session, repo, delivery.entry.fact)
        contents = Contents(delivery, changes, points, f"{archive.name}, which is a download of its own")
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as zipped:
        for path, data in pack_files(session, contents).items():
            zipped.writestr(f"{session.slug}-documents/{path}", data)
    return packed.getvalue()


@contextmanager
def _made_again(session: Session, delivery: Delivery) -> Iterator[tuple[Repo, Path, list[str]]]:
    """A repo that holds the commit, its .zip, and a sentence for each thing that the .zip lacks."""
    with repo_with_the_code(session) as repo, scratch(session.memory.key) as folder:
        archive = folder / f"{session.slug}.zip"
        yield repo, archive, write_archive(session, repo, delivery.commit, archive)
