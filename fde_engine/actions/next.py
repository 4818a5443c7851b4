"""`next`: the one next step, with all that it takes to do it."""

from fde_engine.actions import Json
from fde_engine.attempts.instructions import instructions
from fde_engine.documents.catalog import AUTHORED
from fde_engine.engagement.engagement import Engagement
from fde_engine.remedies import Notice, Remedy
from fde_engine.render import prompts, scaffolds
from fde_engine.rules import guesses, question_batches
from fde_engine.rules.next_step import Step
from fde_engine.rules.proposals import open_proposals
from fde_engine.rules.warnings import OFFLINE
from fde_engine.session.local_warnings import behind_warnings, unpushed_warnings
from fde_engine.session.session import Session
from fde_engine.session.under_way import busy_sentence, run_notices


def describe_step(session: Session, step: Step) -> Json:
    engagement, mirror = session.engagement, session.mirror.root
    wording = session.context.wording
    worded = wording.step(engagement, step)
    warnings = [Notice(OFFLINE)] if session.offline else []
    warnings += unpushed_warnings(session) + behind_warnings(session) + run_notices(session)
    if busy := busy_sentence(session):
        warnings.append(Notice(busy, Remedy("Leave that work to it.")))
    document = AUTHORED.get(step.id) if step.kind == "document" else None
    workplace = prompts.Workplace(mirror, mirror / document.path if document else None)
    described: Json = {
        "slug": session.slug,
        "phase": engagement.phase,
        "kind": step.kind,
        "id": step.id or None,
        "actor": step.actor,
        "summary": worded.summary,
        "command": worded.command or None,
        "instructions": instructions(session, step, workplace),
        "blockers": [blocker.as_json() for blocker in worded.blockers],
        "warnings": [wording.notice(warning) for warning in warnings],
        "documents": str(mirror),
        "repo": str(session.repo.root) if session.repo else None,
    }
    if pictures := session.state.pictures():
        described["pictures"] = [str(mirror / path) for path in pictures]
    if document:
        start = scaffolds.starting_text(session.context.templates, engagement, document.name)
        described |= {"path": str(workplace.output), "text": start}
    if step.kind == "interview":
        described |= {"topics": _open_topics(engagement), "proposals": _proposed_verdicts(engagement)}
        described["proposed_answers"] = [proposal.as_json() for proposal in open_proposals(engagement)]
        described["questions"] = [
            {"topic": one.topic.id, "text": one.text} for one in question_batches.next_batch(engagement)
        ]
    described["guesses"] = [{"id": guess.id, "text": guess.text} for guess in guesses.unconfirmed(engagement)]
    return described


def _open_topics(engagement: Engagement) -> list[Json]:
    return [
        {
            "id": topic.id,
            "title": topic.title,
            "priority": topic.priority,
            "tests": topic.tests,
            "follows": topic.follows,
            "questions": engagement.open_questions(topic),
        }
        for topic in engagement.items("T")
        if engagement.open_questions(topic)
    ]


def _proposed_verdicts(engagement: Engagement) -> list[Json]:
    proposals = []
    for assumption in engagement.items("A"):
        topic = engagement.proposal(assumption.id)
        if topic and not engagement.is_settled(assumption):
            proposals.append({"assumption": assumption.id, "verdict": topic.proposal, "quote": topic.quote})
    return proposals
