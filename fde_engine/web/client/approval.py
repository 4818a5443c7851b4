"""Reading the whole of what is to be approved, with what has changed in it, and approving or asking for a change."""

from collections.abc import Iterator
from typing import NamedTuple

from fde_engine.actions.approve import approve, reject
from fde_engine.documents.catalog import AUTHORED
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Approved, Gate, Rejected, VerdictGiven
from fde_engine.engagement.state import Entry
from fde_engine.render import report
from fde_engine.rules import approvals, asks
from fde_engine.web.client import pictures
from fde_engine.web.client.changes import Change, Run, changes
from fde_engine.web.client.pages import (
    View,
    asks_for_a_change_too,
    done,
    engagement_of,
    no_page,
    not_saved,
    overtaken,
    view,
    words,
)
from fde_engine.web.visit import Redirect, Visit

_FOUND = {"validated": "true", "killed": "not true", "parked": "not known yet", None: "not known yet"}


class Seen(NamedTuple):
    """A moment at which the documents were seen."""

    place: int  # How many entries the journal had.
    ruling: Entry[Approved | Rejected] | None = None  # With none, it is when the page was opened.


def readable_gates(engagement: Engagement) -> list[Gate]:
    """A draft is not shown until it is ready to be approved, or has been ruled on."""
    awaited = asks.gate_awaiting_approval(engagement)
    return [gate for gate in approvals.GATE_PHASES if gate == awaited or gate in engagement.state.rulings]


def show(visit: Visit) -> View:
    engagement = engagement_of(visit)
    gate = _gate(visit, engagement)
    if gate is None:
        raise no_page()
    seen = _last_seen(visit, engagement, gate)
    return view(
        "approval",
        gate=gate,
        name=asks.NAMES[gate],
        content=report.to_approve(visit.context.templates, engagement, gate, pictures.addresses(visit)),
        code=approvals.version_code(engagement, gate),
        place=len(engagement.state.entries),
        approval=approvals.approval(engagement, gate),
        is_open=_takes_a_ruling(engagement, gate),
        is_optional=not approvals.is_the_clients(engagement, gate),
        has_design="architecture" in readable_gates(engagement),
        seen=seen,
        changes=dict(_changes_since(engagement, gate, seen)) if seen else {},
    )


def post(visit: Visit) -> Redirect:
    engagement = engagement_of(visit)
    gate = _gate(visit, engagement)
    text, code = words(visit.form, "reason"), visit.form.get("version")
    if gate is None or not _takes_a_ruling(engagement, gate):
        raise overtaken("This is no longer waiting for approval. You can still ask for a change from your page.")
    if visit.form.get("decision") == "approve":
        if text:
            raise asks_for_a_change_too()
        approve(visit.context, visit.slug, gate, visit.name, seen=code)
        return done("approved")
    if not text:
        raise not_saved("Please write what you want changed.")
    reject(visit.context, visit.slug, gate, visit.name, text, seen=code)
    return done("objected")


def _gate(visit: Visit, engagement: Engagement) -> Gate | None:
    return next((gate for gate in readable_gates(engagement) if gate == visit.path["gate"]), None)


def _takes_a_ruling(engagement: Engagement, gate: Gate) -> bool:
    """Until the work moves on, a person may change their mind, and a second may have their say."""
    if gate == asks.gate_awaiting_approval(engagement):
        return True
    is_ruled = approvals.approval(engagement, gate).status in ("current", "rejected")
    return is_ruled and engagement.phase == approvals.GATE_PHASES[gate]


def _last_seen(visit: Visit, engagement: Engagement, gate: Gate) -> Seen | None:
    """Reading a page records nothing. So this is the page that was refused, or their last ruling, or else anyone's."""
    entries, opened = engagement.state.entries, visit.form.get("place")
    is_stale = visit.form.get("version") != approvals.version_code(engagement, gate)
    if is_stale and opened in map(str, range(len(entries))):
        return Seen(int(opened))
    anyones = own = None
    for place, entry in enumerate(entries):
        fact = entry.fact
        if isinstance(fact, Approved | Rejected) and fact.gate == gate:
            anyones = Seen(place, Entry(fact, entry.at, entry.actor))
            if fact.by.casefold() == visit.name.casefold():
                own = anyones
    return own or anyones


def _changes_since(engagement: Engagement, gate: Gate, seen: Seen) -> Iterator[tuple[str, list[Change]]]:
    """By the client's name for each thing that the approval covers."""
    entries = engagement.state.entries
    names = [name for name in approvals.covers(engagement, gate) if name in AUTHORED]
    then = engagement.with_versions(entries[seen.place].documents, *names)
    for name in names:
        if found := changes(then.texts[name], engagement.texts[name]):
            yield asks.NAMES[name], found
    if gate == "architecture":
        earlier = (entry.fact for entry in entries[: seen.place])
        verdicts = {fact.assumption: fact.verdict for fact in earlier if isinstance(fact, VerdictGiven)}
        found = []
        for assumption in engagement.items("A"):
            old, new = _FOUND[verdicts.get(assumption.id)], _FOUND[engagement.verdict(assumption.id)]
            if old != new:
                found.append(Change(assumption.title, [Run("removed", old), Run("added", new)]))
        if found:
            yield "answers that it rests on", found
