"""`approve` and `reject`: a person's ruling at a gate."""

from difflib import unified_diff
from typing import NamedTuple

from fde_engine.documents.catalog import AUTHORED, DOCUMENTS
from fde_engine.documents.conflicted_copies import original_of
from fde_engine.documents.items import Item
from fde_engine.engagement.facts import Approved, Gate, Rejected
from fde_engine.errors import FdeError, required
from fde_engine.remedies import Notice, do
from fde_engine.rules import approvals, gates
from fde_engine.rules.blockers import Blocker
from fde_engine.rules.warnings import approval_warnings
from fde_engine.session import mirror_sync, views
from fde_engine.session.code import client_history
from fde_engine.session.code.surveying import due_survey
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.ownership import own_part
from fde_engine.session.session import Session
from fde_engine.text import one_line


class ShownForApproval(NamedTuple):
    """What a person is shown before they approve."""

    text: str
    changes: str  # A diff against what they last ruled on, if anything.
    code: str


class Granted(NamedTuple):
    approval: Approved
    commands: list[Item]  # Those that the approval allows on this machine.
    changes: dict[str, tuple[str, ...]]  # The existing tests that it allows each milestone to change.
    blockers: list[Blocker]
    warnings: list[Notice]


def shown_for_approval(session: Session, gate: Gate) -> ShownForApproval:
    _require_no_conflict(session, gate)
    code = approvals.version_code(session.engagement, gate)
    text = (views.view(session, DOCUMENTS[gate].path) or b"").decode(errors="replace")
    return ShownForApproval(text, _changes_since_ruling(session, gate), code)


def name_given_before(session: Session) -> str:
    """The name on an approval or rejection that this agent recorded, or else the agent's own."""
    agent = session.context.settings.agent
    return next((ruling.fact.by for ruling in session.state.rulings.values() if ruling.actor == agent), agent)


def _changes_since_ruling(session: Session, gate: Gate) -> str:
    ruling = session.state.rulings.get(gate)
    if ruling is None:
        return ""
    names = _covered_documents(session, gate)
    then = session.engagement.with_versions(ruling.documents, *names)
    changes: list[str] = []
    for name in names:
        path = AUTHORED[name].path
        old, new = then.texts[name].split("\n"), session.engagement.texts[name].split("\n")
        changes += unified_diff(old, new, path, path, lineterm="")
    return "\n".join(changes)


def _covered_documents(session: Session, gate: Gate) -> list[str]:
    return [name for name in approvals.covers(session.engagement, gate) if name in AUTHORED]


def approve(context: Context, slug: str, gate: Gate, by: str, note: str = "", seen: str | None = None) -> Granted:
    """`seen` is the code of the version that the person read, where that is known."""
    context.require_person("approve")
    by = one_line(required(by, "--by"))
    with open_to_edit(context, slug) as session:
        unseen = _push_and_compare(session, gate)
        _require_version(session, gate, seen)
        covers = approvals.covers(session.engagement, gate)
        if changed := " and ".join(unseen):
            raise FdeError("unseen-change", f"{changed} changed in the store since you last saw it.", do("reread"))
        _require_no_conflict(session, gate)
        approval = Approved(gate=gate, by=by, how=context.how, covers=covers, note=one_line(note), link=context.link)
        session.record(*(due_survey(session) if gate == "plan" else ()), approval)
        engagement = session.engagement
        trusted, changes = [], {}
        if gate == "plan" and context.how != "link":  # Nobody at the far end of a link may let commands run here.
            session.memory.set("trusted", engagement.commands_hash)
            trusted, changes = engagement.commands, approvals.allowed_changes(engagement)
            if context.how != "terminal" or seen is None:  # A run at a terminal goes on to ask about it.
                client_history.announce_ahead(session)
        return Granted(approval, trusted, changes, gates.blockers(engagement), approval_warnings(engagement, gate))


def reject(context: Context, slug: str, gate: Gate, by: str, reason: str, seen: str | None = None) -> None:
    context.require_person("reject")
    reason = required(reason, "The reason")
    with open_to_edit(context, slug, push=True) as session:
        _require_document(session, gate)
        _require_version(session, gate, seen)
        covers, by = approvals.covers(session.engagement, gate), one_line(by) or context.settings.agent
        session.record(Rejected(gate=gate, by=by, reason=reason, covers=covers, link=context.link))


def _require_version(session: Session, gate: Gate, seen: str | None) -> None:
    if seen is not None and not approvals.is_code(seen, approvals.version_code(session.engagement, gate)):
        message = f"The {gate} has changed since the version that was read, or '{seen}' is not its code."
        raise FdeError("unseen-change", message, "Nothing was recorded. Show them the present version, and ask again.")


def _push_and_compare(session: Session, gate: Gate) -> list[str]:
    """Push, and name the covered documents that then differ from what the mirror showed."""
    mirror, seen = session.mirror, {}
    for name in _covered_documents(session, gate):
        path = AUTHORED[name].path
        own = own_part(session.state, path, mirror.read(path))
        if own is not None and not mirror_sync.is_scaffold(mirror, path, own):
            seen[path] = own
    mirror_sync.push(session, mirror)
    _require_document(session, gate)
    return [path for path, own in seen.items() if own != session.content(path)]


def _require_no_conflict(session: Session, gate: Gate) -> None:
    """While a document has two versions, nobody can say which of them was approved."""
    paths = {DOCUMENTS[name].path for name in (gate, *_covered_documents(session, gate))}
    for blocker in gates.conflicts(session.engagement):
        if (original_of(blocker.path) or blocker.path) in paths:
            raise FdeError("conflict", f"The {gate} cannot be approved: {blocker.message}", blocker.remedy)


def _require_document(session: Session, gate: Gate) -> None:
    engagement, hint = session.engagement, do("next", session.slug)
    if gate == "verification" and not engagement.reached("prototype"):
        raise FdeError("unwritten", "There is no verification record before the prototype phase.", hint)
    if gate != "verification" and not engagement.texts[gate].strip():
        raise FdeError("unwritten", f"{DOCUMENTS[gate].path} is missing, empty or an untouched scaffold.", hint)
