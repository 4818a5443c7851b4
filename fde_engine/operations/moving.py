"""`phase` and `stop`."""

from collections.abc import Sequence

from fde_engine.engagement import approvals, concerns, gates
from fde_engine.engagement.blockers import Blocker
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.events import Fact, PhaseEntered
from fde_engine.engagement.lifecycle import PHASES, Phase, before, can_move, following
from fde_engine.engagement.snapshot import Engagement
from fde_engine.errors import FdeError, UsageError
from fde_engine.operations import continuity, opening
from fde_engine.operations.context import Context, required
from fde_engine.operations.session import Session
from fde_engine.views import scaffolds
from fde_engine.views.templates import one_line


def move(
    context: Context,
    slug: str,
    target: Phase,
    reason: str = "",
    waiver: str | None = None,
    named: Sequence[str] = (),
    by: str = "",
) -> PhaseEntered:
    if waiver is not None:
        context.require_person("waive")
        waiver = required(waiver, "--waive")
    elif named or by:
        raise UsageError(f"{'--waive-item' if named else '--by'} needs a reason to waive.", 'Add --waive "why".')
    with opening.edit(context, slug, push=True, mirror="make") as session:
        engagement = session.engagement
        if engagement.state.contested:
            fact = _settling(engagement, target, reason.strip())
        elif target not in (allowed := _allowed(engagement)):
            message = f"invalid transition {engagement.phase} -> {target}; allowed: {allowed}."
            raise FdeError("invalid-transition", message, "Go one phase forward, or back to any that was reached.")
        elif before(target, engagement.phase):
            fact = _leaving(engagement, target, reason=reason.strip(), failures=tuple(concerns.failures(engagement)))
        else:
            fact = _leaving(engagement, target, reason=reason.strip())
            if waived := _pass_gate(engagement, waiver, named):
                fact = fact.replace(waiver=waiver, waived_by=one_line(by) or context.settings.agent, waived=waived)
            _save_judged_code(session)
        session.record(fact, *_on_entering(session, target))
        continuity.checkpoint(session)
        return fact


def stop(context: Context, slug: str, reason: str) -> PhaseEntered:
    reason = required(reason, "--reason")
    with opening.edit(context, slug, push=True, mirror="make") as session:
        engagement = session.engagement
        if engagement.state.contested:
            raise _contested(engagement)
        if not can_move(engagement.phase, "stop", "retro"):
            raise FdeError("invalid-transition", f"'{slug}' is in retro already.", "Write the retro to complete it.")
        fact = _leaving(engagement, "retro", reason=reason, stopped=True, failures=tuple(concerns.failures(engagement)))
        session.record(fact)
        continuity.checkpoint(session)
        return fact


def refusal(what: str, blockers: list[Blocker], hint: str) -> FdeError:
    lines = "".join(f"\n  - {blocker}" for blocker in blockers)
    return FdeError("blocked", f"Cannot {what}:{lines}", hint, blockers=[blocker.as_json() for blocker in blockers])


def _allowed(engagement: Engagement) -> list[Phase]:
    source = engagement.phase
    back = [phase for phase in PHASES if engagement.reached(phase) and before(phase, source)]
    return back if source == "retro" else [following(source), *back]


def _pass_gate(engagement: Engagement, waiver: str | None, named: Sequence[str]) -> dict[str, str]:
    """Return what the waiver passes, or refuse with every blocker that remains."""
    blockers, target = gates.blockers(engagement), following(engagement.phase)
    names = {name.strip().upper() for typed in named for name in typed.split(",")}
    if unknown := sorted(names - {item.id for item in engagement.items("VM")}):
        raise FdeError("unknown-item", f"The plan has no check or milestone {unknown[0]}.", "Correct --waive-item.")
    waived = [b for b in blockers if waiver and (b.waiver == "any" or (b.waiver == "named" and b.item in names))]
    remaining = [blocker for blocker in blockers if blocker not in waived]
    if not can_move(engagement.phase, "advance", target, lambda: not remaining):
        raise refusal(
            f"enter {target}", remaining, _why_unwaived(remaining) if waiver else "Clear these, then try again."
        )
    return {blocker.key: blocker.message for blocker in waived}


def _why_unwaived(remaining: list[Blocker]) -> str:
    hints = []
    if by_name := " ".join(f"--waive-item {b.item}" for b in remaining if b.waiver == "named"):
        hints.append(f"A check or milestone is waived only by name: add {by_name}.")
    if never := " ".join(b.message for b in remaining if b.waiver == "never"):
        hints.append(f"This cannot be waived: {never}")
    return " ".join(hints)


def _save_judged_code(session: Session) -> None:
    """A repo can be back at code that passed earlier. The next agent must get that, not the head that it undid."""
    heads, engagement = session.state.heads, session.engagement
    if session.repo and heads and engagement.phase != "plan" and engagement.tree != heads[0].tree:
        from fde_engine.operations.integration import save_head

        save_head(session, session.repo)


def _leaving(engagement: Engagement, target: Phase, **details: object) -> PhaseEntered:
    verified = approvals.covers(engagement, "verification") if engagement.phase == "prototype" else {}
    return PhaseEntered.from_values(
        {"leaves": [engagement.state.visit_id], "source": engagement.phase, "phase": target}
        | {"verified": verified, "tree": engagement.tree, **details}
    )


def _settling(engagement: Engagement, target: Phase, reason: str) -> PhaseEntered:
    """Choose one of the disputed visits, or go back from one. Settling never goes further forward."""
    if not reason:
        raise _contested(engagement)
    tips = {key: entry.fact for key, entry in engagement.state.visits.tips.items()}
    chosen = [key for key, tip in tips.items() if tip.phase == target]
    chosen += [key for key, tip in tips.items() if not before(tip.source if tip.stopped else tip.phase, target)]
    if not chosen:
        message = f"None of the moves in dispute reached {target}."
        raise FdeError("invalid-transition", message, "Settle on one of their phases, or an earlier one.")
    tip = tips[chosen[0]]
    stopped = tip.stopped and target == "retro"
    return PhaseEntered(
        leaves=tuple(dict.fromkeys([chosen[0], *tips])),
        source=tip.source if stopped else tip.phase,
        phase=target,
        reason=reason,
        stopped=stopped,
        verified=tip.verified,
        tree=tip.tree,
    )


def _contested(engagement: Engagement) -> FdeError:
    blocker = next(blocker for blocker in gates.blockers(engagement) if blocker.code == "contested")
    return FdeError("contested", blocker.message, blocker.fix)


def _on_entering(session: Session, phase: Phase) -> list[Fact]:
    """The topics are recorded, not merely scaffolded, so that any agent can take answers at once."""
    if phase != "interview":
        return []
    from fde_engine.operations.learning import recall

    recalled = recall(session)
    topics = scaffolds.topics(session.context.templates, session.engagement, recalled.lessons)
    facts: list[Fact] = [recalled] if recalled.lessons != session.state.lessons else []
    if topics != session.engagement.texts["topics"]:
        facts.append(session.revision(AUTHORED["topics"].path, topics.encode(), "engine"))
    return facts
