"""`approve`, `reject` and `trust`: what only a person may do at a gate."""

from difflib import unified_diff
from typing import NamedTuple

from fde_engine.engagement import approvals, concerns, gates
from fde_engine.engagement.blockers import Blocker
from fde_engine.engagement.documents import AUTHORED, DOCUMENTS
from fde_engine.engagement.events import Approved, Gate, Rejected, Revised
from fde_engine.engagement.items import Item
from fde_engine.errors import FdeError
from fde_engine.operations import mirroring, opening, publishing
from fde_engine.operations.context import Context, required
from fde_engine.operations.session import Session
from fde_engine.views.ownership import own_part
from fde_engine.views.templates import one_line


class Review(NamedTuple):
    """What a person is shown before they approve."""

    text: str
    changes: str  # A diff against what they last ruled on, if anything.
    covers: dict[str, str]


class Granted(NamedTuple):
    approval: Approved
    commands: list[Item]
    blockers: list[Blocker]
    warnings: list[str]


def review(session: Session, gate: Gate) -> Review:
    covers = approvals.covers(session.engagement, gate)
    text = (publishing.view(session, DOCUMENTS[gate].path) or b"").decode(errors="replace")
    changes: list[str] = []
    if ruling := session.state.rulings.get(gate):
        earlier = session.state.entries[: session.state.entries.index(ruling)]
        then = {entry.fact.path: entry.fact.blob for entry in earlier if isinstance(entry.fact, Revised)}
        for path in (AUTHORED[name].path for name in covers if name in AUTHORED):
            old = (session.blob(then.get(path)) or b"").decode(errors="replace")
            changes += unified_diff(old.split("\n"), session.text(path).split("\n"), path, path, lineterm="")
    return Review(text, "\n".join(changes), covers)


def approve(
    context: Context, slug: str, gate: Gate, by: str, note: str = "", shown: dict[str, str] | None = None
) -> Granted:
    """`shown` is what the person was shown, where the engine did the showing."""
    context.require_person("approve")
    by = one_line(required(by, "--by"))
    with opening.edit(context, slug) as session:
        unseen = _push_and_compare(session, gate)
        covers = approvals.covers(session.engagement, gate)
        if unseen or shown not in (None, covers):
            message = f"{' and '.join(unseen) or f'The {gate}'} changed in the store since you last saw it."
            raise FdeError("unseen-change", message, "The mirror is up to date now. Read it, then approve again.")
        approval = Approved(gate=gate, by=by, how=context.how, covers=covers, note=one_line(note))
        session.record(approval)
        if gate == "plan":
            session.memory.set("trusted", session.engagement.commands_hash)
        commands = session.engagement.commands if gate == "plan" else []
        return Granted(
            approval, commands, gates.blockers(session.engagement), list(concerns.about_data(session.engagement))
        )


def reject(context: Context, slug: str, gate: Gate, by: str, reason: str) -> None:
    context.require_person("reject")
    reason = required(reason, "--reason")
    with opening.edit(context, slug, push=True) as session:
        _require_document(session, gate)
        covers = approvals.covers(session.engagement, gate)
        session.record(Rejected(gate=gate, by=one_line(by) or context.settings.agent, reason=reason, covers=covers))


def trust(context: Context, session: Session) -> None:
    """Trust the commands as this session read them, which are those that the person was shown."""
    context.require_person("trust")
    session.memory.set("trusted", session.engagement.commands_hash)


def _push_and_compare(session: Session, gate: Gate) -> list[str]:
    """Push, and name the covered documents that then differ from what the mirror showed."""
    mirror, seen = session.mirror, {}
    for path in (AUTHORED[name].path for name in approvals.covers(session.engagement, gate) if name in AUTHORED):
        own = own_part(session.state, path, mirror.read(path))
        if own is not None and not mirroring.is_scaffold(mirror, path, own):
            seen[path] = own
    mirroring.push(session, mirror)
    _require_document(session, gate)
    return [path for path, own in seen.items() if own != session.content(path)]


def _require_document(session: Session, gate: Gate) -> None:
    engagement, hint = session.engagement, f"See `fde-engine next {session.slug}`."
    if gate == "verification" and not engagement.reached("prototype"):
        raise FdeError("unwritten", "There is no verification record before the prototype phase.", hint)
    if gate != "verification" and not engagement.texts[gate].strip():
        raise FdeError("unwritten", f"{DOCUMENTS[gate].path} is missing, empty or an untouched scaffold.", hint)
