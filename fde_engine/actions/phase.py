"""`phase` and `stop`: recording a move. Whether it is legal is for rules/lifecycle.py to say."""

from collections.abc import Sequence
from typing import NamedTuple

from fde_engine.actions.verify import verify
from fde_engine.attempts.commands.command_run import CommandRun
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Fact, PhaseEntered
from fde_engine.engagement.tasks import TOPICS
from fde_engine.errors import FdeError, required
from fde_engine.git.command import ask
from fde_engine.phases import Phase, before
from fde_engine.remedies import Action, Remedy
from fde_engine.render import scaffolds
from fde_engine.rules import approvals, gates, lifecycle, waivers
from fde_engine.rules.blockers import Blocked, Blocker
from fde_engine.rules.warnings import current_failures
from fde_engine.session import share_lessons
from fde_engine.session.checkpoint import write_checkpoint
from fde_engine.session.code import saved_code, user_repo
from fde_engine.session.code.surveying import due_survey
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.text import one_line


class Waiver(NamedTuple):
    reason: str
    items: Sequence[str] = ()  # The checks and milestones that it names, as they were typed.
    by: str = ""


def move(context: Context, slug: str, target: Phase, reason: str = "", waiver: Waiver | None = None) -> PhaseEntered:
    if waiver:
        context.require_person("waive")
        required(waiver.reason, "The reason for the waiver")
    reason = reason.strip()
    with open_to_edit(context, slug, push=True, mirror="make") as session:
        engagement = session.engagement
        if engagement.state.contested and not reason:
            raise _contested(engagement)
        waived = _waived(engagement, target, waiver)
        if not lifecycle.can_enter(engagement, target, waived):
            raise _refusal(engagement, target, waived, waiver)

        if engagement.state.contested:
            fact = _settling(engagement, target, reason)
        elif before(target, engagement.phase):
            fact = _leaving(engagement, target, reason=reason, failures=current_failures(engagement))
        else:
            fact = _leaving(engagement, target, reason=reason, **_waiver_fields(context, waiver, waived))
            _save_judged_code(session)
            if target == "prototype":
                fact = fact.model_copy(update={"commit": _code_before_work(session)})
        session.record(fact, *_on_entering(session, target))
        if target in ("architecture", "plan"):  # Their scaffolds are about to be written.
            session.record(*due_survey(session))
        write_checkpoint(session)
        return fact


def check_final_code(context: Context, slug: str, waiver: Waiver | None = None) -> list[CommandRun]:
    """Run what leaving the build still needs run on the final code, if nothing else stands in the way."""
    with open_to_edit(context, slug, push=True) as session:
        if session.state.phase != "build" or not session.engagement.trusted or not user_repo.find_repo(session):
            return []
        engagement = session.engagement
        waived = _waived(engagement, "retro", waiver)
        remaining = [blocker for blocker in gates.blockers_to_leave(engagement) if blocker not in waived]
    if not remaining or any(blocker.code != "unchecked-code" for blocker in remaining):
        return []
    return verify(context, slug, [blocker.item for blocker in remaining], unasked=True)


def stop(context: Context, slug: str, reason: str) -> PhaseEntered:
    context.require_person("stop the engagement")
    reason = required(reason, "The reason")
    with open_to_edit(context, slug, push=True, mirror="make") as session:
        engagement = session.engagement
        if not lifecycle.can_stop(engagement):
            if engagement.state.contested:
                raise _contested(engagement)
            raise FdeError("invalid-transition", f"'{slug}' is in retro already.", "Write the retro to complete it.")
        fact = _leaving(engagement, "retro", reason=reason, stopped=True, failures=current_failures(engagement))
        session.record(fact)
        write_checkpoint(session)
        return fact


def _waived(engagement: Engagement, target: Phase, waiver: Waiver | None) -> list[Blocker]:
    """The blockers that the waiver passes. Only a move forward has a gate."""
    if waiver is None or not before(engagement.phase, target):
        return []
    named = {id.strip().upper() for typed in waiver.items for id in typed.split(",")}
    if unknown := sorted(named - {item.id for item in engagement.items("VM")}):
        raise FdeError("unknown-item", f"The plan has no check or milestone {unknown[0]}.", "Correct the waiver.")
    return waivers.waivable(gates.blockers_to_leave(engagement), named)


