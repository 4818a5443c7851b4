"""`status`: where an engagement stands."""

from fde_engine.actions import Json, fact_json
from fde_engine.documents.catalog import DOCUMENTS
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import PhaseEntered
from fde_engine.engagement.state import Entry, State
from fde_engine.render import records
from fde_engine.rules import approvals, cost, evidence, gates
from fde_engine.rules.caveats import caveat_lines, caveats
from fde_engine.rules.platform import data_mode
from fde_engine.rules.round_records import RoundRecord, round_records
from fde_engine.rules.warnings import all_warnings, current_failures, plan_warnings
from fde_engine.session.local_warnings import behind_warnings, unpushed_warnings
from fde_engine.session.session import Session
from fde_engine.session.under_way import next_words, run_notices, under_way


def describe_status(session: Session) -> Json:
    """The first seven keys are the reference tool's, in its order."""
    engagement, state = session.engagement, session.state
    wording = session.context.wording
    warnings = all_warnings(engagement) + unpushed_warnings(session) + behind_warnings(session) + run_notices(session)
    if approvals.approval(engagement, "plan").status != "current":
        warnings += plan_warnings(engagement)
    checks, milestones = evidence.checks(engagement), evidence.milestones(engagement)
    complete = gates.is_complete(engagement)
    return {
        "slug": session.slug,
        "title": state.title or session.slug,
        "phase": engagement.phase,
        "updated_at": state.updated_at,
        "phase_history": [f"{visit.fact.phase} {visit.at}" for visit in state.history],
        "artifacts": {document.path: records.exists(engagement, document) for document in DOCUMENTS.values()},
        "next": str(next_words(session)),
        "blockers": [wording.blocker_json(blocker) for blocker in gates.blockers(engagement)],
        "contested": state.contested,
        "complete": complete,
        "incomplete": bool(engagement.local.faults),
        "cached": session.offline,
        "outcome": _outcome(state, complete),
        "approvals": [
            {"gate": found.gate, "status": found.status, "changed": found.changed, "text": found.describe()}
            for found in approvals.approvals(engagement)
        ],
        "data_mode": data_mode(engagement),
        "checks": [_standing(engagement, check) for check in checks],
        "milestones": [_standing(engagement, milestone) for milestone in milestones],
        "waivers": [_waiver(entry) for entry in state.waivers],
        "questions": [
            {"id": id, "task": attempt.started.task, "from": attempt.agent, "text": text}
            for id, (attempt, text) in state.open_questions.items()
        ],
        "cost": cost.total(cost.counted(state))._asdict(),
        "failures": current_failures(engagement),
        "warnings": [wording.notice(warning) for warning in warnings],
        "platform": state.platform,
        "round": state.round,
        "rounds": [round_json(record) for record in round_records(engagement)],
        "branch": state.branch or None,
        "workdir": state.workdir or None,
        "under_way": [one.as_json() for one in under_way(session)],
        "cancelled": [task.id for task in state.cancelled],
        "notes": list(caveat_lines(engagement, checks + milestones)),
    }


def round_json(record: RoundRecord) -> Json:
    request = record.request
    return {
        "number": record.number,
        "title": record.title,
        "status": record.status,
        "reason": record.reason,
        "request": {"id": request.fact.id, **fact_json(request.fact), "at": request.at} if request else None,
        "milestones": record.milestones,
        "cost": record.cost._asdict(),
        "delivery": record.delivery.as_json() if record.delivery else None,
    }


def _outcome(state: State, complete: bool) -> str | None:
    if state.visit.stopped:
        return "stopped"
    return "finished" if complete else None


def _waiver(entry: Entry[PhaseEntered]) -> Json:
    move = entry.fact
    return {
        "phase": move.source,
        "reason": move.waiver,
        "by": move.waived_by,
        "recorded_by": entry.actor,
        "at": entry.at,
        "blockers": list(move.waived.values()),
    }


def _standing(engagement: Engagement, standing: evidence.Standing) -> Json:
    item, result = standing.item, standing.result
    return {
        "id": item.id,
        "title": item.title,
        "status": standing.status,
        "manual": bool(item.manual),
        "flagged": standing.flagged,
        "result": fact_json(result.fact) if result else None,
        "caveats": [caveat.code for caveat in caveats(engagement, standing)],
    }
