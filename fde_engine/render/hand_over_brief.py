"""The hand-over brief, from which another agent resumes. Only long hand-over notes take it past 8,000 characters."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from fde_engine.documents.catalog import DOCUMENTS, authored_in
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Parked, PhaseEntered, Rejected
from fde_engine.engagement.state import State
from fde_engine.remedies import Action
from fde_engine.render import records
from fde_engine.render.brief_length import NOTES, Section, clip, shortened
from fde_engine.render.design import design_notes
from fde_engine.render.log import hand_over
from fde_engine.render.round_lines import round_lines
from fde_engine.render.wording import Wording
from fde_engine.rules import approvals, evidence, gates, guesses, test_results
from fde_engine.rules.next_step import next_step
from fde_engine.rules.platform import data_mode
from fde_engine.rules.warnings import OFFLINE, all_warnings, current_failures
from fde_engine.text import printable


def hand_over_brief(engagement: Engagement, wording: Wording, tail: str, bus: Sequence[Section] = ()) -> str:
    """`tail` is the text of the current phase's first document, which the reference tool also shows."""
    sections = [*_sections(engagement, wording), *bus]
    return shortened(_header(engagement, wording), sections, _tail(engagement, tail), tail_path(engagement))


def tail_path(engagement: Engagement) -> str:
    """The current phase's first document."""
    of_the_phase = (document for document in DOCUMENTS.values() if document.phase == engagement.phase)
    return (authored_in(engagement.phase) or next(of_the_phase)).path


def _header(engagement: Engagement, wording: Wording) -> list[str]:
    state = engagement.state
    phases = [visit.fact.phase for visit in state.history]
    history = phases if len(phases) < 40 else [f"({len(phases) - 30} earlier)", *phases[-30:]]
    lines = [
        f"# FDE engagement: {clip(state.title, 200)} ({engagement.slug})",
        "",
        f"- phase: {engagement.phase}",
        f"- updated: {state.updated_at}",
        f"- history: {' -> '.join(history)}",
    ]
    if state.visit.stopped:
        lines.append(f"- outcome: stopped in {state.visit.source}: {clip(state.visit.reason, 300)}")
    if engagement.reached("prototype") and engagement.uses_primitives:
        lines.append(f"- data mode: {data_mode(engagement)}")
    if state.heads:
        commits = ", ".join(head.commit[:10] for head in state.heads)
        lines.append(f"- code: {commits} ({wording.reference(Action('checkout', engagement.slug))} restores it)")
    if state.branch:
        lines.append(f"- work branch: {clip(state.branch, 200)}")
    if state.workdir:
        lines.append(f"- workdir: {clip(state.workdir, 200)}")
    if engagement.local.offline:
        lines.append(f"- {OFFLINE}")
    return lines


def _sections(engagement: Engagement, wording: Wording) -> list[Section]:
    state = engagement.state
    log = wording.reference(Action("log", engagement.slug))
    status = wording.reference(Action("status", engagement.slug))
    blockers, failures = gates.blockers(engagement), current_failures(engagement)
    blocker_ids = tuple(blocker.item or blocker.code for blocker in blockers)
    failure_ids = tuple(failure.split()[0].rstrip(":") for failure in failures)
    rulings = [f"- {one.gate} ({one.status}): {one.describe()}" for one in approvals.approvals(engagement)]
    decisions = [f"- {entry.fact.text} ({entry.actor}, {entry.at})" for entry in state.decisions]
    provisioned = [f"- {made.name}: {made.id}" for made in state.provisioned.values()]
    sources = [source.text or f"{source.original} (no text)" for source in state.sources.values()]
    standings = evidence.checks(engagement) + evidence.milestones(engagement)
    return [
        Section("Artifacts", 0, _bullets(records.checklist(engagement))),
        Section("Next", 0, [str(wording.step(engagement, next_step(engagement)))]),
        Section("Blockers", 0, _bullets(map(wording.blocker, blockers)), status, ids=blocker_ids),
        Section("Failures", 0, _bullets(failures), status, ids=failure_ids),
        Section("The request", 1, _request(engagement), "plan.md"),
        Section("Rounds", 3, _bullets(round_lines(engagement)), status, newest_last=True),
        Section(NOTES, 0, _parked(state)),
        Section("Warnings", 2, _bullets(map(wording.notice, all_warnings(engagement))), status),
        Section("Why it last went back", 1, _last_move_back(state), log),
        Section("Waivers", 1, _waivers(state), log, newest_last=True),
        Section("Approvals", 0, rulings),
        Section("Guesses to put to the client", 2, _guesses(engagement), "architecture.md"),
        Section("Goals", 2, _titles(engagement, "G"), "intake/brief.md"),
        Section("Constraints", 2, _titles(engagement, "C"), "intake/brief.md"),
        Section("Assumptions", 3, _assumptions(engagement), "interview/findings.md"),
        Section("Design", 5, _design(engagement), "architecture.md"),
        Section("Changes that were asked for", 4, _rejections(state), log, newest_last=True),
        Section("Decisions", 4, decisions, log, newest_last=True),
        Section("Open questions", 4, _open_questions(engagement), "interview/plan.md"),
        Section("Checks and milestones", 5, [_progress(standing) for standing in standings], "plan.md"),
        Section("Answers", 7, _answers(engagement), "interview/findings.md"),
        Section("Provisioned", 5, provisioned, "build/log.md"),
        Section("Sources", 6, _bullets(sources), log),
    ]


