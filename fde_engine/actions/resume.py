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
from fde_engine.git import origin
from fde_engine.git.repo import Repo
from fde_engine.machine.mirror import Mirror
from fde_engine.remedies import Action
from fde_engine.render.brief_length import Section
from fde_engine.render.durations import in_hours_or_days
from fde_engine.render.hand_over_brief import hand_over_brief, tail_path
from fde_engine.session import mirror_sync, views
from fde_engine.session.checkpoint import checkpoint_team
from fde_engine.session.code import saved_code, user_repo
from fde_engine.session.code.submodules_and_lfs import complete_new_repo
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_fetch, open_to_read
from fde_engine.session.outside.import_outside import import_outside
from fde_engine.session.ownership import SHARED
from fde_engine.session.session import Session
from fde_engine.store.layout import check_slug, ticket_prefix


class Bus(NamedTuple):
    """What the bus says about an engagement, read afresh."""

    checkpoint: Checkpoint | None = None
    owed: tuple[Ticket, ...] = ()
    is_ours: bool = False  # This engine wrote the checkpoint, so its notes only repeat the journal.

    def as_json(self) -> dict[str, object]:
        owed = [{"ticket": ticket.slug, "assignee": ticket.assignee, "status": ticket.status} for ticket in self.owed]
        if self.checkpoint is None:
            return {"checkpoint": None, "owed": owed}
        times = {"created_at": self.checkpoint.created_at.isoformat(), "age_seconds": _age(self.checkpoint)}
        return {"checkpoint": self.checkpoint._asdict() | times, "owed": owed}

    def sections(self, see: str) -> list[Section]:
        owed = [f"- {ticket.title}: {ticket.status}, with {ticket.assignee} ({ticket.slug})" for ticket in self.owed]
        return [
            Section("Newest checkpoint", 3, self._checkpoint_lines(), see),
            Section("Owed on the bus", 2, owed, see),
        ]

    def _checkpoint_lines(self) -> list[str]:
        found = self.checkpoint
        if found is None:
            return []
        age = in_hours_or_days(_age(found))
        lines = [f"- By {found.agent}, {age} old ({found.created_at:%Y-%m-%dT%H:%M:%SZ}): {found.objective}"]
        if not self.is_ours:
            lines += [f"- Next: {text}" for text in found.next_actions]
            lines += [f"- Open question: {text}" for text in found.open_questions]
            lines += [f"- Decided: {text}" for text in found.decisions]
        return lines


def open_with_bus(context: Context, slug: str) -> tuple[Session, Bus]:
    """The bus is read beside the journal, and trouble with it does not hold back the hand-over brief."""
    check_slug(slug)
    team, prefix = checkpoint_team(context), ticket_prefix(slug)

    def guarded(read: Callable[[], Any]) -> Any:
        try:
            return read()
        except FdeError as error:
            context.warn(f"The hand-over brief lacks what the bus holds. {error.message}")
            return None

    calls: list[Callable[[], Any]] = [
        partial(guarded, lambda: checkpoints.newest(team, prefix.rstrip("-"), checkpoints.members(team))),
        partial(guarded, lambda: tickets.owed(team, prefix)),
        partial(open_to_read, context, slug),
    ]
    newest, owed, session = context.store.each(lambda call: call(), calls)
    ours = tuple(ticket for ticket in owed or () if ticket.fields.get("fde_engagement") == slug)
    return session, Bus(newest, ours, bool(newest) and f"{session.journal.root}/" in newest.artifacts)


def _age(found: Checkpoint) -> int:
    return max(0, int((datetime.now(UTC) - found.created_at).total_seconds()))


def hand_over_text(session: Session, bus: Bus | None = None) -> str:
    """The hand-over brief, with what the bus holds if that was read."""
    wording = session.context.wording
    from_the_bus = bus.sections(wording.reference(Action("see-bus", session.slug))) if bus else []
    return hand_over_brief(session.engagement, wording, _tail(session), from_the_bus)


def _tail(session: Session) -> str:
    """The current phase's first document, without the engine's markers, or nothing if it may not be readable."""
    if session.engagement.local.faults or session.offline:
        return ""
    path = tail_path(session.engagement)
    lines = (views.view(session, path) or b"").decode(errors="replace").split("\n")
    if path in SHARED:
        lines = [line for line in lines if not line.startswith("<!-- fde-engine:")]
    return "\n".join(lines)


def take_over(context: Context, slug: str, folder: Path) -> str:
    """Make `folder` the repo, with the mirror inside it, and say where things are. Nothing there is overwritten."""
    with open_to_fetch(context, slug) as session:
        repo = _restore_code(session, folder) if session.state.heads else None
        session.look_everywhere()
        import_outside(session)
        mirror = Mirror(folder / "fde" / slug)
        mirror_sync.pull(session, mirror, merging=True)
        is_here = folder.resolve() == context.folder.resolve()
        place = "this folder" if is_here else folder
        code = f"The code is in {place}" if repo else "No code has been saved yet"
        sentences = [f"{code}, and the documents are in {mirror.root}."]
        if repo:
            sentences += _about_the_repo(session, repo)
        if not is_here:
            sentences.append(f"Continue from {folder}/.")
        return " ".join(sentences)


def _restore_code(session: Session, folder: Path) -> Repo:
    repo = user_repo.find_repo(session, folder)
    assert repo
    was_empty = not repo.head()
    session.memory.set("landed", "")
    saved_code.restore_origin(session, repo)
    saved_code.catch_up(session, repo)
    if was_empty:
        complete_new_repo(session, repo)
    return repo


def _about_the_repo(session: Session, repo: Repo) -> list[str]:
    sentences, branch = [], session.state.branch
    if branch:
        how = "" if repo.branch() == branch else ", and what was checked out is left as it was"
        sentences.append(f"It is on the branch {branch}{how}.")
    if address := origin.address(repo):
        sentences.append(f"Its remote is {address}.")
    return sentences
