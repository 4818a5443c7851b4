"""All that an engagement needs from its client now, in their words. No front end is named here."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Gate
from fde_engine.rules import approvals, client_view, deliveries, evidence, guesses, proposals, question_batches, rounds
from fde_engine.rules.next_step import Step, gate_step
from fde_engine.text import counted

AskKind = Literal[
    "question", "proposals", "interview", "assumptions", "guesses", "approve", "attest", "waive", "accept"
]

# What the client calls each thing that can be approved, and each thing that an approval covers.
NAMES = {
    "architecture": "design",
    "plan": "plan",
    "verification": "trial results",
    "delivery": "delivery",
    "brief": "goals",
    "verdicts on assumptions": "answers that it rests on",
}


class Ask(NamedTuple):
    """Something that only the client can give."""

    kind: AskKind
    title: str
    details: Sequence[str] = ()
    subject: str = ""  # The id of a worker's question or of a manual check, a gate, or a delivery's commit.
    is_optional: bool = False  # The work does not wait for it.


def asks(engagement: Engagement) -> list[Ask]:
    step = gate_step(engagement)
    found = [
        *_workers_questions(engagement),
        *_interview(engagement, step),
        *_guesses(engagement),
        *_approval(engagement),
        *_manual_checks(engagement, step),
    ]
    if step.kind == "waive":
        found.append(Ask("waive", "Decide whether we go on with something unproven"))
    if (delivery := deliveries.latest(engagement.state)) and delivery.status == "delivered":
        title = "Look over what we delivered, and accept it or tell us what is wrong"
        found.append(Ask("accept", title, subject=delivery.commit))
    return sorted(found, key=lambda ask: ask.is_optional)


def gate_awaiting_approval(engagement: Engagement) -> Gate | None:
    step = gate_step(engagement)
    return next((gate for gate in approvals.GATE_PHASES if step.kind == "approve" and step.id == gate), None)


def _workers_questions(engagement: Engagement) -> Iterator[Ask]:
    for id, (attempt, question) in engagement.state.open_questions.items():
        milestone = engagement.by_id.get(attempt.task.id)
        about = f"about “{milestone.title}”" if milestone else "that came up in our work"
        yield Ask("question", f"Answer a question {about}", [question], id)


def _interview(engagement: Engagement, step: Step) -> Iterator[Ask]:
    if step.kind != "interview":
        return
    if heard := client_view.open_proposals(engagement):
        yield Ask("proposals", "Tell us whether we understood you", [_what_we_heard(engagement, one) for one in heard])
    questions = client_view.next_questions(engagement) if engagement.phase == "interview" else []
    if batch := [question.text for question in questions[: question_batches.BATCH]]:
        if client_view.first_questions(engagement) or not step.blockers:
            yield Ask("interview", f"Answer {counted(len(batch), 'question')}", batch)
        else:
            yield Ask("interview", "If you have time, tell us more", batch, is_optional=True)
    blocking = {blocker.item for blocker in step.blockers}
    if open_ones := [item for item in engagement.items("A") if item.id in blocking]:
        details = [
            f"{item.title} (we have heard both yes and no)" if engagement.dispute(item.id) else item.title
            for item in open_ones
        ]
        yield Ask("assumptions", f"Tell us whether {'these are' if details[1:] else 'this is'} true", details)


def _what_we_heard(engagement: Engagement, proposal: proposals.OpenProposal) -> str:
    about = proposal.fact.question or proposal.topic.title
    heard = f"{proposal.fact.speaker or 'We heard'}: {proposal.text}"
    return heard if client_view.quotes_a_lesson(engagement, about) else f"{about}\n{heard}"


def _guesses(engagement: Engagement) -> Iterator[Ask]:
    if engagement.phase != "retro" and (unconfirmed := guesses.unconfirmed(engagement)):
        yield Ask("guesses", "Tell us whether we guessed right", [guess.text for guess in unconfirmed])


def _approval(engagement: Engagement) -> Iterator[Ask]:
    """The engineer may sign off a plan or its results alone. The client can still read them, and approve."""
    if gate := gate_awaiting_approval(engagement):
        changed = [NAMES.get(name, name) for name in approvals.approval(engagement, gate).changed]
        details = [f"The {' and the '.join(changed)} changed since the last approval."] if changed else []
        title = f"Read the {NAMES[gate]}, and approve or ask for a change"
        yield Ask("approve", title, details, gate, is_optional=not approvals.is_the_clients(engagement, gate))


def _manual_checks(engagement: Engagement, step: Step) -> Iterator[Ask]:
    for check in evidence.checks(engagement):
        item = check.item
        if not item.manual or check.status == "passed":
            continue
        if step.kind == "attest" and evidence.failed_on_this_code(engagement, item):
            title = f"We have yet to mend this, but you can try it again: {item.title}"
            yield Ask("attest", title, [item.manual], item.id, is_optional=True)
        elif step.kind == "attest":
            yield Ask("attest", f"Try this, and tell us how it went: {item.title}", [item.manual], item.id)
        elif engagement.reached("build") and check.status == "pending" and item not in rounds.new_checks(engagement):
            title = f"When you can, try this: {item.title}"  # It was waived.
            yield Ask("attest", title, [item.manual], item.id, is_optional=True)
