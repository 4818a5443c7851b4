"""What a client is told of the work: where it stands, each setback with its choices, and what became of objections."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Approved, Delivered, DeliveryRuled, Rejected
from fde_engine.engagement.state import Entry
from fde_engine.rules import approvals, asks, deliveries, evidence, gates, retries, waivers
from fde_engine.rules.next_step import gate_step
from fde_engine.rules.tasks import all_tasks, unproven_items
from fde_engine.text import counted

_STOP = "Stop here, and keep what has been done so far."
_BEFORE_THE_CODE = {
    "intake": "We are reading your material, to learn what you want.",
    "interview": "We are learning how you work, before we design anything.",
    "architecture": "We are working on the design: what you will get, and how it will work.",
    "plan": "We are planning what to try out first, and what to build.",
}
_WAITING = {
    "architecture": "The design is written, and waits for approval.",
    "plan": "The plan is written, and waits for approval.",
    "verification": "We have tried out the riskiest parts, and the results wait for approval.",
}


class Setback(NamedTuple):
    what: str
    choices: Sequence[str]
    is_under_way: bool = False  # The first choice is what happens if the client says nothing.


class Objection(NamedTuple):
    """A rejection of a document or of a delivery."""

    about: str
    by: str
    at: str
    reason: str
    outcome: str
    is_settled: bool


def where_things_stand(engagement: Engagement) -> str:
    sentences = [_present_request(engagement), _present_work(engagement)]
    if engagement.phase == "retro" and (queue := engagement.state.queue):
        sentences.append(f"We have yet to start on {counted(len(queue), 'request')}.")
    if failed := [check for check in evidence.checks(engagement) if check.status == "failed"]:
        sentences.append(f"{counted(len(failed), 'check')} failed.")
    return " ".join(filter(None, sentences))


def _present_request(engagement: Engagement) -> str:
    request, delivery = engagement.request, deliveries.latest(engagement.state)
    if request is None or engagement.phase == "retro":
        return ""
    sentence = f"We are working on “{request.title.rstrip('.')}”."
    if delivery and delivery.entry.round < engagement.state.round:
        return f"The earlier work was {delivery.status}. {sentence}"
    return sentence


def _present_work(engagement: Engagement) -> str:
    state = engagement.state
    if state.visit.stopped:
        return f"The work was stopped: {state.visit.reason}"
    if gate := asks.gate_awaiting_approval(engagement):
        return _WAITING[gate]
    if engagement.phase == "prototype":
        checks = evidence.checks(engagement)
        passed = [check for check in checks if check.status == "passed"]
        if checks and passed == checks:
            return "We have tried out the riskiest parts, and every check passed."
        return f"We are trying out the riskiest parts first. So far {len(passed)} of {len(checks)} checks passed."
    if engagement.phase in ("architecture", "plan") and gate_step(engagement).kind == "advance":
        return f"The {asks.NAMES[engagement.phase]} is approved."
    return _BEFORE_THE_CODE.get(engagement.phase) or f"{_built(engagement)} {_handed_over(engagement)}".strip()


def _built(engagement: Engagement) -> str:
    milestones = evidence.milestones(engagement)
    passed = len([one for one in milestones if one.status == "passed"])
    outdated = len([one for one in milestones if one.status == "outdated"])
    if milestones and passed == len(milestones):
        return "Everything in the plan is built."
    if milestones and passed + outdated == len(milestones):
        return "Everything in the plan is built, but must be checked again, because the code has changed."
    is_over = engagement.phase == "retro" or all(
        one.status == "passed" for one in evidence.milestones_in_play(engagement)
    )
    opening = "The build is over." if is_over else "We are building."
    return f"{opening} Built and checked: {passed} of {counted(len(milestones), 'part')}."


def _handed_over(engagement: Engagement) -> str:
    state, delivery = engagement.state, deliveries.latest(engagement.state)
    if delivery is None:
        return "The work is complete." if gates.is_complete(engagement) else ""
    if delivery.entry.round != state.round:
        return "The latest changes are not delivered yet." if engagement.phase == "retro" else ""
    if delivery.ruling:
        said = f"{delivery.ruling.fact.by} {delivery.status} the delivery."
    else:
        said = "We have delivered it." if not delivery.entry.fact.unfinished else "We have delivered a part of it."
    return f"{said} Later changes are not delivered yet." if deliveries.has_undelivered_code(state) else said


def setbacks(engagement: Engagement) -> list[Setback]:
    if engagement.state.visit.stopped:
        return []
    return [*_waivers(engagement), *_stuck_tasks(engagement), *_failures(engagement), *_killed(engagement)]


def _waivers(engagement: Engagement) -> Iterator[Setback]:
    step = gate_step(engagement)
    if step.kind != "waive":
        return
    for blocker in step.blockers:
        what = blocker.message
        if blocker.code == "sample-data":
            what = "So far it has worked only on sample data. We have not seen it work on your own."
        yield Setback(what, ["Wait until this is put right.", "Go on regardless, and accept the risk.", _STOP])


def _stuck_tasks(engagement: Engagement) -> Iterator[Setback]:
    if engagement.phase == "retro":
        return
    for task in all_tasks(engagement):
        if not retries.is_exhausted(engagement, task) or (task.is_code and not unproven_items(engagement, task)):
            continue
        milestone = engagement.by_id.get(task.id)
        name = f"“{milestone.title}”" if milestone else f"the {asks.NAMES.get(task.id, task.id)}"
        choices = ["Give us more time, to try another way.", "Ask for something simpler in its place."]
        if milestone:
            choices.append("Leave it out, and have the rest.")
        yield Setback(f"We have tried several times to finish {name}, and have not managed it.", [*choices, _STOP])


def _failures(engagement: Engagement) -> Iterator[Setback]:
    """A milestone whose attempt was refused is only work in progress. One that fails on accepted code is news."""
    is_over, is_stuck = engagement.phase == "retro", any(_stuck_tasks(engagement))
    waived = set(map(waivers.item_of, waivers.keys_in_force(engagement, "prototype")))
    for one in evidence.checks(engagement) + evidence.milestones(engagement):
        if one.status != "failed" or one.result is None:
            continue
        if tester := one.result.fact.attested_by:
            what = f"{tester} tried “{one.item.title}”, and it did not work."
        elif one.item.noun == "check":
            what = f"We checked “{one.item.title}”, and the check failed."
        elif evidence.has_ever_passed(engagement, one.item.id) and one.result.fact.landed:
            what = f"“{one.item.title}” worked before, and does not work now."
        else:
            continue
        if is_over or one.item.id in waived:
            yield Setback(what, ["Leave it as it is.", "Ask us to put it right, as a change."], is_under_way=True)
        else:
            choices = ["We put it right, and check again.", "We change the plan, so that it is not needed."]
            yield Setback(what, [*choices, "We go on regardless, and you accept the risk."], is_under_way=not is_stuck)


def _killed(engagement: Engagement) -> Iterator[Setback]:
    """Approving a design that does without the assumption is the client's choice, so the news ends there."""
    if engagement.phase == "retro" or approvals.approval(engagement, "architecture").status == "current":
        return
    killed = [f"“{item.title}”" for item in engagement.items("A") if engagement.verdict(item.id) == "killed"]
    if killed and not engagement.request:
        what = f"We started out believing {' and '.join(killed)}. That turned out not to be so."
        choices = ["Go on with a design that does not rely on it.", "Change what you want from the work.", _STOP]
        yield Setback(what, choices, is_under_way=True)


