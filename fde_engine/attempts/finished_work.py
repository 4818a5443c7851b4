"""Finished work stays on this machine until the store has it. Its commit is held by its attempt's branch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from fde_engine.attempts.do_work import Work
from fde_engine.engagement.state import Attempt
from fde_engine.errors import FdeError
from fde_engine.files import write_atomically
from fde_engine.git.repo import Repo
from fde_engine.hashing import digest
from fde_engine.session.session import Session
from fde_engine.workers.protocol import Report

# These errors say nothing against the work. A folder store whose disk has gone looks empty, hence `not-found`.
_OUTAGES = ("unreachable", "push-refused", "overtaken", "not-found", "busy", "incomplete", "missing")


class _Kept(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", defer_build=True)

    report: Report
    document: bytes
    commit: str
    heard: int = 0


@contextmanager
def keeping(session: Session, attempt: Attempt, work: Work) -> Iterator[None]:
    """Keep the work while the block stores it. It stays if the store fails, or if the process is ended."""
    if attempt.is_delegated and attempt.agent != session.context.settings.agent:  # It lies in the store already.
        yield
        return
    file = _file(session, attempt)
    kept = _Kept(report=work.report, document=work.document, commit=work.commit, heard=work.heard)
    write_atomically(file, kept.model_dump_json().encode())
    try:
        yield
    except FdeError as error:
        if error.code in _OUTAGES:
            error.remedy = error.remedy.plus(f"The work on {attempt.task} is kept, and the same command takes it up.")
        else:
            file.unlink(missing_ok=True)
        raise
    file.unlink(missing_ok=True)


def finished_work(session: Session, attempt: Attempt, repo: Repo | None) -> Work | None:
    """The work that an earlier command could not store, if all of it is still here."""
    try:
        kept = _Kept.model_validate_json(_file(session, attempt).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    if kept.commit and not (repo and repo.has(kept.commit)):
        return None
    return Work(kept.report, document=kept.document, commit=kept.commit, heard=kept.heard)


def sweep_finished_work(session: Session) -> None:
    """Drop what is kept for attempts that have been submitted or have ended."""
    for attempt in session.state.attempts.values():
        if attempt.submitted or attempt.ended:
            _file(session, attempt).unlink(missing_ok=True)


def _file(session: Session, attempt: Attempt) -> Path:
    """The id is hashed, because it comes from the store and so may be no safe name."""
    return session.memory.folder / "finished" / digest(attempt.id)