def _waiver_fields(context: Context, waiver: Waiver | None, waived: list[Blocker]) -> dict[str, object]:
    if not (waiver and waived):
        return {}
    return {
        "waiver": waiver.reason.strip(),
        "waived_by": one_line(waiver.by) or context.settings.agent,
        "waived": {blocker.key: blocker.message for blocker in waived},
    }


def _refusal(engagement: Engagement, target: Phase, waived: list[Blocker], waiver: Waiver | None) -> FdeError:
    """Why the table refused the move."""
    if engagement.state.contested:
        message = f"None of the moves in dispute reached {target} in this round."
        return FdeError("invalid-transition", message, "Settle on one of their phases, or an earlier one.")
    allowed = lifecycle.allowed_phases(engagement)
    if target not in allowed:
        message = f"invalid transition {engagement.phase} -> {target}; allowed: {allowed}."
        return FdeError("invalid-transition", message, "Go one phase forward, or back to any that was reached.")
    remaining = [blocker for blocker in gates.blockers_to_leave(engagement) if blocker not in waived]
    return Blocked(f"enter {target}", remaining, _why_unwaived(remaining) if waiver else "Clear these, then try again.")


def _why_unwaived(remaining: list[Blocker]) -> Remedy:
    advice, actions = [], []
    if never := [blocker.message for blocker in remaining if blocker.waiver == "never"]:
        advice.append(f"This cannot be waived: {' '.join(never)}")
    if by_name := [blocker.item for blocker in remaining if blocker.waiver == "named"]:
        advice.append("A check or milestone is waived only by name.")
        actions.append(Action("waive-items", subject=",".join(by_name)))
    return Remedy(" ".join(advice), *actions)


def _save_judged_code(session: Session) -> None:
    """A repo can be back at code that passed earlier. The next agent must get that, not the head that it undid."""
    heads, engagement = session.state.heads, session.engagement
    if session.repo and heads and engagement.phase != "plan" and engagement.tree != heads[0].tree:
        saved_code.save_head(session, session.repo)


def _code_before_work(session: Session) -> str | None:
    """HEAD of the repo at hand. It is only looked at, since the code may yet be started somewhere else."""
    if session.repo:
        return session.repo.recent_head or None
    return ask(session.context.folder, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")


def _leaving(engagement: Engagement, target: Phase, **details: object) -> PhaseEntered:
    fields = {
        "leaves": [engagement.state.visit_id],
        "source": engagement.phase,
        "phase": target,
        "tree": engagement.tree,
    }
    verified = approvals.covers(engagement, "verification") if engagement.phase == "prototype" else {}
    return PhaseEntered.model_validate({**fields, "verified": verified, **details})


def _settling(engagement: Engagement, target: Phase, reason: str) -> PhaseEntered:
    """A move that leaves every visit in dispute, and carries on from the one that reached `target`."""
    tips = engagement.state.visits.tips
    chosen = lifecycle.disputed_visits_reaching(engagement, target)[0]
    visit = tips[chosen].fact
    stopped = visit.stopped and target == "retro"
    return PhaseEntered(
        leaves=tuple(dict.fromkeys([chosen, *tips])),
        source=visit.source if stopped else visit.phase,
        phase=target,
        reason=reason,
        stopped=stopped,
        verified=visit.verified,
        tree=visit.tree,
    )


def _contested(engagement: Engagement) -> FdeError:
    blocker = next(blocker for blocker in gates.blockers(engagement) if blocker.code == "contested")
    return FdeError("contested", blocker.message, blocker.remedy)


def _on_entering(session: Session, phase: Phase) -> list[Fact]:
    """The topics are recorded, not merely scaffolded, so that any agent can take answers at once."""
    if phase != "interview":
        return []
    facts: list[Fact] = []
    recalled = share_lessons.recall(session)
    if recalled.lessons != session.state.lessons:
        facts.append(recalled)
    topics = scaffolds.topics(session.context.templates, session.engagement)
    if topics != session.engagement.texts["topics"]:
        facts.append(session.revision(TOPICS.document.path, topics.encode(), "engine"))
    return facts
