"""The steps that need no decision, which the engine takes by itself for `run` and for `--continue`."""

from fde_engine.actions.change import Placement, begin_next_round
from fde_engine.actions.phase import move
from fde_engine.actions.verify import verify
from fde_engine.delegation.review import request_review
from fde_engine.progress import CommandOver, PhaseChanged, RoundBegun
from fde_engine.rules import final_code, reviews, rounds
from fde_engine.rules.next_step import gate_step
from fde_engine.session.code import user_repo
from fde_engine.session.code.surveying import due_survey
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session


def take_own_steps(context: Context, slug: str) -> Session:
    """Take them until the next step is someone else's, and return the engagement as it then stands."""
    while True:
        with open_to_edit(context, slug, push=True, mirror="make") as session:
            session.record(*due_survey(session))
        if not take_own_step(session):
            return session


def take_own_step(session: Session) -> bool:
    """Take the next step if it is one that the engine takes by itself, and say whether it was."""
    context, slug, engagement = session.context, session.slug, session.engagement
    step = gate_step(engagement)
    if step.kind == "advance" and (unchecked := final_code.unchecked(engagement)):
        verify_unasked(context, slug, [item.id for item in unchecked])
        return True
    if step.kind == "advance":
        move(context, slug, engagement.next_phase)
        if engagement.next_phase != "retro" or rounds.has_a_retro(engagement):
            context.progress.tell(PhaseChanged(engagement.next_phase))
        return True
    if step.kind == "round":
        begin_next_round(context, slug, Placement())
        context.progress.tell(RoundBegun(step.id, engagement.by_id[step.id].title))
        return True
    if step.kind == "verify":
        verify_unasked(context, slug, [blocker.item for blocker in step.blockers])
        return True
    if step.kind == "review" and step.task:
        reviewer = reviews.default_reviewer(engagement, step.task)
        if reviewer:
            request_review(context, slug, step.id, reviewer)
            return True
    return False


def verify_unasked(context: Context, slug: str, ids: list[str]) -> None:
    with open_to_edit(context, slug) as session:
        user_repo.ensure_repo(session)
    for run in verify(context, slug, ids, unasked=True):
        context.progress.tell(CommandOver(run.result.item, run.result.passed, str(run)))