def objections(engagement: Engagement) -> list[Objection]:
    """Every rejection, oldest first. A later approval replaces it as the ruling, but not here."""
    found = []
    entries = engagement.state.entries
    for place, entry in enumerate(entries):
        fact = entry.fact
        if isinstance(fact, Rejected):
            outcome = _after_rejection(engagement, fact, entries[place + 1 :])
            found.append(Objection(asks.NAMES[fact.gate], fact.by, entry.at, fact.reason, *outcome))
        elif isinstance(fact, DeliveryRuled) and not fact.accepted:
            outcome = _after_refusal(fact, entries[place + 1 :])
            found.append(Objection("delivery", fact.by, entry.at, fact.note, *outcome))
    return found


def _after_rejection(engagement: Engagement, rejected: Rejected, later: Sequence[Entry[object]]) -> tuple[str, bool]:
    for entry in later:
        if isinstance(entry.fact, Approved) and entry.fact.gate == rejected.gate:
            if entry.fact.covers == rejected.covers:
                return f"Nothing was changed, and {entry.fact.by} later approved it as it was.", True
            return f"We revised it, and {entry.fact.by} approved the new version.", True
    if approvals.covers(engagement, rejected.gate) == rejected.covers:
        return "We have not revised it yet.", False
    return "We have revised it since. The new version is not approved yet.", False


def _after_refusal(refused: DeliveryRuled, later: Sequence[Entry[object]]) -> tuple[str, bool]:
    for entry in later:
        if isinstance(entry.fact, DeliveryRuled) and entry.fact.accepted:
            if entry.fact.commit == refused.commit:
                return f"Nothing was changed, and {entry.fact.by} later accepted it as it was.", True
            return f"We delivered a new version, and {entry.fact.by} accepted it.", True
    if any(isinstance(entry.fact, Delivered) and entry.fact.commit != refused.commit for entry in later):
        return "We have delivered a new version, which is not accepted yet.", False
    return "We have not delivered a new version yet.", False
