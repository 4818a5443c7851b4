"""Bringing into the journal what happened beside it: outside edits and moves, and sibling revisions."""

from collections.abc import Sequence

from fde_engine.documents.catalog import STATE_FILE
from fde_engine.engagement.facts import Fact, PhaseEntered, Revised, Started
from fde_engine.engagement.fold import visit_id
from fde_engine.engagement.state import State
from fde_engine.errors import FdeError
from fde_engine.git.merge_file import has_markers, merge
from fde_engine.hashing import digest
from fde_engine.phases import PHASES, Phase
from fde_engine.render import state_file
from fde_engine.secret_patterns import Secret, redact
from fde_engine.session.outside import half_written, withheld
from fde_engine.session.outside.outside_edits import outside_edits
from fde_engine.session.session import Session
from fde_engine.text import decode


def has_outside_changes(session: Session) -> bool:
    _withhold_secret_title(session)
    return bool(outside_edits(session) or _outside_moves(session) or _forked(session.state))


def import_outside(session: Session) -> None:
    facts: list[Fact] = []
    _withhold_secret_title(session)
    if not session.state.history:
        facts.append(_outside_start(session))
        session.look_everywhere()
    facts += _outside_moves(session)
    facts += outside_edits(session)
    _record(session, facts)
    while forked := _forked(session.state):
        merged: dict[str, bytes | None] = {}
        for path in forked:
            merged |= _merge_tips(session, path)
        session.look_at(merged)
        _record(session, [session.revision(path, data, "merge") for path, data in merged.items()])


def outside_summary(slug: str, data: bytes) -> tuple[str, Phase]:
    """The title and phase of an engagement that has no journal yet."""
    values = _parse(data).values
    phase = _phase(values.get("phase", ""))
    if phase is None:
        cause = f"its phase is '{values['phase']}'" if "phase" in values else "it names no phase"
        advice = f"Between its opening --- lines it needs 'phase: ' and one of {', '.join(PHASES)}."
        raise FdeError("corrupt", f"engagement.md for '{slug}' exists but does not parse: {cause}.", advice)
    return redact(values.get("title") or slug, {}), phase


def _record(session: Session, facts: Sequence[Fact]) -> None:
    """The operation's id comes from its content, so that two who import the same thing at once agree."""
    session.record(*facts, op=digest([fact.model_dump(mode="json") for fact in facts]))


def _withhold_secret_title(session: Session) -> None:
    """The title is the engine's part of engagement.md, so the check of the user's part does not see it."""
    title = _parse(session.views[STATE_FILE] or b"").values.get("title", "")
    if title != session.state.title:
        try:
            session.context.guard.check_revision(session.journal, STATE_FILE, title.encode())
        except Secret:
            cause = f"the title in {STATE_FILE} holds what looks like a credential."
            withheld.withhold(session, STATE_FILE, cause, "Take it out.")


def _outside_start(session: Session) -> Started:
    data = session.views[STATE_FILE] or b""
    values = _parse(data).values
    title, _ = outside_summary(session.slug, data)
    return Started(title=title, at=values.get("created_at", ""), updated_at=values.get("updated_at", ""))


def _outside_moves(session: Session) -> list[PhaseEntered]:
    """The moves in `phase_history` that extend the journal's."""
    state, data = session.state, session.views[STATE_FILE] or b""
    if state.contested or (state.history and has_markers(data)):  # Two sides of a conflict are no one history.
        return []
    visits = _visits(_parse(data), is_first_import=not state.history)
    known = [visit.fact.phase for visit in state.history] or ["intake"]
    if [phase for phase, _ in visits[: len(known)]] != known:
        return []
    moves = []
    visit, source = state.visit_id, state.phase
    for phase, at in visits[len(known) :]:
        move = PhaseEntered(leaves=(visit,), source=source, phase=phase, ungated=True, at=redact(at, {}))
        moves.append(move)
        visit, source = visit_id(move), phase
    return moves


def _visits(file: state_file.StateFile, is_first_import: bool) -> list[tuple[Phase, str]]:
    """Each phase that the file says was entered, and when."""
    visits: list[tuple[Phase, str]] = []
    for line in file.history:
        name, _, at = line.strip("\"'").partition(" ")
        if phase := _phase(name):
            visits.append((phase, at.strip()))
    if is_first_import:  # The file may have been edited by hand, so its history may lack either end.
        if not visits or visits[0][0] != "intake":
            visits.insert(0, ("intake", ""))
        present = _phase(file.values.get("phase", ""))
        if present and present != visits[-1][0]:
            visits.append((present, ""))
    return visits


def _parse(data: bytes) -> state_file.StateFile:
    is_ours = data.startswith(b"---\n") and b"\nheads: " in data
    if is_ours or not data:  # What the engine wrote is UTF-8, and detecting an encoding is slow.
        return state_file.parse(data.decode(errors="replace"))
    return state_file.parse(decode(data) or "")


def _phase(value: str) -> Phase | None:
    name = value.partition("#")[0].strip().strip("\"'“”‘’").lower()
    return name if name in PHASES else None


def _forked(state: State) -> list[str]:
    return [path for path, lineage in sorted(state.files.items()) if len(lineage.tips) > 1]


def _merge_tips(session: Session, path: str) -> dict[str, bytes | None]:
    lineage = session.state.files[path]
    first, *others = [key for key, tip in lineage.tips.items() if not _is_half_of_a_sibling(session, tip)]
    files = {path: session.blob(lineage.tips[first].blob)}
    done = [first]
    for other in others:
        ancestor = lineage.common_ancestor(done, other)
        base = session.blob(ancestor.blob) if ancestor else None
        files |= merge(path, base, session.blob(lineage.tips[other].blob), files[path])
        done.append(other)
    return files


def _is_half_of_a_sibling(session: Session, tip: Revised) -> bool:
    """A view that was read while it was still arriving, and ahead of its event, was imported as an outside edit."""
    if tip.origin != "outside" or not tip.blob:
        return False
    part = session.journal.blobs.read(tip.blob)
    siblings = [other for other in session.state.files[tip.path].tips.values() if other.blob != tip.blob]
    return any(half_written.is_start_of(part, session.blob(other.blob) or b"") for other in siblings)
