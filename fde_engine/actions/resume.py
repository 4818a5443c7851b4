"""`resume`: taking an engagement up, perhaps on another machine."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from fde_engine.coord import checkpoints, tickets
from fde_engine.coord.checkpoints import Checkpoint
from fde_engine.coord.tickets import Ticket
from fde_engine.errors import FdeError
from fde_engine.machine.mirror import Mirror
from fde_engine.render import resume
from fde_engine.render.resume import Section
from fde_engine.session import mirror_sync, saved_code, views
from fde_engine.session.checkpoint import checkpoint_team
from fde_engine.session.context import Context
from fde_engine.session.import_outside import import_outside
from fde_engine.session.open import open_to_edit, open_to_read
from fde_engine.session.ownership import SHARED
from fde_engine.session.session import Session
from fde_engine.store.layout import check_slug, ticket_prefix


class Bus(NamedTuple):
    """What the bus says about an engagement, read afresh."""

    checkpoint: Checkpoint | None = None
    owed: tuple[Ticket, ...] = ()
    is_ours: bool = False  # The checkpoint repeats the journal.

    def as_json(self) -> dict[str, object]:
        found = self.checkpoint
        checkpoint = found and found._asdict() | {
            "created_at": found.created_at.isoformat(),
            "age_seconds": _age(found),
        }
        owed = [{"ticket": task.slug, "assignee": task.assignee, "status": task.status} for task in self.owed]
        return {"checkpoint": checkpoint, "owed": owed}

    def sections(self) -> list[Section]:
        lines = []
        if found := self.checkpoint:
            hours = _age(found) // 3600
            age = "under an hour" if hours < 1 else f"{hours} hour(s)" if hours < 48 else f"{hours // 24} days"
            lines = [f"- By {found.agent}, {age} old ({found.created_at:%Y-%m-%dT%H:%M:%SZ}): {found.objective}"]
            notes = {"Next": found.next_actions, "Open question": found.open_questions, "Decided": found.decisions}
            lines += [f"- {label}: {text}" for label, texts in notes.items() for text in texts if not self.is_ours]
        owed = [f"- {task.title}: {task.status}, with {task.assignee} ({task.slug})" for task in self.owed]
        see = "`fde-engine resume --json`"
        return [Section("Newest checkpoint", 3, lines, see), Section("Owed on the bus", 2, owed, see)]


def open_with_bus(context: Context, slug: str) -> tuple[Session, Bus]:
    """The bus is read beside the journal, and trouble with it does not hold back the brief."""
    check_slug(slug)
    team, prefix = checkpoint_team(context), ticket_prefix(slug)

    def guarded(read: Callable[[], Any]) -> Any:
        try:
            return read()
        except FdeError as error:
            context.warn(f"The brief lacks what the bus holds. {error.message}")
            return None

    calls: list[Callable[[], Any]] = [
        partial(guarded, lambda: checkpoints.newest(team, prefix.rstrip("-"), checkpoints.members(team))),
        partial(guarded, lambda: tickets.owed(team, prefix)),
        partial(open_to_read, context, slug),
    ]
    newest, owed, session = context.store.each(lambda call: call(), calls)
    ours = tuple(task for task in owed or () if task.fields.get("fde_engagement") == slug)
    return session, Bus(newest, ours, bool(newest) and f"{session.journal.root}/" in newest.artifacts)


def _age(found: Checkpoint) -> int:
    return max(0, int((datetime.now(UTC) - found.created_at).total_seconds()))


def resume_text(session: Session, bus: list[resume.Section]) -> str:
    path = resume.first_path(session.engagement)
    readable = not (session.engagement.local.faults or session.offline)
    tail = (views.view(session, path) or b"") if readable else b""
    lines = tail.decode(errors="replace").split("\n")
    shown = [line for line in lines if path not in SHARED or not line.startswith("<!-- fde-engine:")]
    return resume.brief(session.engagement, session.context.wording, "\n".join(shown), bus)


def take_over(context: Context, slug: str, folder: Path) -> str:
    """Make `folder` the repo, with the mirror inside it, and say where things are. Nothing there is overwritten."""
    with open_to_edit(context, slug, mirror="leave") as session:
        if session.state.heads and (repo := saved_code.find_repo(session, folder)):
            session.memory.set("landed", "")
            saved_code.catch_up(session, repo)
        session.look_everywhere()
        import_outside(session)
        mirror = Mirror(folder / "fde" / slug)
        mirror_sync.pull(session, mirror, merging=True)
        is_here = folder.resolve() == context.folder.resolve()
        place = "this folder" if is_here else folder
        code = f"The code is in {place}" if session.state.heads else "No code has been saved yet"
        onward = "" if is_here else f" Continue from {folder}/."
        return f"{code}, and the documents are in {mirror.root}.{onward}"
