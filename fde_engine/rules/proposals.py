"""Answers and verdicts that were proposed from a call, a mail or notes. None counts until a person confirms it."""

import re
from typing import NamedTuple

from fde_engine.documents import quotes
from fde_engine.documents.items import Item
from fde_engine.documents.turns import read_turns
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Proposed, Revised, SourceAdded
from fde_engine.engagement.tasks import PROPOSALS
from fde_engine.rules import gates, retries

_NAME_OF_NOTES = re.compile(r"(?<![a-z])(call|interview|meeting|minute|note|transcript|e?mail|reply)s?(?![a-z])", re.I)


class OpenProposal(NamedTuple):
    number: int
    fact: Proposed
    topic: Item

    @property
    def text(self) -> str:
        """What would be recorded as the answer."""
        return self.fact.text or self.fact.quote.words

    @property
    def figures_to_check(self) -> list[str]:
        return quotes.figures(self.fact.quote.words) if self.fact.quote.machine_heard else []

    def describe(self) -> str:
        fact = self.fact
        lines = [f"{self.number}. {self.topic.id} ({fact.question or self.topic.title})"]
        if fact.verdict:
            lines.append(f"Verdict: {fact.assumption} ({fact.assumption_title}) is {fact.verdict}.")
        if fact.text:
            lines.append(f"Answer: {fact.text}")
        lines.append(f'{fact.speaker or "Unnamed"} ({fact.quote.place}): "{fact.quote.words}"')
        if self.figures_to_check:
            lines.append(f"Check these figures, which were machine-heard: {'; '.join(self.figures_to_check)}")
        return "\n   ".join(lines)

    def as_json(self) -> dict[str, object]:
        fact = self.fact
        return {
            "number": self.number,
            "topic": self.topic.id,
            "title": self.topic.title,
            "question": fact.question or None,
            "answer": self.text,
            "assumption": fact.assumption or None,
            "verdict": fact.verdict,
            "quote": fact.quote.words,
            "source": fact.quote.source,
            "speaker": fact.speaker or None,
            "time": fact.quote.time or None,
            "figures_to_check": self.figures_to_check,
        }


def open_proposals(engagement: Engagement) -> list[OpenProposal]:
    return [OpenProposal(number, fact, topic) for number, fact, topic in engagement.proposed]


def numbers(proposals: list[OpenProposal]) -> str:
    """Their numbers as someone would type them, such as 1-4,7."""
    runs: list[list[int]] = []
    for proposal in proposals:
        if runs and runs[-1][-1] == proposal.number - 1:
            runs[-1].append(proposal.number)
        else:
            runs.append([proposal.number])
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def source_texts(engagement: Engagement) -> dict[str, str]:
    """Each source's text as the engine read it, by its path. A later edit cannot put words into someone's mouth."""
    latest: dict[str, str | None] = {}
    as_added: dict[str, str | None] = {}
    for entry in engagement.state.entries:
        if isinstance(entry.fact, Revised):
            latest[entry.fact.path] = entry.fact.blob
        elif isinstance(entry.fact, SourceAdded) and entry.fact.text:
            as_added[entry.fact.text] = latest.get(entry.fact.text)
    return {path: engagement.stored_text(blob) for path, blob in as_added.items() if blob and latest[path]}


def unmined_sources(engagement: Engagement) -> list[str]:
    """The calls, mails and notes from which nothing has been proposed, and which no worker has gone through."""
    state = engagement.state
    mined = {entry.fact.quote.source for entry in state.proposals.values()}
    for attempt in state.attempts.values():
        if attempt.task == PROPOSALS and attempt.outcome == "accepted":
            mined.update(attempt.sources)
    return [
        path
        for path, text in source_texts(engagement).items()
        if path not in mined and (_NAME_OF_NOTES.search(path) or read_turns(text))
    ]


def is_due(engagement: Engagement) -> bool:
    """Whether a worker should go through the sources before the person is asked anything more."""
    if engagement.phase != "interview" or retries.is_exhausted(engagement, PROPOSALS):
        return False
    if engagement.state.open_attempts:
        return False
    steps = {blocker.step for blocker in gates.blockers(engagement)}
    return steps == {"interview"} and bool(unmined_sources(engagement))
