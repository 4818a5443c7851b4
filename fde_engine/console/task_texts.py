"""What the journal holds of one task, as lines: its results, and its story so far."""

from fde_engine.actions.read_evidence import latest_evidence
from fde_engine.console.following import Snapshot
from fde_engine.console.pager import Line, lines_of
from fde_engine.console.task_rows import dollars
from fde_engine.documents.items import Item
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import PROTOTYPE, Task
from fde_engine.render.durations import clock
from fde_engine.rules import steering
from fde_engine.rules.next_step import task_step
from fde_engine.rules.tasks import own_items
from fde_engine.rules.test_results import describe
from fde_engine.session.session import Session
from fde_engine.text import one_line

_OUTCOME_STYLES = {"passed": "green", "failed": "red"}


def results(session: Session, task: Task) -> list[Line]:
    """A line for each of the task's commands and the suites, and then the tests and output of each."""
    engagement = session.engagement
    checks = [check for check in engagement.items("V") if task == PROTOTYPE or check.kind == "suite"]
    items = list(dict.fromkeys([*own_items(engagement, task), *checks])) if task.is_code else []
    if not items:
        return lines_of("This task has no command to pass.", "dim")
    summaries, bodies = [], []
    for item in items:
        if not session.state.results.get(item.id):
            summaries += lines_of(f"{item.id} has no result yet: {item.command or item.manual}")
            continue
        result = session.state.results[item.id][-1].fact
        outcome = "passed" if result.passed else "failed"
        summaries += lines_of(f"{item.id} {outcome} ({describe(result)})", _OUTCOME_STYLES[outcome])
        bodies += _tests_and_output(session, item)
    return summaries + bodies


def _tests_and_output(session: Session, item: Item) -> list[Line]:
    found = latest_evidence(session, item.id)
    lines = [Line(""), *lines_of(f"{item.id}: {found.result.fact.command or item.manual}", "bold")]
    for test in sorted(found.tests, key=lambda test: test.outcome != "failed"):
        lines += lines_of(f"{test.outcome:7} {one_line(test.name)}", _OUTCOME_STYLES.get(test.outcome, ""))
    return lines + lines_of(found.output)


def details(snapshot: Snapshot, task: Task, attempts: list[Attempt]) -> list[Line]:
    state, engagement = snapshot.session.state, snapshot.session.engagement
    lines = []
    for item in own_items(engagement, task):
        lines += lines_of(f"{item.id}: {item.title}", "bold") + lines_of(item.prose.strip())
        lines += lines_of(f"Comes after {', '.join(item.after)}." if item.after else "")
        lines += lines_of(f"Must pass: {item.command}")
    if holding := snapshot.delegated.get(task.id):
        lines += lines_of(
            f"Ticket {holding.ticket} is {holding.status}. Presence of {holding.agent}: {holding.presence}."
        )
    for blocker in task_step(engagement, task).blockers:
        lines += lines_of(f"Blocker: {blocker.located}", "yellow")
    for note in steering.notes_for(state, task):
        lines += lines_of(f"Note from {note.actor}: {note.fact.note}", "cyan")
    for attempt in reversed(attempts):
        lines += [Line(""), *_attempt_lines(attempt)]
        for (asker, question), answer in state.questions.items():
            if asker == attempt.id:
                lines += lines_of(f"Question: {question}\nAnswer: {answer or 'none yet'}", "cyan")
    return lines or lines_of("Nothing is recorded of this task. Key d shows its document.", "dim")


def _attempt_lines(attempt: Attempt) -> list[Line]:
    usage = attempt.usage
    facts = [attempt.outcome or "open", clock(usage.seconds), dollars(usage.cost), usage.model]
    lines = lines_of(f"Attempt {attempt.id}: {', '.join(filter(None, facts))}", "bold")
    lines += lines_of(f"Given to {attempt.started.worker} at {attempt.at}.", "dim")
    if attempt.ended and attempt.outcome != "asked":
        lines += lines_of(attempt.ended.detail.strip())
    return lines
