"""Bringing into the journal what happened beside it: outside edits and moves, and sibling revisions."""

from collections.abc import Iterator

from fde_engine import secrets_guard
from fde_engine.documents.catalog import STATE_FILE
from fde_engine.engagement.facts import Fact, PhaseEntered, Started
from fde_engine.engagement.fold import visit_id
from fde_engine.engagement.state import State
from fde_engine.errors import FdeError
from fde_engine.git.merge_file import merge
from fde_engine.hashing import blob_id, digest
from fde_engine.phases import PHASES, Phase
from fde_engine.render import state_file
from fde_engine.session.ownership import own_part
from fde_engine.session.session import Session
from fde_engine.text import decode


def has_outside_changes(session: Session) -> bool:
    return bool(_outside_edits(session) or _outside_moves(session) or _forked(session.state))


def import_outside(session: Session) -> None:
    """Each event's operation id comes from its content, so that two who do this at once agree."""
    facts: list[Fact] = []
    if not session.state.history:
        facts.append(_outside_start(session))
        session.look_everywhere()
    facts += _outside_moves(session)
    facts += [session.revision(path, own, "outside") for path, own in _outside_edits(session).items()]
    _record(session, facts)
    while forked := _forked(session.state):
        merged = {path: data for fork in forked for path, data in _merged(session, fork).items()}
        session.look_at(merged)
        _record(session, [session.revision(path, data, "merge") for path, data in merged.items()])


def outside_summary(slug: str, data: bytes) -> tuple[str, Phase]:
    """The title and phase of an engagement that has no journal yet."""
    found = _parse(data)
    phase = _phase(found.values.get("phase", ""))
    if phase is None:
        cause = f"its phase is '{found.values['phase']}'" if "phase" in found.values else "it names no phase"
        hint = f"Between its opening --- lines it needs 'phase: ' and one of {', '.join(PHASES)}."
        raise FdeError("corrupt", f"engagement.md for '{slug}' exists but does not parse: {cause}.", hint)
    return found.values.get("title") or slug, phase


def _record(session: Session, facts: list[Fact]) -> None:
    session.record(*facts, op=digest([fact.model_dump(mode="json") for fact in facts]))


def _outside_start(session: Session) -> Started:
    data = session.views[STATE_FILE] or b""
    values = _parse(data).values
    title = outside_summary(session.slug, data)[0]
    return Started(title=title, at=values.get("created_at", ""), updated_at=values.get("updated_at", ""))


def _outside_edits(session: Session) -> dict[str, bytes]:
    """Views that hold a version the journal has never had. An older known one is merely stale."""
    edits = {}
    for path, data in sorted(session.views.items()):
        try:
            own = own_part(session.state, path, data)
        except FdeError:
            own = data  # Not text, or too large, but not ours to lose.
        if own is None or path in session.state.sources or session.state.has_held(path, blob_id(own)):
            continue
        try:
            session.context.guard.check_revision(session.journal, path, own)
            edits[path] = own
        except secrets_guard.Secret as error:  # The journal never forgets, so it does not learn this.
            session.context.warn(f"In the store, {error.message} It is left there, outside the engagement.")
            del session.views[path]
    return edits


def _outside_moves(session: Session) -> list[PhaseEntered]:
    """Moves in `phase_history` that extend the journal's."""
    state, found = session.state, _parse(session.views[STATE_FILE] or b"")
    outside = list(_history(found.history)) or [("intake", "")]
    known = [visit.fact.phase for visit in state.history] or ["intake"]
    if not state.history:  # A file that has only ever been outside may have been edited by hand.
        outside = outside if outside[0][0] == "intake" else [("intake", ""), *outside]
        if (phase := _phase(found.values.get("phase", ""))) and phase != outside[-1][0]:
            outside.append((phase, ""))
    if state.contested or [phase for phase, _ in outside[: len(known)]] != known:
        return []
    moves, visit, source = [], state.visit_id, state.phase
    for phase, at in outside[len(known) :]:
        moves.append(PhaseEntered(leaves=(visit,), source=source, phase=phase, ungated=True, at=at))
        visit, source = visit_id(moves[-1]), phase
    return moves


def _parse(data: bytes) -> state_file.StateFile:
    ours = b"\nheads: " in data and data.startswith(b"---\n")
    return state_file.parse(data.decode(errors="replace") if ours else (data and decode(data)) or "")


def _history(lines: list[str]) -> Iterator[tuple[Phase, str]]:
    for line in lines:
        name, _, at = line.strip("\"'").partition(" ")
        if phase := _phase(name):
            yield phase, at.strip()


def _phase(value: str) -> Phase | None:
    name = value.partition("#")[0].strip().strip("\"'“”‘’").lower()
    return name if name in PHASES else None


def _forked(state: State) -> list[str]:
    return [path for path, lineage in sorted(state.files.items()) if len(lineage.tips) > 1]


def _merged(session: Session, path: str) -> dict[str, bytes | None]:
    lineage = session.state.files[path]
    first, *others = lineage.tips
    files, done = {path: session.blob(lineage.tips[first].blob)}, [first]
    for other in others:
        base = lineage.common_ancestor(done, other)
        files |= merge(
            path, session.blob(base.blob if base else None), session.blob(lineage.tips[other].blob), files[path]
        )
        done.append(other)
    return files
