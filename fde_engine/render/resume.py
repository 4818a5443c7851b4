"""The brief that another agent resumes from. It depends on the state alone, and fits in 8,000 characters."""

from collections.abc import Sequence
from typing import NamedTuple

from fde_engine.documents.catalog import DOCUMENTS, authored_in
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Rejected
from fde_engine.remedies import Action
from fde_engine.render import records
from fde_engine.render.design import design_notes
from fde_engine.render.log import hand_over, sentence
from fde_engine.render.wording import Wording
from fde_engine.rules import approvals, evidence, gates
from fde_engine.rules.next_step import next_step
from fde_engine.rules.platform import data_mode
from fde_engine.rules.warnings import OFFLINE, all_warnings, current_failures
from fde_engine.text import one_line

LIMIT = 8000


class Section(NamedTuple):
    """`rank` says how much it matters: the highest number is left out first, and 0 never is."""

    title: str
    rank: int
    lines: list[str]
    see: str = ""
    newest_last: bool = False
    ids: tuple[str, ...] = ()  # Name the lines of a rank-0 section when there is no room for more.


def brief(engagement: Engagement, wording: Wording, tail: str, bus: Sequence[Section] = ()) -> str:
    """`tail` is the text of the current phase's first document, which the reference tool also shows."""
    sections = [*_sections(engagement, wording), *bus]
    kept = {section.title: len(section.lines) for section in sections}
    terse: set[str] = set()
    width, ending = 600, _tail(engagement, tail)

    def text() -> str:
        parts = (_render(section, kept[section.title], width, section.title in terse) for section in sections)
        return "\n".join([*_header(engagement, wording), *filter(None, [*parts, ending])])

    def too_long() -> bool:
        return len(text()) >= LIMIT - 1

    def trim(floor: int) -> None:
        for title, rank, *_ in sorted(sections, key=lambda section: -section.rank):
            while rank and kept[title] > floor and too_long():
                kept[title] = max(floor, kept[title] - 1 - kept[title] // 8)

    if ending and too_long():
        ending = f"\n(The tail of {first_path(engagement)} is left out for length.)"
    if too_long():
        width = 300
    trim(8)  # Every section gives up its surplus before any gives up its last few lines.
    trim(3)
    while width > 120 and too_long():
        width -= 30
    for title in ("Blockers", "Failures"):
        if too_long():
            terse.add(title)
    trim(0)
    return text()


def _header(engagement: Engagement, wording: Wording) -> list[str]:
    state = engagement.state
    phases = [visit.fact.phase for visit in state.history]
    history = phases if len(phases) < 40 else [f"({len(phases) - 30} earlier)", *phases[-30:]]
    lines = [
        f"# FDE engagement: {_clip(state.title, 200)} ({engagement.slug})",
        "",
        f"- phase: {engagement.phase}",
        f"- updated: {state.updated_at}",
        f"- history: {' -> '.join(history)}",
    ]
    if state.visit.stopped:
        lines.append(f"- outcome: stopped in {state.visit.source}: {_clip(state.visit.reason, 300)}")
    if engagement.reached("prototype") and engagement.uses_primitives:
        lines.append(f"- data mode: {data_mode(engagement)}")
    if state.heads:
        commits = ", ".join(head.commit[:10] for head in state.heads)
        lines.append(f"- code: {commits} ({wording.reference(Action('checkout', engagement.slug))} restores it)")
    if engagement.local.offline:
        lines.append(f"- {OFFLINE}")
    return lines


def _sections(engagement: Engagement, wording: Wording) -> list[Section]:
    state, slug = engagement.state, engagement.slug
    log, status = wording.reference(Action("log", slug)), wording.reference(Action("status", slug))
    blockers, failures = gates.blockers(engagement), current_failures(engagement)

    def titled(letter: str) -> list[str]:
        return [f"- {item.id}: {item.title}" for item in engagement.items(letter)]

    def bullets(lines: list[str]) -> list[str]:
        return [f"- {line}" for line in lines]

    back = []
    if move := state.last_move_back:
        reason = move.fact.reason or "no reason was given"
        back = [f"- {move.fact.source} -> {move.fact.phase}, by {move.actor} at {move.at}: {reason}"]
        back += [f"- Failing then: {failure}" for failure in move.fact.failures]
    parked = []
    if state.parked:
        parked = [f"Parked by {state.parked.actor} at {state.parked.at}.", *hand_over(state.parked.fact)]
    rejected = (entry for entry in state.entries if isinstance(entry.fact, Rejected))
    rejections = [f"- {sentence(state, entry.fact).removeprefix('recorded that ')} ({entry.at})" for entry in rejected]
    work = evidence.checks(engagement) + evidence.milestones(engagement)
    return [
        Section("Artifacts", 0, [f"- [{' x'[records.exists(engagement, d)]}] {d.path}" for d in DOCUMENTS.values()]),
        Section("Next", 0, [str(wording.step(engagement, next_step(engagement)))]),
        Section(
            "Blockers",
            0,
            bullets([str(wording.blocker(b)) for b in blockers]),
            status,
            ids=tuple(b.item or b.code for b in blockers),
        ),
        Section("Failures", 0, bullets(failures), status, ids=tuple(line.split()[0].rstrip(":") for line in failures)),
        Section("Hand-over", 1, bullets(parked), log),
        Section("Warnings", 2, bullets([wording.notice(warning) for warning in all_warnings(engagement)]), status),
        Section("Why it last went back", 1, back, log),
        Section(
            "Waivers",
            1,
            [
                f"- Leaving {w.fact.source}, by {w.fact.waived_by} at {w.at}, "
                f"{'for the same reason' if position else f'because {w.fact.waiver}'}: {message}"
                for w in state.waivers
                for position, message in enumerate(w.fact.waived.values())
            ],
            log,
            newest_last=True,
        ),
        Section("Approvals", 0, [f"- {a.gate} ({a.status}): {a.describe()}" for a in approvals.approvals(engagement)]),
        Section("Goals", 2, titled("G"), "intake/brief.md"),
        Section("Constraints", 2, titled("C"), "intake/brief.md"),
        Section(
            "Assumptions",
            3,
            [f"- {a.id} ({engagement.verdict(a.id) or 'no verdict'}): {a.title}" for a in engagement.items("A")],
            "interview/findings.md",
        ),
        Section("Design", 5, _design(engagement), "architecture.md"),
        Section("Changes that were asked for", 4, rejections, log, True),
        Section("Decisions", 4, [f"- {d.fact.text} ({d.actor}, {d.at})" for d in state.decisions], log, True),
        Section("Open questions", 4, _open_questions(engagement), "interview/plan.md"),
        Section("Checks and milestones", 5, [_progress(standing) for standing in work], "plan.md"),
        Section("Answers", 7, _answers(engagement), "interview/findings.md"),
        Section("Provisioned", 5, [f"- {made.name}: {made.id}" for made in state.provisioned.values()], "build/log.md"),
        Section("Sources", 6, [f"- {s.text or s.original + ' (no text)'}" for s in state.sources.values()], log),
    ]


def _design(engagement: Engagement) -> list[str]:
    lines = []
    for need in engagement.items("N"):
        how = "deferred" if need.deferred else need.primitive
        lines.append(f"- {need.id} ({how}): {need.title}" if how else f"- {need.id}: {need.title}")
    return lines + [f"- {title}: {text.removeprefix('- ')}" for title, text in design_notes(engagement) if title]


def _answers(engagement: Engagement) -> list[str]:
    """Words that were recorded under several topics stand once."""
    topics: dict[str, dict[str, str]] = {}
    for answer in (entry.fact for entry in engagement.state.answers if not entry.fact.parked):
        topics.setdefault(answer.text, {})[answer.topic] = answer.question or answer.title
    return [
        f"- {', '.join(f'{id} ({about})' for id, about in named.items())}: {text}" for text, named in topics.items()
    ]


def _open_questions(engagement: Engagement) -> list[str]:
    latest = {answer.fact.topic: answer.fact for answer in engagement.state.answers}
    lines = [f"- {id}, from {a.agent}: {text}" for id, (a, text) in engagement.state.open_questions.items()]
    for topic in sorted(engagement.items("T"), key=lambda topic: topic.priority):
        if (answer := latest.get(topic.id)) and answer.parked:
            lines.append(f"- {topic.id} ({topic.title}) is parked{': ' + answer.text if answer.text else '.'}")
        elif not answer and not (topic.tests and all(engagement.verdict(id) for id in topic.tests)):
            lines.append(f"- {topic.id} ({topic.priority}) is not answered: {topic.title}")
    return lines


def _progress(standing: evidence.Standing) -> str:
    item, result = standing.item, standing.result
    manual = f" ({evidence.describe(result.fact)})" if result and result.fact.attested_by else ""
    return f"- {item.id} ({item.title}) {standing.describe()}{manual}"


def _render(section: Section, kept: int, width: int, terse: bool) -> str:
    if not section.lines:
        return ""
    if terse and section.ids:
        lines = [f"- {', '.join(dict.fromkeys(section.ids))}", f"- (Details left out for length: see {section.see}.)"]
    else:
        shown = section.lines[len(section.lines) - kept :] if section.newest_last else section.lines[:kept]
        room = {"Next": 600, "Hand-over": 4 * width}.get(section.title, width)
        lines = [_clip(line, room, section.see) for line in shown]
        if kept < len(section.lines):
            lines.append(f"- ({len(section.lines) - kept} left out for length: see {section.see}.)")
    return "\n".join(["", f"## {section.title}", *lines])


def first_path(engagement: Engagement) -> str:
    document = authored_in(engagement.phase)
    return (document or next(d for d in DOCUMENTS.values() if d.phase == engagement.phase)).path


def _tail(engagement: Engagement, text: str) -> str:
    if not text.strip():
        return ""
    lines = [line.replace("````", "```") for line in text.rstrip().split("\n")[-20:]]
    return "\n".join(["", f"## Tail of {first_path(engagement)}", "````", *lines, "````"])


def _clip(text: str, width: int, see: str = "") -> str:
    text, mark = one_line(text), f" [cut: see {see}]" if see and width > 200 else " [cut]"
    return text if len(text) <= width else text[: width - len(mark)] + mark
