"""When a worker's document, prototype or milestone is accepted."""

from typing import NamedTuple

from fde_engine.attempts.ending import end_attempt, is_superseded
from fde_engine.attempts.run_commands import CommandRun, set_up_and_run
from fde_engine.attempts.task_folder import task_folder
from fde_engine.attempts.work import Work, branch_of
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import AttemptSubmitted, Outcome
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.git import bundles
from fde_engine.git.merge_file import has_markers
from fde_engine.git.repo import Repo
from fde_engine.git.worktree import MergeConflict, checkout
from fde_engine.remedies import Action
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.scaffolds import starting_text
from fde_engine.rules import evidence, follow_ups, reviews
from fde_engine.rules.document_rules import validate
from fde_engine.rules.next_step import task_step
from fde_engine.rules.tasks import own_items
from fde_engine.rules.warnings import VACUOUS
from fde_engine.secrets_guard import Secret
from fde_engine.session import saved_code
from fde_engine.session.ownership import own_part
from fde_engine.session.session import Session


class Trial(NamedTuple):
    """What came of merging submitted code with the current code, and running the plan's commands on it."""

    commit: str
    runs: list[CommandRun]
    conflict: str = ""

    @property
    def passed(self) -> bool:
        return not self.conflict and all(run.result.passed for run in self.runs)


def judge_document(session: Session, attempt: Attempt, work: Work) -> Outcome:
    engagement, task, report = session.engagement, attempt.task, work.report
    path = task.document.path
    given = starting_text(session.context.templates, engagement, task.id)
    try:
        written = own_part(session.state, path, work.document) or b""
        session.context.guard.check_revision(session.journal, path, written)
    except FdeError as error:
        return end_attempt(session, attempt, "failed", detail=COMMAND_LINE.error(error), report=report)
    if is_superseded(session, attempt):
        return end_attempt(session, attempt, "superseded", report=report, draft=written)

    text = written.decode(errors="replace")
    needs_a_change = session.state.unanswered_reason or task_step(engagement, task).blockers
    if needs_a_change and text.split() == given.split():
        return end_attempt(session, attempt, "failed", detail=f"The worker left {path} as it was given.", report=report)

    revised = engagement.with_texts({task.id: text})
    faults = [str(COMMAND_LINE.blocker(blocker)) for blocker in validate(revised, task.id)]
    faults += follow_ups.oversteps(engagement, revised)
    if has_markers(written):
        faults.append(f"{path} holds conflict markers. Keep what is right of each side, and remove them.")
    if faults:
        return end_attempt(session, attempt, "failed", detail="\n".join(faults), report=report, draft=written)
    revisions = [session.revision(path, written)] if written != session.content(path) else []
    return end_attempt(session, attempt, "accepted", *revisions, report=report)


def reason_not_to_submit(session: Session, attempt: Attempt, work: Work) -> str:
    """Why code is refused without a trial, or nothing if it deserves one."""
    if work.commit == attempt.base and _needs_new_code(session.engagement, attempt.task):
        reason = "The worker changed nothing."
        if work.passed_before_work:
            verify = COMMAND_LINE.reference(Action("verify"))
            reason += f" The Accept command {VACUOUS}. If {attempt.task} is built, {verify} will count it."
        return reason
    repo = saved_code.ensure_repo(session)
    try:
        bundles.check_size(repo, work.commit, attempt.base)
        session.context.guard.check_commits(repo, work.commit, [attempt.base])
    except FdeError as error:
        if not isinstance(error, Secret) and error.code != "too-large":
            raise
        return error.message
    return ""


def submit(session: Session, attempt: Attempt, work: Work) -> None:
    report = work.report
    submitted = AttemptSubmitted(
        attempt=attempt.id,
        commit=work.commit,
        before_work=work.passed_before_work,
        usage=report.usage,
        output=session.journal.stage(report.output.encode()) if report.output else None,
        note=report.cause,
    )
    session.record(submitted)


def try_merged(session: Session, attempt: Attempt, repo: Repo, current_code: str) -> Trial:
    items = _items_to_pass(session.engagement, attempt.task)
    with (
        task_folder(session, "verify", attempt.task.id) as folder,
        checkout(repo, folder.code, current_code) as worktree,
    ):
        try:
            merged = worktree.merge(_submission(session, attempt).commit)
        except MergeConflict as error:
            return Trial(current_code, [], error.message)
        return Trial(merged, list(set_up_and_run(session, repo, folder, merged, items)))


def refuse(session: Session, attempt: Attempt, trial: Trial) -> Outcome:
    own = {item.id for item in own_items(session.engagement, attempt.task)}
    failed = [run for run in trial.runs if not run.result.passed]
    reasons = [str(run) if run.result.item in own else f"It breaks a milestone that was done. {run}" for run in failed]
    results = [run.recorded(session, landed=False) for run in failed]
    return end_attempt(session, attempt, "failed", *results, detail=trial.conflict or "\n\n".join(reasons))


def record_acceptance(session: Session, attempt: Attempt, repo: Repo, trial: Trial) -> None:
    """The results, the new code and the ending are one event, so none of them can stand without the others."""
    saved = saved_code.saving(session, repo, trial.commit)
    own = {item.id for item in own_items(session.engagement, attempt.task)}
    before_work = _submission(session, attempt).before_work
    results = [
        run.recorded(session, before_work=before_work) if run.result.item in own else run.recorded(session, rerun=True)
        for run in trial.runs
    ]
    repo.set_branch(branch_of(session, attempt), trial.commit)
    end_attempt(session, attempt, "accepted", *results, *saved)


def drop_branches(session: Session, task: Task, repo: Repo) -> None:
    """Once a task's code has landed, the branches of its attempts have nothing more to keep."""
    for attempt in session.state.attempts.values():
        if attempt.task == task and attempt.ended:
            repo.drop_branch(branch_of(session, attempt))


def _items_to_pass(engagement: Engagement, task: Task) -> list[Item]:
    """The prototype must pass its checks. A milestone must pass its own command, and those of the ones done before."""
    own = own_items(engagement, task)
    if task.kind == "prototype":
        return own
    done = [
        milestone.item for milestone in evidence.milestones(engagement) if milestone.status in ("passed", "outdated")
    ]
    return own + [item for item in done if item not in own]


def _needs_new_code(engagement: Engagement, task: Task) -> bool:
    """Checks may need no code, and a milestone that was built and then reworded may need no more."""
    if task.kind == "prototype":
        return bool(engagement.state.unanswered_reason)
    return not evidence.has_ever_passed(engagement, task.id) or bool(reviews.objections(engagement, task))


def _submission(session: Session, attempt: Attempt) -> AttemptSubmitted:
    submitted = session.state.attempts[attempt.id].submitted
    assert submitted
    return submitted
