"""Noticing that the plan changed under a worker. Nobody can tell who changed it, so a person has to look."""

from collections.abc import Iterator

from fde_engine.attempts.ending import end_attempt
from fde_engine.documents.catalog import AUTHORED
from fde_engine.engagement.state import Attempt
from fde_engine.errors import FdeError
from fde_engine.remedies import Action, Remedy
from fde_engine.session import mirror_sync
from fde_engine.session.session import Session
from fde_engine.workers.protocol import Report

PLAN_CHANGED = "plan-changed"
_PLAN = AUTHORED["plan"].path
_WATCHED_FIELDS = ("Run", "Accept", "Serve", "Ready", "Changes", "Protects", "Env")


def stop_if_plan_changed(at_start: Session, now: Session, attempt: Attempt, report: Report | None = None) -> None:
    """End the attempt and withdraw this machine's trust, if what judges the work changed while it was being done."""
    changes = changes_under(at_start, now, attempt)
    if not changes:
        return
    now.memory.set("trusted", "")
    now.refresh()
    headline = f"The plan's commands changed while a worker was running on {attempt.task}"
    listed = "".join(f"\n  - {change}" for change in changes)
    end_attempt(now, attempt, "superseded", detail=f"{headline}:{listed}", report=report)

    message = f"{headline}, so its work did not land, and this machine no longer trusts them."
    ruling = now.state.rulings.get("plan")
    if ruling and ruling.fact.kind == "approved" and ruling != at_start.state.rulings.get("plan"):
        message += f" An approval of the plan in the name of {ruling.fact.by} was recorded in that time too."
    advice = (
        f"Read {_PLAN}. If no person made the change, undo it and approve the plan again. "
        "If one did, approve it or trust its commands. Then run again."
    )
    remedy = Remedy(advice, Action("approve", now.slug, "plan"), Action("trust", now.slug))
    raise FdeError(PLAN_CHANGED, f"{message}{listed}\n", remedy, changes=changes)


def changes_under(at_start: Session, now: Session, attempt: Attempt) -> list[str]:
    """A sentence for each watched field that has differed since a worker on this machine began to write code."""
    if attempt.is_delegated or not attempt.task.is_code:
        return []
    later_plans = list(_plans_since(at_start, now))
    if not later_plans:
        return []
    before = _watched(at_start, at_start.text(_PLAN))
    changes = []
    for text in later_plans:
        after = _watched(now, text)
        for name in before | after:
            if before.get(name) != after.get(name):
                changes.append(f"{name} was {before.get(name, 'not there')}, and became {after.get(name, 'nothing')}.")
    return list(dict.fromkeys(changes))


def _plans_since(at_start: Session, now: Session) -> Iterator[str]:
    """Every new version counts, since one that was undone again may have let a gate pass. So does an unpushed edit."""
    known = at_start.state.files[_PLAN].versions
    for key, revision in now.state.files[_PLAN].versions.items():
        if key not in known:
            yield (now.blob(revision.blob) or b"").decode(errors="replace")
    for edited in mirror_sync.edits(now, now.mirror, [_PLAN]).values():
        yield (edited or b"").decode(errors="replace")


def _watched(session: Session, plan: str) -> dict[str, str]:
    """The fields that decide what runs and what counts as a pass, each under a name such as "M1's Accept"."""
    return {
        f"{item.id}'s {key}": f"`{value}`"
        for item in session.engagement.with_texts({"plan": plan}).items("SVM")
        for key, value in item.written_fields()
        if key in _WATCHED_FIELDS or (key, value) == ("Kind", "suite")
    }
