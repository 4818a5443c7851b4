"""Proposing answers from a call, a mail or notes, and recording what a person makes of the proposals."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fde_engine.actions import Json
from fde_engine.actions.answer import Recorded, record_said
from fde_engine.actions.answer_file import read_form
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Answered, ProposalsRuled, Verdict, VerdictGiven
from fde_engine.errors import FdeError, UsageError, required
from fde_engine.intake import proposal_form
from fde_engine.intake.proposal_form import Draft
from fde_engine.remedies import do
from fde_engine.rules.proposals import OpenProposal, numbers, open_proposals
from fde_engine.rules.replies import is_news, require_topics
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit, open_to_read
from fde_engine.text import one_line

_VERDICTS: dict[str, Verdict] = {"validated": "validated", "killed": "killed", "parked": "parked"}


class Ruling(NamedTuple):
    """What a person makes of proposals, by their numbers. One that it does not name stays open."""

    by: str
    confirm: Collection[int] = ()  # It may include those that are left out or corrected.
    leave_out: Collection[int] = ()
    correct: Mapping[int, str] = {}  # The words that should stand, or another verdict.


class Ruled(NamedTuple):
    confirmed: list[OpenProposal]
    corrected: list[OpenProposal]
    left_out: list[OpenProposal]
    recorded: Recorded

    def as_json(self) -> Json:
        lists = {"confirmed": self.confirmed, "corrected": self.corrected, "left_out": self.left_out}
        return {key: [one.number for one in ones] for key, ones in lists.items()} | self.recorded._asdict()


def list_proposals(context: Context, slug: str) -> list[OpenProposal]:
    return open_proposals(open_to_read(context, slug).engagement)


def propose_from_file(context: Context, slug: str, path: Path) -> list[OpenProposal]:
    drafts, faults = proposal_form.read_drafts(str(path), read_form(path, "bad-proposal"))
    return propose(context, slug, drafts, faults)


def propose(context: Context, slug: str, drafts: Sequence[Draft], faults: Sequence[str] = ()) -> list[OpenProposal]:
    """Record all of the drafts or none, and return every proposal that is then open."""
    if not (drafts or faults):
        hint = (
            "Give each one a topic and a quote. In a file, that is a heading like '### T1', and '- Quote: ' below it."
        )
        raise FdeError("bad-proposal", "There are no proposals in that.", hint)
    with open_to_edit(context, slug, push=True) as session:
        require_topics(session.engagement)
        proposed, ungrounded = proposal_form.grounded(session.engagement, drafts)
        if lines := "".join(f"\n  - {fault}" for fault in [*faults, *ungrounded]):
            raise FdeError("bad-proposal", f"Nothing was proposed:{lines}", "Correct them and try again.")
        session.record(*proposed)
        if repeats := len(drafts) - len(proposed):
            context.warn(f"{repeats} of them had been proposed before.")
        return open_proposals(session.engagement)


def rule_on_proposals(context: Context, slug: str, ruling: Ruling) -> Ruled:
    """Record the ruling in one event with the answers and verdicts that it confirms."""
    context.require_person("confirm answers")
    by = one_line(required(ruling.by, "The name of the person who confirms"))
    if both := sorted(set(ruling.leave_out) & set(ruling.correct)):
        raise UsageError(f"Proposal {both[0]} cannot be both left out and corrected.", "Choose one of the two.")
    with open_to_edit(context, slug, push=True) as session:
        engagement = session.engagement
        named = _named(engagement, ruling)
        left_out = [one for one in named if one.number in ruling.leave_out]
        corrected = [one for one in named if one.number in ruling.correct]
        confirmed = [one for one in named if one not in left_out + corrected]
        said = [fact for one in named if one not in left_out for fact in _said(one, by, ruling.correct.get(one.number))]
        ruled = ProposalsRuled(
            by=by, how=context.how, confirmed=_keys(confirmed), corrected=_keys(corrected), left_out=_keys(left_out)
        )
        recorded = record_said(session, [ruled, *_less_repeats(engagement, said)] if named else [])
    for one in confirmed:
        if figures := "; ".join(one.figures_to_check):
            message = f"Proposal {one.number} ({one.topic.id}) was confirmed with machine-heard figures: {figures}."
            context.warn(message, do("correct-answer"))
    return Ruled(confirmed, corrected, left_out, recorded)


def _named(engagement: Engagement, ruling: Ruling) -> list[OpenProposal]:
    """The open proposals that the ruling names. Repeating a ruling is harmless, but reversing one is refused."""
    state, waiting = engagement.state, open_proposals(engagement)
    keys = dict(enumerate(state.proposals, 1))
    wanted = {*ruling.confirm, *ruling.leave_out, *ruling.correct}
    if not wanted:
        raise UsageError("No proposal is named.", do("see-proposals", engagement.slug))
    for number in sorted(wanted - {one.number for one in waiting}):
        earlier = state.proposal_rulings.get(keys.get(number, ""))
        if earlier is None:
            message = f"No proposal {number} is open. Those that are: {numbers(waiting) or 'none'}."
            raise FdeError("unknown-item", message, do("see-proposals", engagement.slug))
        is_reversed = (number in ruling.leave_out) != (keys[number] in earlier.left_out)
        if is_reversed or (number in ruling.correct and keys[number] not in earlier.corrected):
            message = f"Nothing was recorded: {earlier.by} has ruled otherwise on proposal {number}."
            raise FdeError("already-ruled", message, do("correct-answer").plus("Record it as an answer."))
    return [one for one in waiting if one.number in wanted]


def _said(proposal: OpenProposal, confirmer: str, correction: str | None) -> Iterator[Answered | VerdictGiven]:
    """What is confirmed is the speaker's. What is corrected is the word of the one who corrected it."""
    fact, topic = proposal.fact, proposal.topic
    question = fact.question if fact.question in topic.questions else ""
    answer = Answered(
        topic=topic.id, title=topic.title, question=question, text=proposal.text, by=fact.speaker, quote=fact.quote
    )
    verdict, judge = fact.verdict, fact.speaker or confirmer
    if correction is not None:
        words = required(correction, f"The correction of proposal {proposal.number}").strip()
        other = _VERDICTS.get(words.lower().rstrip("."))
        if other and verdict:
            verdict, judge = other, confirmer
        elif other == "parked":
            answer = Answered(topic=topic.id, title=topic.title, text="", parked=True, by=confirmer)
        else:
            answer = answer.model_copy(update={"text": words, "by": confirmer, "quote": None})
    yield answer
    if verdict:
        yield VerdictGiven(
            assumption=fact.assumption, title=fact.assumption_title, verdict=verdict, topic=topic.id, by=judge
        )


def _less_repeats(engagement: Engagement, said: list[Answered | VerdictGiven]) -> list[Answered | VerdictGiven]:
    """Of one person's verdicts on one assumption, the last in the call is the one that counts."""
    standing = {entry.fact.key for entry in engagement.answers}
    answers = {fact.key: fact for fact in said if isinstance(fact, Answered) and fact.key not in standing}
    verdicts = {(fact.assumption, fact.by.casefold()): fact for fact in said if isinstance(fact, VerdictGiven)}
    return [*answers.values(), *(given for given in verdicts.values() if is_news(engagement, given))]


def _keys(proposals: list[OpenProposal]) -> tuple[str, ...]:
    return tuple(proposal.fact.key for proposal in proposals)
