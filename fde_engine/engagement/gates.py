"""What stands between an engagement and its next phase, in the order in which to clear it."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from fde_engine.engagement import evidence, observations, reviews
from fde_engine.engagement.approvals import approval
from fde_engine.engagement.blockers import Blocker, StepKind
from fde_engine.engagement.events import Gate
from fde_engine.engagement.evidence import Standing
from fde_engine.engagement.lifecycle import PHASES, Phase, before
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.validation import validate

Rule = Callable[[Engagement], Iterator[Blocker]]


def blockers(engagement: Engagement) -> list[Blocker]:
    return list(_blockers(engagement))


@lru_cache(maxsize=2)
def _blockers(engagement: Engagement) -> tuple[Blocker, ...]:
    """A snapshot never changes, and one command asks many times."""
    return (*standing_blockers(engagement), *_phase_blockers(engagement))


def standing_blockers(engagement: Engagement) -> list[Blocker]:
    """What stops dispatch as well as forward moves: a doubtful journal, or earlier work come undone."""
    found = list(_integrity(engagement))
    if engagement.phase != "retro":
        for phase in PHASES[: PHASES.index(engagement.phase)]:
            waived = _waived_on_leaving(engagement, phase)
            lasting = (blocker for rule in _LASTING.get(phase, ()) for blocker in rule(engagement))
            found += [blocker for blocker in lasting if blocker.key not in waived]
    return found


def is_complete(engagement: Engagement) -> bool:
    return engagement.phase == "retro" and not blockers(engagement)


def _phase_blockers(engagement: Engagement) -> list[Blocker]:
    rules = (*_ON_LEAVING.get(engagement.phase, ()), *_LASTING.get(engagement.phase, ()))
    return [blocker for rule in rules for blocker in rule(engagement)]


def _waived_on_leaving(engagement: Engagement, phase: Phase) -> set[str]:
    """The waivers given since the engagement was last in `phase`. Going back to it ends them."""
    waived: set[str] = set()
    for visit in reversed(engagement.state.history):
        if not before(phase, visit.fact.phase):
            break
        waived.update(visit.fact.waived)
    return waived


def _integrity(engagement: Engagement) -> Iterator[Blocker]:
    slug, state = engagement.slug, engagement.state
    for fault in engagement.local.faults:
        fix = f"Run `fde-engine doctor {slug}`. Nothing can be decided until the journal reads whole."
        yield Blocker("incomplete", fault, fix, "repair", "", "never")
    if state.contested:
        moves = " and ".join(f"to {tip.fact.phase} ({tip.actor})" for tip in state.visits.tips.values())
        fix = f'Settle it with `fde-engine phase {slug} PHASE --reason "why"`.'
        yield Blocker("contested", f"Moves made at the same time disagree: {moves}.", fix, "settle", "", "never")
    for path in state.conflicts():
        fix = f"Keep what is right in fde/{slug}/{path}, then run `fde-engine sync {slug} push`."
        message = f"{path} holds two edits that overlap."
        yield Blocker("conflict", message, fix, "resolve", path, "never", path=path)


def _document(name: str) -> Rule:
    return lambda engagement: iter(validate(engagement, name))


def _reviewed(name: str) -> Rule:
    return lambda engagement: iter(() if validate(engagement, name) else reviews.blockers(engagement, name))


def _approved(gate: Gate) -> Rule:
    def rule(engagement: Engagement) -> Iterator[Blocker]:
        found = approval(engagement, gate)
        if found.status != "current":
            revise = found.status == "rejected" and gate != "verification"
            command = f"`fde-engine approve {engagement.slug} {gate} --by NAME`"
            fix = f"{'Revise' if revise else 'Review'} it, then run {command}."
            verb = "is" if found.ruling is None else "was"
            message = f"The {gate} {verb} {found.describe().rstrip('.')}."
            code = "unapproved" if found.status == "missing" else f"approval-{found.status}"
            yield Blocker(code, message, fix, "document" if revise else "approve", gate, "never")

    return rule


def _interview_is_finished(engagement: Engagement) -> Iterator[Blocker]:
    answer = f"fde-engine answer {engagement.slug}"
    for topic in engagement.items("T"):
        if topic.is_required and not engagement.is_answered(topic):
            fix = f'Run `{answer} {topic.id} "the answer"`, or park it with --park.'
            message = f"The {'follow-up' if topic.follows else 'P1 topic'} {topic.id} ({topic.title}) is open."
            yield Blocker("open-topic", message, fix, "interview", topic.id, item=topic.id)
    for assumption in engagement.items("A"):
        if not engagement.is_settled(assumption):
            id = assumption.id
            lacks = "was reworded after its verdict" if engagement.verdict(id) else "has no verdict"
            fix = f'Run `{answer} {id} "what you learned" --validates {id}` (or --kills, or --parks).'
            if proposer := engagement.proposal(id):
                flag = {"validated": "--validates", "killed": "--kills", "parked": "--parks"}[proposer.proposal]
                fix = f'{proposer.proposal.title()} is proposed, from "{proposer.quote}".'
                fix += f" If the client agrees, run `{answer} {id} {flag} {id}`."
            message = f"The assumption {id} ({assumption.title}) {lacks}."
            yield Blocker("open-assumption", message, fix, "interview", id, item=id)


def _unproven(engagement: Engagement, standing: Standing, step: StepKind) -> Blocker:
    item, slug = standing.item, engagement.slug
    how = f" ({evidence.describe(standing.result.fact)})" if standing.status == "failed" and standing.result else ""
    message = f"{item.id} ({item.title}) {standing.describe()}{how}."
    fix = {
        "attest": f"Once it has been done, run `fde-engine attest {slug} {item.id} --by NAME`.",
        "verify": f"Run `fde-engine verify {slug} {item.id}`.",
    }.get(step, f"Commit code that passes it, then run `fde-engine verify {slug} {item.id}`.")
    item_hash = engagement.item_hash(item)
    return Blocker(standing.status, message, fix, step, item.id, "named", item.id, item_hash)


def _checks_passed(engagement: Engagement) -> Iterator[Blocker]:
    checks = evidence.checks(engagement)
    if not checks:
        fix = "Add checks to plan.md and approve it again."
        yield Blocker("no-checks", "The plan has no checks, so nothing is verified.", fix, "waive", "plan")
    built = any(e.fact.landed for check in checks for e in engagement.state.results.get(check.item.id, []))
    found = []
    for check in checks:
        if check.status != "passed":
            rerun = built and not (check.result and check.result.fact.tree == engagement.tree)
            rerun &= check.status != "failed" or bool(check.result and check.result.fact.landed)
            step: StepKind = "attest" if check.item.manual else "verify" if rerun else "prototype"
            found.append(_unproven(engagement, check, step))
    yield from sorted(found, key=lambda blocker: ("verify", "prototype", "attest").index(blocker.step))


def _data_was_live(engagement: Engagement) -> Iterator[Blocker]:
    if evidence.data_mode(engagement) == "sample" and not engagement.is_outside_fulcra:
        slug, causes = engagement.slug, map(observations.why_sample, evidence.real_data(engagement))
        fix = " ".join([*causes, f"Make a real-data check use Fulcra and run `fde-engine verify {slug}`."])
        fix += f' To build regardless, run `fde-engine phase {slug} build --waive "why"`.'
        message = "The data mode is sample: the engine has not seen the prototype use live Fulcra data."
        yield Blocker("sample-data", message, fix, "waive", "")


def _milestones_passed(engagement: Engagement) -> Iterator[Blocker]:
    milestones = evidence.milestones(engagement)
    if not milestones:
        fix = "Add milestones to plan.md and approve it again."
        yield Blocker("no-milestones", "The plan has no milestones, so nothing is built.", fix, "waive", "plan")
    for milestone in sorted(milestones, key=lambda milestone: milestone.status != "outdated"):
        if milestone.status != "passed":
            yield _unproven(engagement, milestone, "verify" if milestone.status == "outdated" else "milestone")
    passed = (milestone.item.id for milestone in milestones if milestone.status == "passed")
    found = [blocker for id in passed for blocker in reviews.blockers(engagement, id)]
    yield from sorted(found, key=lambda blocker: ("milestone", "review", "collect").index(blocker.step))


# Checked only while the engagement is in the phase.
_ON_LEAVING: dict[Phase, tuple[Rule, ...]] = {
    "interview": (_document("topics"), _reviewed("topics"), _interview_is_finished),
    "prototype": (_checks_passed, _data_was_live),
    "build": (_milestones_passed,),
    "retro": (_document("retro"), _reviewed("retro")),
}

# Checked in the phase and in every later one, so that a later edit cannot slip past a gate.
_LASTING: dict[Phase, tuple[Rule, ...]] = {
    "intake": (_document("brief"), _reviewed("brief")),
    "architecture": (_document("architecture"), _reviewed("architecture"), _approved("architecture")),
    "plan": (_document("plan"), _reviewed("plan"), _approved("plan")),
    "prototype": (_approved("verification"),),
}
