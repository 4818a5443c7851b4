"""What stands between an engagement and its next phase, in the order in which to clear it."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from fde_engine.documents.conflicted_copies import original_of
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Gate
from fde_engine.engagement.tasks import Task
from fde_engine.phases import PHASES, Phase
from fde_engine.remedies import Action, Remedy, do
from fde_engine.rules import evidence, final_code, reviews, rounds, test_results, waivers
from fde_engine.rules.approvals import approval
from fde_engine.rules.blockers import Blocker, StepKind
from fde_engine.rules.document_rules import validate
from fde_engine.rules.evidence import Standing
from fde_engine.rules.interview_gate import interview_is_finished, nothing_is_disputed
from fde_engine.rules.platform import platforms_in_use

Rule = Callable[[Engagement], Iterable[Blocker]]

NEEDS_ARE_DUE = "needs-unweighed"  # An author may clear this blocker by handing the document back as it was.


def blockers(engagement: Engagement) -> list[Blocker]:
    return list(_blockers(engagement))


@lru_cache(maxsize=2)  # An Engagement never changes, and one command asks many times.
def _blockers(engagement: Engagement) -> tuple[Blocker, ...]:
    found = lasting_blockers(engagement)
    for rule in (*_ON_LEAVING.get(engagement.phase, ()), *_lasting_rules(engagement, engagement.phase)):
        found += rule(engagement)
    return tuple(found)


def blockers_to_leave(engagement: Engagement) -> list[Blocker]:
    """The blockers, and at the end of the build the commands still to run. A move runs those itself where it can."""
    found = blockers(engagement)
    listed = {blocker.item for blocker in found if blocker.waiver == "named"}
    for item in final_code.unchecked(engagement):
        if item.id not in listed:
            message = f"{item.id} ({item.title}) has not been run on the final code."
            remedy, item_hash = do("verify", engagement.slug), engagement.item_hash(item)
            found.append(Blocker("unchecked-code", message, remedy, "verify", item.id, "named", item.id, item_hash))
    return found


def lasting_blockers(engagement: Engagement) -> list[Blocker]:
    """What stops work as well as forward moves: a doubtful journal, or an earlier phase's gate come undone."""
    found = list(_integrity(engagement))
    if engagement.phase == "retro":
        return found
    for phase in PHASES[: PHASES.index(engagement.phase)]:
        waived = waivers.keys_in_force(engagement, phase)
        for rule in _lasting_rules(engagement, phase):
            found += [blocker for blocker in rule(engagement) if blocker.key not in waived]
    return found


def is_complete(engagement: Engagement) -> bool:
    return engagement.phase == "retro" and not blockers(engagement)


def round_is_over(engagement: Engagement) -> bool:
    """Whether nothing is left but the requests that wait for rounds of their own."""
    return engagement.phase == "retro" and all(blocker.code == "queued" for blocker in blockers(engagement))


def _lasting_rules(engagement: Engagement, phase: Phase) -> tuple[Rule, ...]:
    return (_LASTING_IN_A_ROUND if engagement.request else _LASTING).get(phase, ())


def repair_remedy(engagement: Engagement) -> Remedy:
    """What to do about a journal that cannot be read whole."""
    action = Action("upgrade" if engagement.local.needs_upgrade else "doctor", engagement.slug)
    return Remedy("Nothing can be decided until the journal reads whole.", action)


def _integrity(engagement: Engagement) -> Iterator[Blocker]:
    slug, state = engagement.slug, engagement.state
    for fault in engagement.local.faults:
        yield Blocker("incomplete", fault, repair_remedy(engagement), "repair", waiver="never")
    if state.contested:
        moves = " and ".join(f"to {tip.fact.phase} ({tip.actor})" for tip in state.visits.tips.values())
        message = f"Moves made at the same time disagree: {moves}."
        yield Blocker("contested", message, do("settle", slug), "settle", waiver="never")
    yield from conflicts(engagement)