def _bullets(things: Iterable[object]) -> list[str]:
    return [f"- {thing}" for thing in things]


def _request(engagement: Engagement) -> list[str]:
    """The request that is being worked on, in full, with its files."""
    if engagement.request is None or engagement.phase == "retro":
        return []
    request = engagement.state.requests[engagement.request.id].fact
    return _bullets([f"{request.id}: {request.text}", *(f"It came with {path}" for path in request.sources)])


def _parked(state: State) -> list[str]:
    if state.parked is None:
        return []
    heading = f"Parked by {state.parked.actor} at {state.parked.at}."
    since = takewhile(lambda entry: not isinstance(entry.fact, Parked), reversed(state.entries))
    if any(isinstance(entry.fact, PhaseEntered) for entry in since):
        heading += " The engagement has changed phase since, so these notes may be out of date."
    return _bullets([heading, *hand_over(state.parked.fact)])


def _last_move_back(state: State) -> list[str]:
    entry = state.last_move_back
    if entry is None:
        return []
    move = entry.fact
    summary = f"- {move.source} -> {move.phase}, by {entry.actor} at {entry.at}: {move.reason or 'no reason was given'}"
    return [summary, *(f"- Failing then: {failure}" for failure in move.failures)]


def _waivers(state: State) -> list[str]:
    lines = []
    for entry in state.waivers:
        move = entry.fact
        why = f"because {move.waiver}"
        for message in move.waived.values():
            lines.append(f"- Leaving {move.source}, by {move.waived_by} at {entry.at}, {why}: {message}")
            why = "for the same reason"
    return lines


def _guesses(engagement: Engagement) -> list[str]:
    return [f"- {guess.id}: {guess.text}" for guess in guesses.unconfirmed(engagement)]


def _titles(engagement: Engagement, letter: str) -> list[str]:
    return [f"- {item.id}: {item.title}" for item in engagement.items(letter)]


def _assumptions(engagement: Engagement) -> list[str]:
    return [f"- {item.id} ({engagement.verdict_in_words(item.id)}): {item.title}" for item in engagement.items("A")]


def _rejections(state: State) -> list[str]:
    return [
        f"- {entry.fact.by} rejected the {entry.fact.gate}: {entry.fact.reason} ({entry.at})"
        for entry in state.entries
        if isinstance(entry.fact, Rejected)
    ]


def _design(engagement: Engagement) -> list[str]:
    lines = []
    for need in engagement.items("N"):
        how = "deferred" if need.deferred else need.primitive
        lines.append(f"- {need.id} ({how}): {need.title}" if how else f"- {need.id}: {need.title}")
    return lines + [f"- {title}: {text.removeprefix('- ')}" for title, text in design_notes(engagement) if title]


def _answers(engagement: Engagement) -> list[str]:
    """Words that were recorded under several topics stand once."""
    topics_by_text: dict[str, dict[str, str]] = {}
    for entry in engagement.answers:
        answer = entry.fact
        if not answer.parked:
            text = f"{answer.by}: {answer.text}" if answer.by else answer.text
            topics_by_text.setdefault(text, {})[answer.topic] = answer.question or answer.title
    lines = []
    for text, topics in topics_by_text.items():
        named = ", ".join(f"{id} ({about})" for id, about in topics.items())
        lines.append(f"- {named}: {text}")
    return lines


def _open_questions(engagement: Engagement) -> list[str]:
    """Workers' questions, and then the topics that are parked or unanswered."""
    state = engagement.state
    lines = [f"- {id}, from {attempt.agent}: {text}" for id, (attempt, text) in state.open_questions.items()]
    if engagement.proposed:
        lines.append(f"- {len(engagement.proposed)} proposed answer(s) in interview/findings.md are not confirmed.")
    latest = {entry.fact.topic: entry.fact for entry in engagement.answers}
    for topic in sorted(engagement.items("T"), key=lambda topic: topic.priority):
        answer = latest.get(topic.id)
        has_its_verdicts = topic.tests and all(engagement.verdict(id) for id in topic.tests)
        if answer and answer.parked:
            why = f": {answer.text}" if answer.text else "."
            lines.append(f"- {topic.id} ({topic.title}) is parked{why}")
        elif not (answer or has_its_verdicts):
            lines.append(f"- {topic.id} ({topic.priority}) is not answered: {topic.title}")
    return lines


def _progress(standing: evidence.Standing) -> str:
    item, result = standing.item, standing.result
    manual = f" ({test_results.describe(result.fact)})" if result and result.fact.attested_by else ""
    return f"- {item.id} ({item.title}) {standing.describe()}{manual}"


def _tail(engagement: Engagement, text: str) -> str:
    if not text.strip():
        return ""
    lines = [line.replace("````", "```") for line in printable(text).rstrip().split("\n")[-20:]]
    return "\n".join(["", f"## Tail of {tail_path(engagement)}", "````", *lines, "````"])
