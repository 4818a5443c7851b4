"""`status`, `next`, `resume` and `log`: what can be told from the store."""

from typing import Any

from fde_engine.engagement import approvals, concerns, evidence, gates, spending
from fde_engine.engagement.documents import AUTHORED, DOCUMENT_PATHS, DOCUMENTS
from fde_engine.engagement.state import State
from fde_engine.engagement.steps import Step, next_step
from fde_engine.errors import FdeError
from fde_engine.operations import mirroring, publishing
from fde_engine.operations.session import Session
from fde_engine.views import log, prompts, records, resume, scaffolds
from fde_engine.views.ownership import SHARED

Json = dict[str, Any]


def status(session: Session) -> Json:
    """The first seven keys are the reference tool's, in its order."""
    engagement, state = session.engagement, session.state
    complete = gates.is_complete(engagement)
    return {
        "slug": session.slug,
        "title": state.title or session.slug,
        "phase": engagement.phase,
        "updated_at": state.updated_at,
        "phase_history": [f"{visit.fact.phase} {visit.at}" for visit in state.history],
        "artifacts": {document.path: records.exists(engagement, document) for document in DOCUMENTS.values()},
        "next": str(next_step(engagement)),
        "blockers": [blocker.as_json() for blocker in gates.blockers(engagement)],
        "contested": state.contested,
        "complete": complete,
        "incomplete": bool(engagement.local.faults),
        "cached": session.offline,
        "outcome": "stopped" if state.visit.stopped else "finished" if complete else None,
        "approvals": [
            {"gate": found.gate, "status": found.status, "changed": found.changed, "text": found.describe()}
            for found in approvals.approvals(engagement)
        ],
        "data_mode": evidence.data_mode(engagement),
        "checks": [_standing(check) for check in evidence.checks(engagement)],
        "milestones": [_standing(milestone) for milestone in evidence.milestones(engagement)],
        "waivers": [
            {
                "phase": w.fact.source,
                "reason": w.fact.waiver,
                "by": w.fact.waived_by,
                "recorded_by": w.actor,
                "at": w.at,
                "blockers": [*w.fact.waived.values()],
            }
            for w in state.waivers
        ],
        "questions": [
            {"id": id, "task": attempt.started.task, "from": attempt.agent, "text": text}
            for id, (attempt, text) in state.open_questions.items()
        ],
        "cost": spending.total(spending.counted(state))._asdict(),
        "failures": concerns.failures(engagement),
        "warnings": concerns.warnings(engagement) + unpushed(session) + behind(session),
    }


def step(session: Session, found: Step) -> Json:
    """The step with all that it takes to do it."""
    engagement, mirror = session.engagement, session.mirror.root
    document = AUTHORED.get(found.id) if found.kind == "document" else None
    setting = prompts.Setting(mirror, mirror / document.path if document else None)
    described: Json = {
        "slug": session.slug,
        "phase": engagement.phase,
        "kind": found.kind,
        "id": found.id or None,
        "actor": found.actor,
        "summary": found.summary,
        "command": found.command or None,
        "instructions": instructions(session, found, setting),
        "blockers": [blocker.as_json() for blocker in found.blockers],
        "warnings": [concerns.OFFLINE] * session.offline + unpushed(session) + behind(session),
        "documents": str(mirror),
        "repo": str(session.repo.root) if session.repo else None,
    }
    if document:
        text = engagement.texts[document.name]
        start = text if text.strip() else scaffolds.scaffold(session.context.templates, engagement, document.name)
        described |= {"path": str(setting.output), "text": start}
    if found.kind == "interview":
        described["topics"] = [
            {
                "id": topic.id,
                "title": topic.title,
                "priority": topic.priority,
                "tests": topic.tests,
                "follows": topic.follows,
                "questions": questions,
            }
            for topic in engagement.items("T")
            if (questions := engagement.open_questions(topic))
        ]
        described["proposals"] = [
            {"assumption": assumption.id, "verdict": topic.proposal, "quote": topic.quote}
            for assumption in engagement.items("A")
            if not engagement.is_settled(assumption) and (topic := engagement.proposal(assumption.id))
        ]
    return described


def instructions(session: Session, found: Step, setting: prompts.Setting) -> str:
    paths = [
        source.text for source in session.state.sources.values() if source.text and session.state.blob(source.text)
    ]
    sources = {path: session.text(path) for path in paths} if found.id == "brief" else {}
    return prompts.prompt(session.context.templates, session.engagement, found, setting, sources)


def brief(session: Session, bus: list[resume.Section]) -> str:
    path = resume.first_path(session.engagement)
    readable = not (session.engagement.local.faults or session.offline)
    tail = (publishing.view(session, path) or b"") if readable else b""
    lines = tail.decode(errors="replace").split("\n")
    shown = [line for line in lines if path not in SHARED or not line.startswith("<!-- fde-engine:")]
    return resume.brief(session.engagement, "\n".join(shown), bus)


def entries(session: Session) -> list[Json]:
    return [
        {
            "at": at,
            "actor": actor,
            "kind": fact.kind,
            "text": log.sentence(session.state, fact),
            "fact": fact.values(),
        }
        for fact, at, actor in session.state.entries
    ]


def cost(state: State) -> Json:
    attempts = spending.counted(state)
    return {
        "total": spending.total(attempts)._asdict(),
        "by_phase": {phase: total._asdict() for phase, total in spending.by_phase(state).items()},
        "by_model": {model: total._asdict() for model, total in spending.by_model(state).items()},
        "attempts": [
            {"attempt": a.started.attempt, "task": a.started.task, "phase": a.phase, "worker": a.started.worker}
            | {"outcome": a.ended and a.ended.outcome, **a.usage.values()}
            for a in attempts
        ],
    }


def transcript(session: Session, attempt: str) -> str:
    if attempt not in session.state.attempts:
        hint = f"`fde-engine cost {session.slug}` lists their ids."
        raise FdeError("unknown-item", f"There is no attempt '{attempt}'.", hint)
    return (session.blob(session.state.attempts[attempt].transcript) or b"").decode(errors="replace")


def _standing(standing: evidence.Standing) -> Json:
    item, result = standing.item, standing.result
    found = {"id": item.id, "title": item.title, "status": standing.status, "manual": bool(item.manual)}
    return found | {"flagged": standing.flagged, "result": result and result.fact.values("kind")}


def unpushed(session: Session) -> list[str]:
    try:
        paths = mirroring.edits(session, session.mirror, DOCUMENT_PATHS)
    except FdeError as error:
        return [f"In the mirror, {error.message} {error.hint}"]
    hint = f"Run `fde-engine sync {session.slug} push` for them to count."
    return [f"The mirror has edits to {', '.join(paths)} that are not pushed. {hint}"] if paths else []


def behind(session: Session) -> list[str]:
    if not (repo := session.repo) or not session.is_behind(repo):
        return []
    return [f"This machine lacks the newest code. Run `fde-engine resume {session.slug} --checkout {repo.root}`."]