def conflicts(engagement: Engagement) -> Iterator[Blocker]:
    for path in engagement.state.conflicts():
        if original := original_of(path):
            message = f"{path} is a conflicted copy of {original}."
            advice = f"Merge what is right of it into {original}, and delete the copy."
            remedy = Remedy(advice, Action("push", engagement.slug))
        else:
            message = f"{path} holds two edits that overlap."
            remedy = Remedy("Keep what is right of each.", Action("edit", engagement.slug, path))
        yield Blocker("conflict", message, remedy, "resolve", path, "never", path=path)


def _written(name: str) -> Rule:
    """The document meets its rules, and then has any review that it needs."""

    def rule(engagement: Engagement) -> Iterable[Blocker]:
        return validate(engagement, name) or reviews.blockers(engagement, Task.from_id(name))

    return rule


def _approved(gate: Gate) -> Rule:
    def rule(engagement: Engagement) -> Iterator[Blocker]:
        found = approval(engagement, gate)
        if found.status == "current":
            return
        code = "unapproved" if found.status == "missing" else f"approval-{found.status}"
        message = f"The {gate} {'was' if found.ruling else 'is'} {found.describe().rstrip('.')}."
        approve = Action("approve", engagement.slug, gate)
        # The engine writes the verification record, so no author can revise one that was rejected.
        if found.status == "rejected" and gate != "verification":
            yield Blocker(code, message, Remedy("Revise it first.", approve), "document", gate, "never")
        else:
            yield Blocker(code, message, Remedy("Review it first.", approve), "approve", gate, "never")

    return rule


def _needs_are_amended(engagement: Engagement) -> Iterable[Blocker]:
    if not engagement.request or not engagement.texts["architecture"].strip():
        return []
    if not rounds.needs_are_due(engagement):
        return _written("architecture")(engagement)
    message = f"The needs have not been weighed against {engagement.request.id}."
    remedy = Remedy("Amend architecture.md if the request changes what the product must do. If not, go on to plan.md.")
    return [Blocker(NEEDS_ARE_DUE, message, remedy, "document", "architecture")]


def _retro_is_written(engagement: Engagement) -> Iterable[Blocker]:
    return _written("retro")(engagement) if rounds.has_a_retro(engagement) else []


def _no_request_waits(engagement: Engagement) -> Iterator[Blocker]:
    for request in engagement.state.queue[:1]:
        message = f"{request.id} ({request.title}) waits for its round."
        step: StepKind = "request" if request.link else "round"
        yield Blocker("queued", message, do("begin-round", engagement.slug), step, request.id, "never")


def _checks_passed(engagement: Engagement) -> list[Blocker]:
    checks = evidence.checks(engagement)
    if not checks:
        remedy = Remedy("Add checks to plan.md and approve it again.")
        return [Blocker("no-checks", "The plan has no checks, so nothing is verified.", remedy, "waive", "plan")]
    has_prototype = any(evidence.has_landed_result(engagement, check.item.id) for check in checks)
    found = [
        _unproven(engagement, check, _step_for_check(engagement, check, has_prototype))
        for check in checks
        if check.status != "passed"
    ]
    return _in_order(found, "verify", "prototype", "attest")


def _step_for_check(engagement: Engagement, check: Standing, has_prototype: bool) -> StepKind:
    """A check that has not been tried on the present prototype only needs running. Otherwise it needs code."""
    if check.item.manual:
        return "attest"
    if not has_prototype:
        return "prototype"
    if check.result is None:
        return "verify"
    result = check.result.fact
    failed_an_attempt = check.status == "failed" and not result.landed
    return "prototype" if failed_an_attempt or result.tree == engagement.tree else "verify"


def _platforms_are_satisfied(engagement: Engagement) -> Iterator[Blocker]:
    for platform in platforms_in_use(engagement):
        yield from platform.prototype_blockers(engagement)


def _milestones_passed(engagement: Engagement) -> list[Blocker]:
    milestones = evidence.milestones_in_play(engagement)
    if not milestones:
        remedy = Remedy("Add milestones to plan.md and approve it again.")
        return [Blocker("no-milestones", "The plan has no milestones, so nothing is built.", remedy, "waive", "plan")]
    unproven: list[Blocker] = []
    unreviewed: list[Blocker] = []
    for milestone in milestones:
        if milestone.status == "passed":
            unreviewed += reviews.blockers(engagement, Task.from_id(milestone.item.id))
        else:
            step: StepKind = "verify" if _may_only_need_running(engagement, milestone) else "milestone"
            unproven.append(_unproven(engagement, milestone, step))
    return _in_order(unproven, "verify", "milestone") + _in_order(unreviewed, "milestone", "review", "collect")


def _may_only_need_running(engagement: Engagement, milestone: Standing) -> bool:
    """A round that rewords a need leaves the work on it to the request's own milestone."""
    if milestone.status == "stale" and engagement.request:
        return rounds.was_built_earlier(engagement, milestone.item)
    return milestone.status == "outdated"


def _final_checks_hold(engagement: Engagement) -> Iterator[Blocker]:
    """A suite or a deployment check that the build has broken. Mending it falls to the last milestone."""
    milestones = evidence.milestones_in_play(engagement)
    for check in final_code.final_checks(engagement):
        found = evidence.standing(engagement, check)
        if found.status != "failed" or found.result is None:
            continue
        if found.result.fact.tree == engagement.tree and milestones:
            yield _unproven(engagement, found, "milestone")._replace(subject=milestones[-1].item.id)
        else:
            yield _unproven(engagement, found, "verify")


def _new_manual_checks_passed(engagement: Engagement) -> Iterator[Blocker]:
    for check in rounds.new_checks(engagement):
        found = evidence.standing(engagement, check)
        if check.manual and found.status != "passed":
            yield _unproven(engagement, found, "attest")


def _unproven(engagement: Engagement, standing: Standing, step: StepKind) -> Blocker:
    item, slug = standing.item, engagement.slug
    message = f"{item.id} ({item.title}) {standing.describe()}"
    if standing.status == "failed" and standing.result:
        message += f" ({test_results.describe(standing.result.fact)})"
    if step == "attest":
        remedy = Remedy("A person must do it, and then sign it off.", Action("attest", slug, item.id))
    elif step == "verify":
        remedy = do("verify", slug, item.id)
    elif standing.result and standing.result.fact.before_work and standing.status == "failed":
        advice = "Add a test that fails without the change, or correct its Accept command. If the change was made"
        remedy = Remedy(f"{advice} before the request, or alters no behaviour, say so in its Upkeep field.")
    else:
        remedy = Remedy("Commit code that passes it.", Action("verify", slug, item.id))
    return Blocker(standing.status, f"{message}.", remedy, step, item.id, "named", item.id, engagement.item_hash(item))


def _in_order(found: list[Blocker], *steps: StepKind) -> list[Blocker]:
    return sorted(found, key=lambda blocker: steps.index(blocker.step))


# Checked only while the engagement is in the phase.
_ON_LEAVING: dict[Phase, tuple[Rule, ...]] = {
    "interview": (_written("topics"), interview_is_finished),
    "prototype": (_checks_passed, _platforms_are_satisfied),
    "build": (_milestones_passed, _final_checks_hold, _new_manual_checks_passed),
    "retro": (_retro_is_written, _no_request_waits),
}

# Checked in the phase and in every later one, so that a later edit cannot slip past a gate.
_LASTING: dict[Phase, tuple[Rule, ...]] = {
    "intake": (_written("brief"),),
    "interview": (nothing_is_disputed,),
    "architecture": (_written("architecture"), _approved("architecture")),
    "plan": (_written("plan"), _approved("plan")),
    "prototype": (_approved("verification"),),
}

# The plan's approval covers the architecture too, so a round takes that one alone.
_LASTING_IN_A_ROUND: dict[Phase, tuple[Rule, ...]] = {
    "interview": (nothing_is_disputed,),
    "plan": (_needs_are_amended, _written("plan"), _approved("plan")),
}
